@tool
extends VBoxContainer
## A bar of where a turn's time went.

const Kit := preload("kit.gd")
const Prose := preload("prose.gd")
## The timing that ends each part, the part's name, and its colour.
const PARTS: Array[Array] = [
	["action", "decide", "success"],
	["prompt", "recall", "warning"],
	["firstWord", "read", "dim"],
	["total", "speak", "accent"],
]

## Each is a name, a colour and milliseconds.
var _spans: Array[Array] = []
var _bar := Control.new()
var _legend := Prose.new()


func _init() -> void:
	_bar.custom_minimum_size.y = Kit.scaled(8)
	_bar.draw.connect(_draw_bar)
	Kit.add(self, [_bar, _legend])
	hide()


func show_timings(timings: Dictionary) -> void:
	_spans.clear()
	var reached := 0.0
	for part in PARTS:
		if timings.has(part[0]):
			var named: String = (
				part[1] if part[0] != "total" or timings.has("firstWord") else "rest"
			)
			_spans.append([named, part[2], timings[part[0]] - reached])
			reached = timings[part[0]]
	visible = reached > 0.0
	_bar.queue_redraw()
	_legend.write(_write_legend)


func _write_legend() -> void:
	for span in _spans:
		_legend.put("%s\u00a0%d\u00a0ms    " % [span[0], roundi(span[2])], span[1])


func _draw_bar() -> void:
	var total: float = _spans.reduce(
		func(sum: float, span: Array) -> float: return sum + span[2], 0.001
	)
	var left := 0.0
	for span in _spans:
		var width: float = maxf(2.0, (_bar.size.x - 2.0 * _spans.size()) * span[2] / total)
		_bar.draw_rect(Rect2(left, 0.0, width, _bar.size.y), Kit.color(span[1]))
		left += width
