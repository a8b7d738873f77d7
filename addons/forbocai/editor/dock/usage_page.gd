@tool
extends "game_page.gd"
## A running game's calls, tokens and credits, its limits, and its latency.

const LatencyPlot := preload("latency_plot.gd")
const COUNTS: PackedStringArray = ["calls", "tokens", "promptTokens", "credits"]
const LIMITS: Dictionary[String, String] = {"tokens": "Token limit", "credits": "Credit limit"}
const REFRESH_SECONDS := 0.25

var _list := Kit.table(["Where", "Calls", "Out", "In", "Credits"], [5, 2, 2, 2, 2])
var _limits: Dictionary[String, SpinBox] = {}
var _used: Dictionary[String, ProgressBar] = {}
var _cloud := Prose.new()
var _plot := LatencyPlot.new()
var _timer := Timer.new()


func _init(game: Game) -> void:
	super(game)
	_list.hide_folding = false
	_list.set_column_title_tooltip_text(2, "Tokens that a model generated")
	_list.set_column_title_tooltip_text(3, "Tokens of prompts that a model read")
	_plot.tooltip_text = "The last hundred turns. The figures are medians."
	_timer.one_shot = true
	_timer.timeout.connect(_refresh_if_seen)
	var limits := Kit.flow(LIMITS.keys().map(_limit_row))
	Kit.add(self, [_timer, Kit.split(Kit.column([_list, limits]), Kit.column([_cloud, _plot]))])
	Kit.fill(_plot)
	game.usage_changed.connect(_refresh_soon)
	game.turn_changed.connect(_refresh_soon.unbind(1))


func _limit_row(kind: String) -> Control:
	var limit := SpinBox.new()
	limit.max_value = 1e9
	limit.tooltip_text = "The most %s that this run may use, in all. 0 is no limit." % kind
	limit.value_changed.connect(
		func(most: float) -> void: _ask("limit", {"kind": kind, "most": int(most)})
	)
	_limits[kind] = limit
	_used[kind] = Kit.wide(ProgressBar.new())
	_used[kind].size_flags_vertical = Control.SIZE_SHRINK_CENTER
	return Kit.wide(Kit.row([Kit.label(LIMITS[kind]), limit, _used[kind]]))


func _refresh_soon() -> void:
	if is_visible_in_tree() and _timer.is_stopped():
		_timer.start(REFRESH_SECONDS)


func _refresh() -> void:
	_list.clear()
	var root := _list.create_item()
	var cloud: Dictionary = _game.usage.get("cloud", {})
	var here := _add(root, "Local (free)", _game.usage)
	var there := _add(root, "Cloud (paid)", cloud)
	var agents: Dictionary = _game.usage.get("agents", {})
	for id: String in agents:
		if agent in ["", id]:
			_add(here, _game.name_of(id), agents[id])
			if agents[id].cloud.calls:
				_add(there, _game.name_of(id), agents[id].cloud)
	for kind in LIMITS:
		var most: int = _game.limits.get(kind, 0)
		if not _limits[kind].get_line_edit().is_editing():
			_limits[kind].set_value_no_signal(most)
		_used[kind].visible = most > 0
		_used[kind].value = 100.0 * (_game.usage.get(kind, 0) + cloud.get(kind, 0)) / maxi(most, 1)
	_cloud.visible = not _game.cloud.is_empty()
	_cloud.write(_write_cloud)
	var turns := _game.turns.values().filter(
		func(turn: Dictionary) -> bool: return turn.get("done") and agent in ["", turn.agent]
	)
	_plot.show_timings(turns.map(func(turn: Dictionary) -> Dictionary: return turn.thought.timings))


func _write_cloud() -> void:
	for service: String in _game.cloud:
		var told: PackedStringArray = _game.cloud[service]
		var words := "Cloud %s: %s. %s" % [service, told[0], told[1]]
		_cloud.put(words.strip_edges() + " ", "success" if told[0] == "online" else "warning")


func _add(parent: TreeItem, title: String, counts: Dictionary) -> TreeItem:
	var item := _list.create_item(parent)
	item.set_text(0, title)
	for index in COUNTS.size():
		item.set_text(index + 1, str(counts.get(COUNTS[index], 0)))
	return item
