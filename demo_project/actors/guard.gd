extends "res://demo_project/actors/actor.gd"
## Hale, who keeps the gate.
