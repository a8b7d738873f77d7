extends "res://tests/gut/forboc_test.gd"


func test_the_box_opens_talks_and_closes():
	var box: ForbocDialogueBox = add_child_autofree(ForbocDialogueBox.new())
	watch_signals(box)
	assert_false(box.visible)
	var guard := make_guard()
	box.open(guard)
	assert_signal_emitted_with_parameters(box, "opened", [guard])
	assert_null(await box.submit("  "))
	var reply := await box.submit("Hello")
	assert_eq(box._words.text, reply.dialogue)
	box.close()
	assert_signal_emit_count(box, "closed", 1)
	assert_false(box.visible)
