@tool
extends "game_page.gd"
## Searches, adds, edits and forgets the memories of an agent in a running game.

const TurnText := preload("../widgets/turn_text.gd")

var _search := Kit.field("Search by meaning")
var _list := Kit.table(["Memory", "About"], [2, 1])
var _text := Kit.field("A new memory, or select one to edit it")
var _importance := SpinBox.new()
var _pinned := CheckBox.new()
var _save := Kit.button("Save", "Save", _revise, "Replace the selected memory")
var _forget := Kit.button("Forget", "Remove", _remove, "Forget the selected memory")
var _body: Control
var _selected := 0
var _listed_for := ""
var _waiting := false
var _stale := false


func _init(game: Game) -> void:
	super(game)
	_importance.max_value = 1.0
	_importance.step = 0.01
	_importance.value = 0.5
	_importance.tooltip_text = "Importance"
	_pinned.text = "Pinned"
	_pinned.tooltip_text = "A pinned memory is never pruned"
	_search.clear_button_enabled = true
	_search.text_changed.connect(_refresh.unbind(1))
	_list.item_selected.connect(_on_selected)
	_text.custom_minimum_size.x = Kit.scaled(220)
	var tools := Kit.flow(
		[_text, _importance, _pinned, Kit.button("Add", "Add", _add), _save, _forget]
	)
	_body = Kit.fill(Kit.column([_search, _list, tools]))
	add_child(_body)
	game.turn_changed.connect(_on_turn_changed)
	_select(0)


func _refresh() -> void:
	if _listed_for != agent:
		_listed_for = agent
		_show([])
	_stale = _waiting
	if _needs_agent(_body) and not _waiting:
		_waiting = true
		var query := _search.text.strip_edges()
		var call := (
			_ask("recall", {"query": query, "floor": 0.05}) if query else _ask("memories", {})
		)
		call.then(_on_listed)


func _on_listed(call: Game.Call) -> void:
	_waiting = false
	if not call.error and call.params.agent == agent:
		_show(call.result)
	if _stale:
		_refresh()


func _show(memories: Array) -> void:
	var selected := _selected
	_list.clear()
	_list.create_item()
	_select(0)
	for memory: Dictionary in memories:
		var item := _list.create_item()
		item.set_metadata(0, memory)
		item.set_text(0, memory.text.left(400).replace("\n", " "))
		var score := "score %.2f, " % memory.score if memory.score else ""
		item.set_text(
			1, score + "%s, importance %.2f" % [TurnText.origin(memory), memory.importance]
		)
		item.set_autowrap_mode(0, TextServer.AUTOWRAP_WORD_SMART)
		item.set_custom_color(1, Kit.color("dim"))
		if memory.id == selected:
			_select(selected)
			item.select(0)


func _on_selected() -> void:
	var memory: Dictionary = _list.get_selected().get_metadata(0)
	if memory.id != _selected:
		_select(memory.id)
		_text.text = memory.text
		_importance.value = memory.importance
		_pinned.button_pressed = memory.pinned


func _select(id: int) -> void:
	_selected = id
	_save.disabled = id == 0
	_forget.disabled = id == 0


func _on_turn_changed(turn: Dictionary) -> void:
	if turn.agent == agent and turn.get("done"):
		_refresh_if_seen()


func _add() -> void:
	_write("remember", {"type": "experience"})


func _revise() -> void:
	_write("revise", {"memory": _selected})


func _remove() -> void:
	_write("forget", {"memory": _selected})


func _write(command: String, given: Dictionary) -> void:
	var fields := {
		"text": _text.text, "importance": _importance.value, "pinned": _pinned.button_pressed
	}
	_ask(command, given.merged(fields)).then(_on_written)


func _on_written(call: Game.Call) -> void:
	if not call.error:
		_text.clear()
		_refresh()
