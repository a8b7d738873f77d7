@tool
extends "game_page.gd"
## The timeline of a game's turns, and the selected one in full.

const TurnText := preload("../widgets/turn_text.gd")
const TurnView := preload("../widgets/turn_view.gd")
## A Tree takes longer to draw with each row, so one that is changing lists only the newest.
const LIVE_ROWS := 100

var _filter := Kit.field("Filter")
var _pause := Kit.button("", "Pause", _rebuild, "Hold this view, and list older turns too")
var _list := Kit.table(["Agent", "Input", "Outcome"], [2, 5, 4])
var _view := TurnView.new("Each turn appears here as it happens.")
var _items: Dictionary[String, TreeItem] = {}
## Turns that have changed since the last frame, by id.
var _fresh: Dictionary[String, Dictionary] = {}
## Whether the newest turn is selected as it comes.
var _following := true
var _listed_for := ""


func _init(game: Game) -> void:
	super(game)
	_pause.toggle_mode = true
	_filter.clear_button_enabled = true
	_filter.text_changed.connect(_rebuild.unbind(1))
	_list.item_selected.connect(_on_selected)
	var buttons := [
		_pause,
		Kit.button("", "ActionCopy", _copy, "Copy the selected turn as JSON"),
		Kit.button("", "Save", _choose_file, "Save the matching turns as JSON"),
		Kit.button("", "Clear", game.clear_turns, "Clear the turns"),
	]
	add_child(Kit.split(Kit.column([Kit.row([_filter] + buttons), _list]), _view))
	game.turn_changed.connect(_on_turn_changed)
	game.stopped.connect(_refresh_if_seen)
	game.cleared.connect(_rebuild)


func _process(_delta: float) -> void:
	if _fresh.is_empty():
		return
	var newest := _show_all(_fresh.values())
	if newest and _following:
		newest.select(0)
		_list.scroll_to_item(newest)
	elif _fresh.has(_view.turn.get("turn", "")):
		_view.show_turn(_view.turn)
	_fresh.clear()


func _refresh() -> void:
	if not _pause.button_pressed or _listed_for != agent:
		_rebuild()


func _rebuild() -> void:
	_listed_for = agent
	_list.clear()
	_list.create_item()
	_items.clear()
	_fresh.clear()
	var newest := _show_all(_game.turns.values())
	var chosen: TreeItem = newest if _following else _items.get(_view.turn.get("turn", ""), newest)
	if chosen:
		chosen.select(0)
		_scroll_to_selection.call_deferred()
	else:
		_view.show_turn({})
		_following = true


func _scroll_to_selection() -> void:
	if _list.get_selected():
		_list.scroll_to_item(_list.get_selected())


## Adds or updates the rows of [param turns], and returns the last one added.
func _show_all(turns: Array) -> TreeItem:
	var most := LIVE_ROWS if _game.running and not _pause.button_pressed else Game.MOST_TURNS
	var newest: TreeItem
	for turn: Dictionary in turns.filter(_matches).slice(-most):
		var is_new := not _items.has(turn.turn)
		_show(turn)
		newest = _items[turn.turn] if is_new else newest
	for id: String in _items.keys().slice(0, maxi(_items.size() - most, 0)):
		_items[id].free()
		_items.erase(id)
	return newest


func _is_live() -> bool:
	return is_visible_in_tree() and not _pause.button_pressed


func _on_turn_changed(turn: Dictionary) -> void:
	if _is_live():
		_fresh[turn.turn] = turn


func _cells(turn: Dictionary) -> PackedStringArray:
	var input: String = turn.thought.input if turn.has("thought") else ""
	input = input if input else turn.get("dialogue", "")
	if turn.kind not in ["line", "choice"]:
		input = "(%s) %s" % [turn.kind, input]
	return [
		_game.name_of(turn.agent), input.left(200).replace("\n", " "), TurnText.outcome(turn)[0]
	]


func _matches(turn: Dictionary) -> bool:
	if agent and turn.agent != agent:
		return false
	var wanted := _filter.text.strip_edges()
	return (
		wanted.is_empty() or (" ".join(_cells(turn)) + turn.get("dialogue", "")).containsn(wanted)
	)


func _show(turn: Dictionary) -> void:
	if not _items.has(turn.turn):
		_items[turn.turn] = _list.create_item()
		_items[turn.turn].set_metadata(0, turn)
	var item := _items[turn.turn]
	var cells := _cells(turn)
	for column in cells.size():
		item.set_text(column, cells[column])
	item.set_custom_color(2, Kit.color(TurnText.outcome(turn)[1]))


func _on_selected() -> void:
	var item := _list.get_selected()
	_following = item.get_next() == null
	_view.show_turn(item.get_metadata(0))


func _copy() -> void:
	if _view.turn:
		DisplayServer.clipboard_set(JSON.stringify(_view.turn, "\t", false))


func _choose_file() -> void:
	Kit.pick_file(self, "Save Turns", "*.json;JSON", _save, "turns.json", true)


func _save(path: String) -> void:
	var listed := _game.turns.values().filter(_matches)
	var file := FileAccess.open(path, FileAccess.WRITE)
	if file and file.store_string(JSON.stringify(listed, "\t", false)):
		_message.say("Saved to %s" % path, "success")
	else:
		_message.say("Cannot write %s. Choose another place." % path, "error")
