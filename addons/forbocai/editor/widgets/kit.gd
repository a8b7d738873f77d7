@tool
extends RefCounted
## Makes controls that follow the editor's theme and scale.


static func scaled(pixels: float) -> float:
	return pixels * EditorInterface.get_editor_scale()


static func icon(name: String) -> Texture2D:
	return EditorInterface.get_editor_theme().get_icon(name, "EditorIcons")


## [param name] is "error", "warning", "success", "accent", "font" or "dim".
static func color(name: String) -> Color:
	if name == "dim":
		return Color(color("font"), 0.7)
	return EditorInterface.get_editor_theme().get_color(name + "_color", "Editor")


static func button(text: String, icon_name: String, pressed: Callable, tip := "") -> Button:
	var made := Button.new()
	made.text = text
	made.tooltip_text = tip
	made.pressed.connect(pressed)
	if text.is_empty():
		made.theme_type_variation = &"FlatButton"
		made.accessibility_name = tip
	return with_icon(made, icon_name)


static func with_icon(made: Button, icon_name: String) -> Button:
	if icon_name:
		made.theme_changed.connect(func() -> void: made.icon = icon(icon_name))
	return made


## Returns a button that opens a menu of [param items], and passes [param chosen] the item's index.
static func menu(text: String, icon_name: String, items: Array, chosen: Callable) -> MenuButton:
	var made := MenuButton.new()
	made.text = text
	made.flat = false
	made.theme_type_variation = &"Button" if text else &"FlatMenuButton"
	for item: String in items:
		made.get_popup().add_item(item)
	made.get_popup().index_pressed.connect(chosen)
	return with_icon(made, icon_name)


static func label(text := "", wraps := false) -> Label:
	var made := Label.new()
	made.text = text
	if wraps:
		made.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
		made.custom_minimum_size.x = scaled(80)
		wide(made)
	return made


static func heading(text: String) -> Label:
	var made := label(text)
	made.theme_type_variation = &"HeaderSmall"
	return made


static func field(placeholder: String) -> LineEdit:
	var made := LineEdit.new()
	made.placeholder_text = placeholder
	made.accessibility_name = placeholder
	made.keep_editing_on_text_submit = true
	return wide(made)


static func table(titles: PackedStringArray, ratios: PackedInt32Array) -> Tree:
	var made := Tree.new()
	made.columns = titles.size()
	made.hide_root = true
	made.hide_folding = true
	made.column_titles_visible = true
	made.select_mode = Tree.SELECT_ROW
	made.scroll_horizontal_enabled = false
	made.custom_minimum_size.y = scaled(90)
	for column in titles.size():
		made.set_column_title(column, titles[column])
		made.set_column_title_alignment(column, HORIZONTAL_ALIGNMENT_LEFT)
		made.set_column_clip_content(column, true)
		made.set_column_expand(column, ratios[column] > 0)
		made.set_column_expand_ratio(column, ratios[column])
	made.create_item()
	return fill(made)


static func row(children: Array) -> HBoxContainer:
	return add(HBoxContainer.new(), children)


static func flow(children: Array) -> HFlowContainer:
	return add(HFlowContainer.new(), children)


static func column(children: Array) -> VBoxContainer:
	return add(VBoxContainer.new(), children)


## Gives [param fold] a clear body with a line down its side, so that the fields in it stand out.
static func indent(fold: FoldableContainer) -> FoldableContainer:
	var body := StyleBoxFlat.new()
	body.draw_center = false
	body.border_color = Color(color("accent"), 0.5)
	body.border_width_left = int(scaled(2))
	body.set_content_margin_all(scaled(4))
	body.content_margin_right = 0.0
	fold.add_theme_stylebox_override("panel", body)
	fold.title_text_overrun_behavior = TextServer.OVERRUN_TRIM_ELLIPSIS
	return fold


static func scrolling(child: Control) -> ScrollContainer:
	var made := ScrollContainer.new()
	made.horizontal_scroll_mode = ScrollContainer.SCROLL_MODE_DISABLED
	made.custom_minimum_size.y = scaled(70)
	return fill(add(made, [wide(child)]))


## Returns two panes that sit side by side, or one above the other if there is little width.
static func split(first: Control, second: Control) -> SplitContainer:
	var made := SplitContainer.new()
	made.vertical = true
	made.add_theme_constant_override("separation", int(scaled(12)))
	made.resized.connect(func() -> void: made.vertical = made.size.x < scaled(560))
	return fill(add(made, [fill(first), fill(second)]))


static func add(parent: Node, children: Array) -> Node:
	for child: Node in children:
		parent.add_child(child)
	return parent


static func clear(parent: Node) -> void:
	for child in parent.get_children():
		parent.remove_child(child)
		child.queue_free()


static func wide(control: Control) -> Control:
	control.size_flags_horizontal = Control.SIZE_EXPAND_FILL
	return control


static func fill(control: Control) -> Control:
	control.size_flags_vertical = Control.SIZE_EXPAND_FILL
	return wide(control)


## Asks for a file, and passes its path to [param chosen]. With a [param name], it is one to save.
static func pick_file(
	parent: Node, title: String, filter: String, chosen: Callable, name := "", anywhere := false
) -> void:
	var dialog := EditorFileDialog.new()
	dialog.file_mode = FileDialog.FILE_MODE_SAVE_FILE if name else FileDialog.FILE_MODE_OPEN_FILE
	dialog.access = FileDialog.ACCESS_FILESYSTEM if anywhere else FileDialog.ACCESS_RESOURCES
	dialog.title = title
	# A Python is usually inside .venv.
	dialog.show_hidden_files = filter.is_empty()
	dialog.filters = [filter] if filter else []
	dialog.current_file = name
	dialog.file_selected.connect(chosen)
	dialog.file_selected.connect(dialog.queue_free.unbind(1))
	dialog.canceled.connect(dialog.queue_free)
	parent.add_child(dialog)
	dialog.popup_file_dialog()


## Sets the properties of [param object] as one step that can be undone.
static func change(title: String, object: Object, values: Dictionary) -> void:
	var history := EditorInterface.get_editor_undo_redo()
	history.create_action(title, UndoRedo.MERGE_DISABLE, object)
	for property: String in values:
		history.add_do_property(object, property, values[property])
		history.add_undo_property(object, property, object.get(property))
	history.commit_action()
	# Until the inspector next refreshes itself, its fields would edit what has been replaced.
	var fields := EditorInterface.get_inspector().find_children("*", "EditorProperty", true, false)
	# Updating one field may free those inside it.
	for field: Variant in fields:
		if is_instance_valid(field) and field.get_edited_object() == object:
			if field.get_edited_property() in values:
				field.update_property()
