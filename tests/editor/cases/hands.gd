@tool
extends Node
## Works the editor as a person does, with mouse and key events on what is in view.

const PATIENCE_MSEC := 300000

var given := {}

@onready var root := get_tree().root


func run(function: String, arguments: Dictionary) -> void:
	given = arguments
	# Drawing in software is most of the cost, and only a screenshot needs it.
	RenderingServer.render_loop_enabled = false
	Engine.max_fps = 30
	await pause(1.0)
	await until(func(): return not EditorInterface.get_resource_filesystem().is_scanning())
	if not EditorInterface.is_plugin_enabled("forbocai"):
		EditorInterface.set_plugin_enabled("forbocai", true)
	await until(dock)
	await pause(1.0)
	await call(function)
	print("CASE PASSED")
	get_tree().quit()


func fail(why: String) -> void:
	push_error(why)
	await shot("failure")
	EditorInterface.stop_playing_scene()
	OS.kill(OS.get_process_id())


func equal(actual, expected) -> void:
	if typeof(actual) != typeof(expected) or actual != expected:
		push_error("Expected %s, and got %s" % [var_to_str(expected), var_to_str(actual)])


func until(holds: Callable, what := "a condition"):
	var began := Time.get_ticks_msec()
	var found = holds.call()
	while not found:
		if Time.get_ticks_msec() - began > given.get("patience", PATIENCE_MSEC):
			await fail("Waited in vain for " + what)
		await pause(0.05)
		found = holds.call()
	return found


func pause(seconds: float) -> void:
	await get_tree().create_timer(seconds).timeout
	# Saving and playing run the main loop, which Godot cannot do from inside a timer.
	await frames(1)


func frames(count := 3) -> void:
	for frame in count:
		await get_tree().process_frame


func shot(title: String) -> void:
	if OS.has_environment("FORBOCAI_SCREENSHOTS"):
		await pause(0.4)
		RenderingServer.force_draw()
		var path := OS.get_environment("FORBOCAI_SCREENSHOTS").path_join(title + ".png")
		root.get_texture().get_image().save_png(path)


func inspector() -> Control:
	return EditorInterface.get_inspector()


func dock() -> Control:
	var found := root.find_children("ForbocAI", "EditorDock", true, false)
	return found[0] if found else null


func shown(under: Node, type := "Control") -> Array:
	return under.find_children("*", type, true, false).filter(
		func(c): return c.is_visible_in_tree()
	)


## Returns what a control shows.
func words(control: Control) -> String:
	if control is RichTextLabel:
		return control.get_parsed_text()
	if control is Tree:
		return "\n".join(rows(control))
	return str(control.title if control is FoldableContainer else control.get("text"))


func rows(tree: Tree) -> Array:
	var found := []
	var item := tree.get_root().get_next_in_tree() if tree.get_root() else null
	while item:
		found.append(" | ".join(range(tree.columns).map(item.get_text)))
		item = item.get_next_in_tree()
	return found


func reading(under: Node) -> String:
	return "\n".join(shown(under).map(words))


func see(under: Node, text: String) -> void:
	await until(func(): return text in reading(under), text)


## Waits for the control whose text, title, tooltip or placeholder starts with [param text].
func find(under: Node, text: String, type := "Control") -> Control:
	var named := func(control):
		var names = [words(control), control.tooltip_text, str(control.get("placeholder_text"))]
		return names.any(func(each): return each.begins_with(text))
	return (await until(func(): return shown(under, type).filter(named), text))[0]


func property(under: Node, key: String) -> EditorProperty:
	var named := func(control): return control.get_edited_property() == key
	return (await until(func(): return shown(under, "EditorProperty").filter(named), key))[-1]


func click(control: Control, at := Vector2(-1, -1), settling := 3) -> void:
	await frames(settling)
	at = control.size / 2.0 if at.x < 0 else at
	var parent := control.get_parent()
	while parent:
		if parent is ScrollContainer and parent.vertical_scroll_mode:
			var offset: float = control.global_position.y + at.y - parent.global_position.y
			if offset < 10 or offset > parent.size.y - 10:
				parent.scroll_vertical += int(offset - parent.size.y / 2.0)
				await frames()
		parent = parent.get_parent()
	await click_at(control.get_screen_position() + at - Vector2(root.position))


func click_at(position: Vector2) -> void:
	var motion := InputEventMouseMotion.new()
	motion.position = position
	root.push_input(motion)
	for pressed in [true, false]:
		var event := InputEventMouseButton.new()
		event.position = position
		event.button_index = MOUSE_BUTTON_LEFT
		event.pressed = pressed
		root.push_input(event)
		await frames(1)
	await frames()


func press(under: Node, text: String) -> void:
	var button = null
	# The inspector may be rebuilt under the pointer.
	while not is_instance_valid(button):
		button = await find(under, text, "Button")
		await frames()
	await click(button, Vector2(-1, -1), 0)


func unfold(under: Node, title: String) -> Control:
	var fold: FoldableContainer = await find(under, title, "FoldableContainer")
	if fold.folded:
		await click(fold, Vector2(30, 12))
	return fold


func choose(button: Button, text: String) -> void:
	# A menu may open under the pointer, where the end of a click would pick from it.
	button.show_popup()
	var menu: PopupMenu = button.get_popup()
	await until(func(): return menu.visible, "a menu")
	var titles := range(menu.item_count).map(menu.get_item_text)
	menu.set_focused_item(titles.find(text))
	await key(KEY_ENTER)
	# The inspector is rebuilt a moment after a change.
	await pause(0.6)


func key(code: Key, ctrl := false, shift := false) -> void:
	for pressed in [true, false]:
		var event := InputEventKey.new()
		event.keycode = code
		event.ctrl_pressed = ctrl
		event.shift_pressed = shift
		event.pressed = pressed
		root.push_input(event)
	await frames()


## Replaces what is in a field, or in the first one inside [param control]. A newline is Enter.
func write(control: Control, text: String) -> void:
	if control is not LineEdit and control is not TextEdit:
		control = (shown(control, "TextEdit") + shown(control, "LineEdit"))[0]
	await click(control)
	await key(KEY_A, true)
	await key(KEY_BACKSPACE)
	for letter in text:
		if letter == "\n":
			await frames()
			await key(KEY_ENTER)
			continue
		var event := InputEventKey.new()
		event.unicode = letter.unicode_at(0)
		event.pressed = true
		root.push_input(event)
	await frames()


func fill(under: Node, values: Dictionary) -> void:
	for key in values:
		await write(await property(under, key), values[key])


## Adds a key to the values editor whose empty key field says [param hint].
func add_value(under: Node, hint: String, key: String, value: String) -> void:
	var field := await find(under, hint, "LineEdit")
	await write(field, key)
	await write(field.get_parent().get_child(1), value + "\n")


func add_item(under: Node, list: String, values: Dictionary) -> Control:
	var panel := await property(under, list)
	await click(shown(panel, "Button")[0])
	var row: Control = panel.get("_rows").get_child(-1)
	await fill(row, values)
	return row


func pick_file(under: Node, path: String) -> void:
	var dialogs = await until(func(): return under.find_children("*", "FileDialog", true, false))
	dialogs[0].current_path = path
	await frames()
	dialogs[0].get_ok_button().pressed.emit()
	await frames()


func undo(again := false) -> void:
	root.gui_release_focus()
	await key(KEY_Z, true, again)


## Opens a new saved scene with a bare agent, and selects the agent.
func new_agent() -> ForbocAgent:
	var text := """[gd_scene format=3]
[ext_resource type="Script" path="res://addons/forbocai/nodes/forboc_agent.gd" id="1"]
[node name="Npc" type="Node2D"]
[node name="Agent" type="Node" parent="."]
script = ExtResource("1")
"""
	FileAccess.open("res://npc.tscn", FileAccess.WRITE).store_string(text)
	EditorInterface.get_resource_filesystem().update_file("res://npc.tscn")
	return await open("res://npc.tscn", "Agent")


func open(scene: String, node: String) -> Node:
	EditorInterface.open_scene_from_path(scene)
	await frames()
	var found := EditorInterface.get_edited_scene_root().get_node(node)
	EditorInterface.get_selection().clear()
	EditorInterface.get_selection().add_node(found)
	await until(func(): return inspector().get_edited_object() == found, "the inspector")
	await frames()
	return found


func preset(title: String) -> ForbocAgent:
	var agent := await new_agent()
	await choose(await find(inspector(), "Preset", "Button"), title)
	return agent


func tab(title: String) -> Control:
	dock().make_visible()
	await frames()
	var tabs: TabContainer = shown(dock(), "TabContainer")[0]
	var bar := tabs.get_tab_bar()
	await click(bar, bar.get_tab_rect(tabs.get_node(title).get_index()).get_center())
	return tabs.get_current_tab_control()


## Says a line in Talk, and waits for the whole reply.
func say(line: String) -> void:
	await write(await find(dock(), "Say something", "LineEdit"), line + "\n")
	await find(dock(), "Keep as Test", "Button")


## Returns the ids of the cores that this editor has started.
func cores() -> Array:
	var parent := "PPid:\t%d\n" % OS.get_process_id()
	var ids := Array(DirAccess.get_directories_at("/proc")).filter(
		func(id): return id.is_valid_int()
	)
	return ids.filter(func(id): return parent in status(id) and "Name:\tpython" in status(id))


func status(process_id: String) -> String:
	var file := FileAccess.open("/proc/%s/status" % process_id, FileAccess.READ)
	return file.get_buffer(4096).get_string_from_utf8() if file else ""
