@tool
extends Control
## The time to the action and to the first word of recent turns, against the timeout.

const Kit := preload("../widgets/kit.gd")
const Settings := preload("../../link/settings.gd")
const MOST_POINTS := 100
## Each timing's title and colour.
const SERIES := {"firstWord": ["First word", "accent"], "action": ["Action", "success"]}

var timings := []


func _init() -> void:
	custom_minimum_size.y = Kit.scaled(100)
	clip_contents = true


## [param given] holds the timings of each turn, oldest first.
func show_timings(given: Array) -> void:
	timings = given.slice(-MOST_POINTS)
	queue_redraw()


func _draw() -> void:
	var font := get_theme_font("font", "Label")
	var font_size := get_theme_font_size("font_size", "Label")
	var line := font.get_height(font_size)
	var timeout: float = Settings.value("limits/timeout_ms")
	var top := 1.0
	for each: Dictionary in timings:
		top = maxf(top, maxf(each.get("firstWord", 0.0), each.get("action", 0.0)))
	top = maxf(top, minf(timeout, top * 4.0)) if timings else timeout
	var area := Rect2(0.0, line * 1.3, size.x, size.y - line * 1.3)
	draw_rect(area, Color(Kit.color("font"), 0.06))
	area = area.grow(-Kit.scaled(6))
	var caption := "%d ms%s" % [top, " (the timeout)" if top == timeout else ""]
	draw_dashed_line(area.position, Vector2(area.end.x, area.position.y), Kit.color("dim"))
	draw_string(font, area.position + Vector2(0, line), caption, 0, -1, font_size, Kit.color("dim"))
	var left := 0.0
	for key: String in SERIES:
		var color := Kit.color(SERIES[key][1])
		var values := _plot(key, area, top, color)
		var title: String = (
			SERIES[key][0] + (" %d ms" % values[values.size() / 2] if values else "")
		)
		draw_string(font, Vector2(left, font.get_ascent(font_size)), title, 0, -1, font_size, color)
		left += font.get_string_size(title, 0, -1, font_size).x + line


## Draws one series, and returns its values in order of size.
func _plot(key: String, area: Rect2, top: float, color: Color) -> Array:
	var values := []
	var points := PackedVector2Array()
	for index in timings.size():
		if timings[index].has(key):
			values.append(timings[index][key])
			var share := Vector2(index / maxf(timings.size() - 1, 1.0), 1.0 - values[-1] / top)
			points.append(area.position + area.size * share)
			draw_circle(points[-1], Kit.scaled(2.5), color, true, -1.0, true)
	if points.size() > 1:
		draw_polyline(points, color, Kit.scaled(1), true)
	values.sort()
	return values
