@icon("../icons/dialogue_box.svg")
class_name ForbocDialogueBox
extends PanelContainer
## A ready-made box for talking to a [ForbocAgent], by keyboard, mouse or gamepad.
##
## Add it under a [CanvasLayer] and call [method open]. It takes its look from your [Theme]. The
## name label uses the type variation [code]ForbocName[/code], and the player's line
## [code]ForbocHeard[/code]. If you give it no size, it sits along the bottom of the screen.

## Emitted when a conversation starts.
signal opened(agent: ForbocAgent)
## Emitted when it ends, by [method close], Escape or the gamepad's B button.
signal closed

const _Suggestions := preload("suggestion_list.gd")
const _LINE_CHARS := 1000
const _THINKING := "· · ·"

## An agent to talk to as soon as the scene starts, with no code.
@export var start_with: ForbocAgent
## Whether to offer lines to pick. A gamepad needs them.
@export var show_suggestions := true
## The hint in the empty text field.
@export var placeholder := "Say something, or press Esc to leave"

## Who is being talked to. It is null while the box is closed.
var agent: ForbocAgent:
	get:
		return _agent

var _agent: ForbocAgent
var _mid_line := false
var _using_gamepad := false
var _suggestions_stale := false
var _responded_in := 0
var _name := Label.new()
var _heard := Label.new()
var _words := Label.new()
var _field := LineEdit.new()
var _suggestions := _Suggestions.new()


func _ready() -> void:
	_place_if_unplaced()
	_build()
	visible = _agent != null
	if start_with:
		open.call_deferred(start_with)


## A box that was never in the tree has not made the controls its children.
func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE and not is_node_ready():
		for control: Variant in [_name, _heard, _words, _field, _suggestions]:
			if is_instance_valid(control):
				control.free()


## The frame in which a turn ends has enough to do, so new suggestions wait for the next.
func _process(_delta: float) -> void:
	if _suggestions_stale and Engine.get_process_frames() > _responded_in:
		_suggestions_stale = false
		_refresh_suggestions()


func _input(event: InputEvent) -> void:
	if event.is_pressed():
		_using_gamepad = event is InputEventJoypadButton or event is InputEventJoypadMotion
	if _agent == null or not event.is_pressed():
		return
	var button: int = event.button_index if event is InputEventJoypadButton else -1
	if event.is_action("ui_cancel") or button == JOY_BUTTON_B:
		close()
	elif button == JOY_BUTTON_A:
		_suggestions.press_focused()
	elif _field.has_focus() and (_using_gamepad or event.is_action("ui_up", true)):
		_suggestions.focus_first()
	else:
		if event is InputEventKey and event.unicode > KEY_SPACE and not _field.is_editing():
			_field.edit()
		return
	get_viewport().set_input_as_handled()


## Starts a conversation with [param other].
func open(other: ForbocAgent) -> void:
	close()
	_agent = other
	_link_signals("connect")
	_name.text = tr(other.persona.display_name) if other.persona else ""
	_heard.text = ""
	_words.text = ""
	_mid_line = false
	_field.clear()
	_field.placeholder_text = placeholder
	_suggestions.offer([], false)
	_suggestions.visible = show_suggestions
	show()
	_field.edit()
	other.anticipate()
	_refresh_suggestions()
	opened.emit(other)


## Ends the conversation. A line that the agent has begun is still finished and remembered.
func close() -> void:
	if _agent == null:
		return
	_link_signals("disconnect")
	_agent = null
	hide()
	closed.emit()


## Sends [param text] as if the player had typed it.
func submit(text: String) -> ForbocResponse:
	if _agent == null or text.strip_edges().is_empty():
		return null
	_heard.text = text
	_field.clear()
	return await _agent.process(text)


func _link_signals(method: StringName) -> void:
	_agent.call(method, "thinking_started", _on_thinking_started)
	_agent.call(method, "dialogue_chunk", _on_dialogue_chunk)
	_agent.call(method, "responded", _on_responded)
	_agent.call(method, "tree_exiting", close)


func _place_if_unplaced() -> void:
	var has_anchors := anchor_right > 0.0 or anchor_bottom > 0.0
	if has_anchors or get_parent() is Container or size.x > 100.0:
		return
	anchor_left = 0.15
	anchor_right = 0.85
	anchor_top = 1.0
	anchor_bottom = 1.0
	offset_left = 0.0
	offset_right = 0.0
	offset_top = -16.0
	offset_bottom = -16.0
	grow_vertical = Control.GROW_DIRECTION_BEGIN


func _build() -> void:
	var margin := MarginContainer.new()
	for side: String in ["left", "top", "right", "bottom"]:
		margin.add_theme_constant_override("margin_" + side, 10)
	var rows := VBoxContainer.new()
	rows.add_theme_constant_override("separation", 8)
	var heading := HBoxContainer.new()
	heading.add_theme_constant_override("separation", 24)
	_name.theme_type_variation = &"ForbocName"
	_heard.theme_type_variation = &"ForbocHeard"
	_heard.size_flags_horizontal = Control.SIZE_EXPAND_FILL
	_heard.horizontal_alignment = HORIZONTAL_ALIGNMENT_RIGHT
	_heard.text_overrun_behavior = TextServer.OVERRUN_TRIM_ELLIPSIS
	_heard.modulate.a = 0.7
	_words.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
	_words.size_flags_vertical = Control.SIZE_EXPAND_FILL
	for label: Label in [_heard, _words]:
		label.auto_translate_mode = Node.AUTO_TRANSLATE_MODE_DISABLED
	_field.max_length = _LINE_CHARS
	_field.keep_editing_on_text_submit = true
	_field.text_submitted.connect(submit)
	_field.text_changed.connect(_on_text_changed)
	_suggestions.picked.connect(_on_picked)
	heading.add_child(_name)
	heading.add_child(_heard)
	for row: Control in [heading, _words, _suggestions, _field]:
		rows.add_child(row)
	margin.add_child(rows)
	add_child(margin, false, Node.INTERNAL_MODE_FRONT)
	_words.custom_minimum_size.y = 2.2 * _words.get_line_height()


func _refresh_suggestions() -> void:
	if show_suggestions and _agent:
		var asked := _agent
		var found := await asked.suggestions()
		if is_same(asked, _agent):
			_suggestions.offer(found, _using_gamepad)


func _on_text_changed(text: String) -> void:
	if _agent:
		_agent.anticipate(text)


func _on_picked(suggestion: Dictionary) -> void:
	_heard.text = suggestion.text
	_agent.choose(suggestion.type, suggestion.payload)


func _on_thinking_started() -> void:
	if not _mid_line:
		_words.text = _THINKING


func _on_dialogue_chunk(text: String) -> void:
	_words.text = _words.text + text if _mid_line else text
	_mid_line = true


func _on_responded(response: ForbocResponse) -> void:
	if response.thought.get("deflected"):
		_heard.text = ""
	if response.dialogue:
		_words.text = response.dialogue
		_mid_line = false
	elif _words.text == _THINKING:
		_words.text = ""
	_suggestions_stale = _suggestions_stale or response.error != "cancelled"
	_responded_in = Engine.get_process_frames()
