extends "res://demo_project/actors/actor.gd"
## The traveller, moved by keyboard or gamepad.

## Emitted when the player asks to talk to [param npc], who is within reach.
signal talk_requested(npc: Actor)

const Inventory := preload("res://demo_project/inventory.gd")

## What the player carries.
@export var inventory: Inventory
## How near someone must be to be talked to or struck.
@export_custom(PROPERTY_HINT_NONE, "suffix:px") var reach: float = 90.0

## Turn off while the player types. [method walk_to] works either way.
var controls_enabled: bool = true

@onready var _talk_prompt: Label = $TalkPrompt


func _process(_delta: float) -> void:
	var npc := nearest_npc()
	_talk_prompt.visible = controls_enabled and npc != null
	if npc != null:
		_talk_prompt.global_position = npc.global_position - Vector2(_talk_prompt.size.x / 2, 106)


func _unhandled_input(event: InputEvent) -> void:
	var npc := nearest_npc()
	if not controls_enabled or npc == null:
		return
	if event.is_action_pressed(&"talk"):
		get_viewport().set_input_as_handled()
		face(npc.global_position)
		npc.face(global_position)
		talk_requested.emit(npc)
	elif event.is_action_pressed(&"attack"):
		get_viewport().set_input_as_handled()
		strike(npc)


## Returns the nearest NPC within [member reach], or null.
func nearest_npc() -> Actor:
	var nearest: Actor = null
	var shortest := reach
	for npc: Actor in get_tree().get_nodes_in_group(&"npcs"):
		var distance := global_position.distance_to(npc.global_position)
		if distance <= shortest:
			nearest = npc
			shortest = distance
	return nearest


func _steer() -> Vector2:
	if not controls_enabled:
		return Vector2.ZERO
	return Input.get_vector(&"move_left", &"move_right", &"move_up", &"move_down") * speed
