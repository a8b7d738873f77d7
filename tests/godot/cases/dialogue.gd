extends "case.gd"


func _box(agent: ForbocAgent, talk := _key.bind(KEY_E)) -> ForbocDialogueBox:
	var box := ForbocDialogueBox.new()
	add_child(box)
	talk.call()
	box.open(agent)
	await until(func(): return box._suggestions._offered.size() > 0)
	return box


func _key(keycode: Key, unicode := 0) -> void:
	for pressed in [true, false]:
		var event := InputEventKey.new()
		event.keycode = keycode
		event.unicode = unicode
		event.pressed = pressed
		get_viewport().push_input(event)


func _button(index: JoyButton) -> void:
	for pressed in [true, false]:
		var event := InputEventJoypadButton.new()
		event.button_index = index
		event.pressed = pressed
		get_viewport().push_input(event)


func test_a_player_can_talk_by_keyboard():
	script_model(["[b]Not bold.[/b]"])
	var agent := guard()
	var box := await _box(agent)
	_key(KEY_UP)
	equal(get_viewport().gui_get_focus_owner() is Button, true)
	for letter in "Hi you":
		_key(KEY_NONE, letter.unicode_at(0))
	_key(KEY_ENTER)
	var reply: ForbocResponse = await agent.responded
	equal([reply.thought.input, box._words.text], ["Hi you", "[b]Not bold.[/b]"])
	equal([box._field.text, box._field.is_editing()], ["", true])
	_key(KEY_ESCAPE)
	equal([box.visible, box.agent], [false, null])


func test_a_player_can_talk_by_gamepad():
	var agent := guard()
	agent.context_provider = func(): return {"playerHasPass": true}
	var box := await _box(agent, _button.bind(JOY_BUTTON_A))
	_button(JOY_BUTTON_A)
	equal((await agent.responded).action.type, "ALLOW_PASSAGE")
	_button(JOY_BUTTON_DPAD_RIGHT)
	_button(JOY_BUTTON_A)
	equal((await agent.responded).thought.input, "Who are you?")
	_button(JOY_BUTTON_B)
	equal(box.visible, false)


func test_the_box_closes_when_its_agent_goes():
	var agent := guard()
	var box := await _box(agent)
	box.submit("Hello")
	agent.free()
	equal([box.visible, box.agent], [false, null])


func test_a_deflected_line_does_not_stay_on_show():
	var agent := guard()
	agent.safety = ForbocSafety.new()
	agent.safety.blocked_words = ["grobnik"]
	var box := await _box(agent)
	for line in ["Hello", "You grobnik"]:
		await box.submit(line)
		equal(box._heard.text, "Hello" if line == "Hello" else "")


func test_a_box_that_never_entered_the_tree_leaves_no_controls():
	var before := Node.get_orphan_node_ids().size()
	ForbocDialogueBox.new().free()
	equal(Node.get_orphan_node_ids().size(), before)


func test_a_box_that_opens_mid_line_ends_with_the_whole_line():
	script_model([LONG_LINE])
	var agent := guard()
	agent.say("ramble")
	await agent.dialogue_chunk
	var box := await _box(agent)
	await agent.responded
	equal(box._words.text, LONG_LINE)


func test_a_box_opens_by_itself_on_its_start_agent():
	var box := ForbocDialogueBox.new()
	box.start_with = guard()
	add_child(box)
	equal(await box.opened, box.start_with)
	equal(box.visible, true)


func test_what_is_switched_off_is_left_out():
	var agent := guard()
	agent.actions[0].enabled = false
	agent.laws = ForbocLaw.preset()
	agent.laws[0].enabled = false
	var reply := await agent.process("Let me through", {"playerHasPass": true, "hp": 1})
	equal(reply.action.type, "SPEAK")
