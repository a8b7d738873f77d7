@tool
extends "game_page.gd"
## Shows and edits the state of an agent in a running game.

const ValuesEditor := preload("../widgets/values_editor.gd")

var _values := ValuesEditor.new("New key", "Value", false)
var _body: Control


func _init(game: Game) -> void:
	super(game)
	var tip := "Erase its saved state and memories, so that it starts again from the scene."
	var reset := Kit.button("Reset Agent", "Reload", _ask.bind("reset", {}), tip)
	_body = Kit.scrolling(Kit.column([Kit.flow([reset]), _values]))
	add_child(_body)
	_values.edited.connect(_on_edited)
	game.agents_changed.connect(_refresh_if_seen)


func _refresh() -> void:
	if _needs_agent(_body):
		_values.show_values(_game.agents[agent].get("state", {}))


## Only the edited key is sent, as the game may have changed others meanwhile.
func _on_edited(values: Dictionary) -> void:
	var known: Dictionary = _game.agents[agent].get("state", {})
	var changes := {}
	for key: String in values:
		if typeof(values[key]) != typeof(known.get(key)) or values[key] != known[key]:
			changes[key] = values[key]
	_ask("set_state", {"state": changes}).then(_refresh.unbind(1))
