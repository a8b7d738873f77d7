@tool
extends "game_page.gd"
## The game master: makes an agent in a running game say or do something now.

const ValuesEditor := preload("../widgets/values_editor.gd")

var _line := Kit.field("A line, or what to say: warn about the wolves")
var _type := Kit.field("An action's type")
var _target := Kit.field("Target, if any")
var _types := Kit.menu("", "GuiOptionArrow", [], _on_type_chosen)
var _payload := ValuesEditor.new("Parameter, such as item")
var _body: Control


func _init(game: Game) -> void:
	super(game)
	_types.tooltip_text = "This agent's actions"
	_line.text_submitted.connect(_say_exactly.unbind(1))
	var say := Kit.flow(
		[
			Kit.button("Say Exactly This", "Play", _say_exactly),
			Kit.button(
				"Say It in Own Words", "", func() -> void: _ask("say", {"text": _line.text})
			),
		]
	)
	var act := Kit.flow([Kit.button("Do It Now", "Play", _act, "No rule can refuse it.")])
	var saying := Kit.column([Kit.heading("Say"), _line, say])
	var doing := Kit.column([Kit.heading("Do"), Kit.row([_type, _types, _target]), _payload, act])
	_body = Kit.scrolling(Kit.split(saying, doing))
	add_child(_body)


func _refresh() -> void:
	if _needs_agent(_body):
		_types.get_popup().clear()
		for type: String in _game.agents[agent].get("actions", []):
			_types.get_popup().add_item(type)


func _on_type_chosen(index: int) -> void:
	_type.text = _types.get_popup().get_item_text(index)


func _say_exactly() -> void:
	_ask("override", {"order": {"dialogue": _line.text}})


func _act() -> void:
	var action := {"type": _type.text.strip_edges(), "payload": _payload.values}
	if _target.text.strip_edges():
		action.target = _target.text.strip_edges()
	_ask("override", {"order": {"action": action}})
