@tool
extends "hands.gd"
## Talking to an agent in the editor.


func test_edits_apply_from_the_next_line():
	var agent := await preset("Guard")
	await press(inspector(), "Talk to This NPC")
	await say("[b]Hello[/b]")
	await see(dock(), "You  [b]Hello[/b]")
	await see(dock(), "<|im_start|>")
	await say("Let me in")
	for text in ["Nobody goes through without a pass.", "Refused ALLOW_PASSAGE"]:
		await see(dock(), text)
	await click(shown(await property(inspector(), "sample_context"), "CheckBox")[0])
	await fill(await unfold(inspector(), "ALLOW_PASSAGE"), {"line": "In you go."})
	await fill(inspector(), {"starting_memories": "The password is heron."})
	await say("Let me in")
	await see(dock(), "Brenna  In you go.")
	await say("What is the password?")
	await see(dock(), "Found  The password is heron.")
	await say("Take this money")
	await see(dock(), "mood = suspicious")
	equal(agent.initial_state, {"confidence": 80})
	await shot("talk")
	await choose(shown(dock(), "OptionButton")[0], "Event")
	await write(await find(dock(), "An event", "LineEdit"), "PLAYER_ATTACKED_NPC\n")
	await see(dock(), "It forces ATTACK.")
	await see(dock(), "Defend yourself!")
	await choose(shown(dock(), "OptionButton")[0], "Say")
	await press(dock(), "Start again")
	await say("Hello again")
	equal("Take this money" in reading(dock()) or "suspicious" in reading(dock()), false)


func test_one_click_teaches_a_misread_line():
	var agent := await preset("Companion")
	await press(inspector(), "Talk to This NPC")
	await say("Heel")
	await press(dock(), "STAY")
	equal(agent.actions[1].examples[-1], "Heel")
	await say("Heel")
	equal(await _outcome(), "STAY")
	await undo()
	equal("Heel" in agent.actions[1].examples, false)
	await say("Come along")
	equal(await _outcome(), "FOLLOW")
	await press(dock(), "Small Talk")
	await say("Come along")
	equal(await _outcome(), "SPEAK")


func test_each_part_of_a_line_is_shown_and_can_be_taught():
	var agent := await preset("Companion")
	await press(inspector(), "Talk to This NPC")
	await say("What a lovely day. Follow me.")
	await see(dock(), '"What a lovely day."  talk')
	await see(dock(), '"Follow me."  a request  FOLLOW')
	await shot("parts")
	await press(dock(), "STAY")
	equal(agent.actions[1].examples[-1], "What a lovely day.")


func keep_two_cases():
	await preset("Merchant")
	EditorInterface.save_scene()
	await press(inspector(), "Talk to This NPC")
	for line in ["I want to buy something", "the torch"]:
		await say(line)
		await press(dock(), "Keep as Test")
		await see(dock(), "Kept in res://forboc_cases/")


func test_closing_the_scene_ends_the_talk():
	await preset("Guard")
	EditorInterface.save_scene()
	await press(inspector(), "Talk to This NPC")
	await write(await find(dock(), "Say something", "LineEdit"), "Hello\n")
	EditorInterface.close_scene()
	await see(dock(), "Select a ForbocAgent")
	await open("res://npc.tscn", "Agent")
	await press(inspector(), "Talk to This NPC")
	await until(func(): return dock()._talk._pending.is_empty())
	await say("Let me in")


func _outcome() -> String:
	return dock()._talk._view.turn.action.type
