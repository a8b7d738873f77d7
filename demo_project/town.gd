extends Node2D
## The town of Harrowgate.

const Player := preload("res://demo_project/actors/player.gd")
const Merchant := preload("res://demo_project/actors/merchant.gd")
const Guard := preload("res://demo_project/actors/guard.gd")
const Companion := preload("res://demo_project/actors/companion.gd")
const Gate := preload("res://demo_project/props/gate.gd")
const Hud := preload("res://demo_project/ui/hud.gd")

@onready var player: Player = $Player
@onready var merchant: Merchant = $Merchant
@onready var guard: Guard = $Guard
@onready var companion: Companion = $Companion
@onready var gate: Gate = $Gate
@onready var hud: Hud = $Hud


func _ready() -> void:
	hud.watch(player)
	gate.passed.connect(hud.notify.bind("You have left Harrowgate"))
