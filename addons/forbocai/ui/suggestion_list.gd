extends ScrollContainer
## A row of lines to pick from, which scrolls to follow the focus.

signal picked(suggestion: Dictionary)

var _offered: Array[Dictionary] = []
var _row := HBoxContainer.new()


func _init() -> void:
	follow_focus = true
	horizontal_scroll_mode = ScrollContainer.SCROLL_MODE_RESERVE
	vertical_scroll_mode = ScrollContainer.SCROLL_MODE_DISABLED
	add_child(_row)


## Shows [param suggestions]. Buttons are reused, so the focus stays where it was.
func offer(suggestions: Array[Dictionary], take_focus: bool) -> void:
	var had_focus := _focused() >= 0
	_offered = suggestions
	while _row.get_child_count() < suggestions.size():
		var button := Button.new()
		button.pressed.connect(_pick.bind(_row.get_child_count()))
		_row.add_child(button)
	for index in _row.get_child_count():
		var button: Button = _row.get_child(index)
		button.visible = index < suggestions.size()
		if button.visible:
			button.text = suggestions[index].text
			var next := _row.get_child((index + 1) % suggestions.size())
			button.focus_neighbor_right = button.get_path_to(next)
			next.focus_neighbor_left = next.get_path_to(button)
	if (take_focus or had_focus) and _focused() < 0:
		focus_first()


func focus_first() -> void:
	if _offered:
		_row.get_child(0).grab_focus()


func press_focused() -> void:
	if _focused() >= 0:
		_pick(_focused())
	else:
		focus_first()


func _pick(index: int) -> void:
	picked.emit(_offered[index])


func _focused() -> int:
	var control := get_viewport().gui_get_focus_owner() if is_inside_tree() else null
	return control.get_index() if control and control.get_parent() == _row else -1
