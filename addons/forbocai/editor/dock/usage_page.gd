@tool
extends "game_page.gd"
## A running game's tokens and calls, its token limit, and its latency.

const LatencyPlot := preload("latency_plot.gd")
const COUNTS: PackedStringArray = ["calls", "tokens", "promptTokens"]
const REFRESH_SECONDS := 0.25

var _list := Kit.table(["Where", "Calls", "Out", "In"], [5, 2, 2, 2])
var _limit := SpinBox.new()
var _used := ProgressBar.new()
var _plot := LatencyPlot.new()
var _timer := Timer.new()


func _init(game: Game) -> void:
	super(game)
	_list.hide_folding = false
	_list.set_column_title_tooltip_text(2, "Tokens that the model generated")
	_list.set_column_title_tooltip_text(3, "Tokens of prompts that the model read")
	_limit.max_value = 1e9
	_limit.tooltip_text = "The most tokens that this run may generate. 0 is no limit."
	_limit.value_changed.connect(
		func(tokens: float) -> void: _ask("limit", {"tokens": int(tokens)})
	)
	_used.size_flags_vertical = Control.SIZE_SHRINK_CENTER
	_plot.tooltip_text = "The last hundred turns. The figures are medians."
	_timer.one_shot = true
	_timer.timeout.connect(_refresh_if_seen)
	var limit := Kit.row([Kit.label("Token limit"), _limit, Kit.wide(_used)])
	Kit.add(self, [_timer, Kit.split(Kit.column([_list, limit]), _plot)])
	game.usage_changed.connect(_refresh_soon)
	game.turn_changed.connect(_refresh_soon.unbind(1))


func _refresh_soon() -> void:
	if is_visible_in_tree() and _timer.is_stopped():
		_timer.start(REFRESH_SECONDS)


func _refresh() -> void:
	_list.clear()
	var root := _list.create_item()
	var local := _add(root, "Local (free)", _game.usage)
	var agents: Dictionary = _game.usage.get("agents", {})
	for id: String in agents:
		if agent in ["", id]:
			_add(local, _game.name_of(id), agents[id])
	_add(root, "Cloud (paid)", _game.usage.get("cloud", {}))
	if not _limit.get_line_edit().is_editing():
		_limit.set_value_no_signal(_game.limit)
	_used.visible = _game.limit > 0
	_used.value = 100.0 * _game.usage.get("tokens", 0) / maxi(_game.limit, 1)
	var turns := _game.turns.values().filter(
		func(turn: Dictionary) -> bool: return turn.get("done") and agent in ["", turn.agent]
	)
	_plot.show_timings(turns.map(func(turn: Dictionary) -> Dictionary: return turn.thought.timings))


func _add(parent: TreeItem, title: String, counts: Dictionary) -> TreeItem:
	var item := _list.create_item(parent)
	item.set_text(0, title)
	for index in COUNTS.size():
		item.set_text(index + 1, str(counts.get(COUNTS[index], 0)))
	return item
