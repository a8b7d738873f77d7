extends "res://demo_project/actors/actor.gd"
## Borin, who keeps the market stall.

const Inventory := preload("res://demo_project/inventory.gd")

## His stock and his purse.
@export var inventory: Inventory
