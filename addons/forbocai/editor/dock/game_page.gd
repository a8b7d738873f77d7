@tool
extends VBoxContainer
## What the pages about a running game share: the game, the chosen agent, and a line for errors.

const Game := preload("game.gd")
const Kit := preload("../widgets/kit.gd")
const Prose := preload("../widgets/prose.gd")

## The chosen agent's id, or "" for all of them.
var agent := "":
	set(value):
		agent = value
		_message.say("")
		_refresh_if_seen()

var _game: Game
var _message := Prose.new()


func _init(game: Game) -> void:
	_game = game
	_message.hide()
	add_child(_message)
	visibility_changed.connect(_refresh_if_seen)
	theme_changed.connect(_refresh_if_seen, CONNECT_DEFERRED)
	game.cleared.connect(_refresh_if_seen)


## Override to show the game as it is now.
func _refresh() -> void:
	pass


func _refresh_if_seen() -> void:
	if is_visible_in_tree():
		_refresh()


## Hides [param body], and says why, unless one agent is chosen. Returns whether one is.
func _needs_agent(body: Control) -> bool:
	var chosen := _game.agents.has(agent)
	if chosen != body.visible or not chosen:
		_message.say("" if chosen else "Choose one agent in the list above.")
	body.visible = chosen
	return chosen


func _ask(command: String, given: Dictionary) -> Game.Call:
	var call := _game.ask(command, given.merged({"agent": agent}))
	call.then(func(_call: Game.Call) -> void: _message.say(_call.error_message, "warning"))
	return call
