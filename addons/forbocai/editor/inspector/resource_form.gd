@tool
extends EditorInspector
## The fields of one resource, set into another panel.


func _init() -> void:
	vertical_scroll_mode = ScrollContainer.SCROLL_MODE_DISABLED
	horizontal_scroll_mode = ScrollContainer.SCROLL_MODE_DISABLED
	mouse_filter = Control.MOUSE_FILTER_PASS
	# Its own background has the colour of its fields, which would hide their edges.
	self_modulate.a = 0.0
	sort_children.connect(_hide_empty_sections)


func _hide_empty_sections() -> void:
	for section: Control in find_children("*", "EditorInspectorSection", true, false):
		if section.find_children("*", "EditorProperty", true, false).is_empty():
			section.hide()
