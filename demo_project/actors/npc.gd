extends "res://demo_project/actors/actor.gd"
## Someone with a mind: tells their [ForbocAgent] about the world, and carries out its actions.

const Player := preload("res://demo_project/actors/player.gd")
const NEAR := 130.0

## The player, set by the town.
var player: Player
## Whether the dialogue box is showing this NPC's words, so that the bubble need not.
var in_conversation := false

var _line := ""
var _player_is_near := true

@onready var agent: ForbocAgent = $Agent


func _ready() -> void:
	super()
	agent.context_provider = _facts
	agent.action_decided.connect(_act)
	agent.thinking_started.connect(_on_thinking_started)
	agent.dialogue_chunk.connect(_on_dialogue_chunk)
	agent.responded.connect(_on_responded)
	hurt.connect(_on_hurt)


func _process(_delta: float) -> void:
	var near := global_position.distance_to(player.global_position) < NEAR
	if near and not _player_is_near and agent.barks:
		agent.observe({"eventType": "PLAYER_NEAR", "description": "The player came by."}, 0.1)
	_player_is_near = near


## Override to return what this NPC's conditions may read.
func _facts() -> Dictionary:
	return {}


## Override to carry out an action. It has already passed every rule.
func _act(_action: ForbocAgentAction) -> void:
	pass


func _on_hurt(amount: int, _attacker: Node2D) -> void:
	var data := {
		"eventType": "PLAYER_ATTACKED_NPC",
		"description": "The player attacked me.",
		"attackerId": "player",
		"damage": amount,
	}
	agent.observe({"type": "event", "data": data}, 0.8)


func _on_thinking_started() -> void:
	if not in_conversation:
		show_thinking()


func _on_dialogue_chunk(text: String) -> void:
	_line += text
	show_words("" if in_conversation else _line)


func _on_responded(response: ForbocResponse) -> void:
	_line = ""
	show_words("" if in_conversation else response.dialogue)
