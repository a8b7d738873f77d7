@tool
extends "hands.gd"
## The inspector's panels.

const GATE := {
	"type": "OPEN",
	"examples": "Let me through\nOpen the gate",
	"when": "playerHasPass",
	"refusal_line": "No pass.",
}


func test_an_agent_is_built_undone_saved_and_reloaded():
	var agent := await new_agent()
	await shot("bare")
	await press(inspector(), "Write a Persona")
	await fill(inspector(), {"display_name": "Zoë", "description": "A [b]stern[/b] guard."})
	await fill(inspector(), {"sample_lines": "Halt!\n\nMove along."})
	await see(inspector(), " of 512 tokens")
	var state := await unfold(inspector(), "Mood")
	await choose(shown(state, "OptionButton")[0], "Suspicious")
	await write(await find(state, "rope, key", "LineEdit"), "spear; horn,")
	await add_value(state, "Toward", "player", "-20")
	await add_value(state, "Key, as hp", "hp", "85")
	await shot("state")
	await add_item(inspector(), "actions", GATE)
	await shot("action")
	var second := await add_item(inspector(), "actions", {"type": "WAVE"})
	await choose(shown(second, "MenuButton")[0], "Move Up")
	await click(second._switch)
	var listed := func(of):
		return of.actions.map(func(action): return [action.type, action.enabled])
	equal(listed.call(agent), [["WAVE", false], ["OPEN", true]])
	await undo()
	await undo()
	equal(listed.call(agent), [["OPEN", true], ["WAVE", true]])
	await undo(true)
	await undo(true)
	await see(inspector(), "WAVE (off)")
	await press(inspector(), "Add the usual laws")
	await fill(await unfold(inspector(), "Self-preservation"), {"when": "hp < 30"})
	await choose(shown(await unfold(inspector(), "OPEN"), "MenuButton")[0], "Save As...")
	await pick_file(inspector(), "res://open.tres")
	await fill(await unfold(inspector(), "OPEN"), {"line": "Go on."})
	EditorInterface.save_scene()
	EditorInterface.close_scene()
	await frames()
	agent = await open("res://npc.tscn", "Agent")
	equal(listed.call(agent), [["WAVE", false], ["OPEN", true]])
	equal(agent.persona.sample_lines, PackedStringArray(["Halt!", "Move along."]))
	var expected := {
		"mood": "suspicious",
		"inventory": ["spear", "horn"],
		"relationships": {"player": -20},
		"hp": 85
	}
	equal(agent.initial_state, expected)
	equal(agent.laws[0].when, "hp < 30")
	equal(ForbocLaw.preset()[0].when, "hp < 15")
	equal('line = "Go on."' in FileAccess.get_file_as_string("res://open.tres"), true)
	equal("res://open.tres" in FileAccess.get_file_as_string("res://npc.tscn"), true)
	await see(inspector(), "A [b]stern[/b] guard.")


func test_conditions_are_checked_as_they_are_typed():
	var agent := await preset("Guard")
	var row := await unfold(inspector(), "ALLOW_PASSAGE")
	await fill(row, {"when": "playerHasPass && gold >= = 5"})
	await see(row, "Invalid syntax at '= 5'")
	await shot("syntax")
	await fill(row, {"when": "playerHasPas"})
	var advice := await find(
		row, "playerHasPas\nThere is no playerHasPas. Did you mean playerHasPass?"
	)
	await fill(row, {"examples": "Let me in\nTake this bribe!"})
	await see(row, 'is too like "Take this bribe" in REFUSE_BRIBE')
	await shot("misspelt")
	advice.meta_clicked.emit(0)
	await until(func(): return not advice.visible)
	equal(agent.actions[0].when, "playerHasPass")
	await undo()
	await see(row, "Did you mean")


func test_the_tester_shows_scores_the_law_and_the_verdict():
	var agent := await preset("Guard")
	var tester := await unfold(inspector(), "Try a Line")
	await write(tester, "please open up the gate")
	for text in [
		"Refused ALLOW_PASSAGE", "CONDITION_NOT_MET", "Law  No pass", "playerHasPass = false"
	]:
		await see(tester, text)
	await see(tester, "  REFUSE_BRIBE")
	await click(tester._result)
	await shot("tester")
	await add_value(tester, "What if", "playerHasPass", "True")
	await see(tester, "Bridge  allowed")
	equal(agent.sample_context, {"playerHasPass": false})
	var bridge := ForbocBridge.new()
	bridge.name = "Bridge"
	agent.add_child(bridge)
	bridge.owner = agent.owner
	await open("res://npc.tscn", "Agent/Bridge")
	await add_item(inspector(), "rules", {"require": "not night", "reason": "CURFEW"})
	await see(inspector(), "It refuses whenever night is missing.")
	tester = await unfold(inspector(), "Try a Line")
	await write(tester, "Take this money")
	await add_value(tester, "What if", "night", "true")
	await see(tester, "Bridge  CURFEW")
	await shot("bridge")


func test_every_preset_is_sound_and_can_be_undone():
	var agent := await new_agent()
	for title in ["Merchant", "Guard", "Companion", "Quest Giver"]:
		await choose(await find(inspector(), "Preset", "Button"), title)
		await see(inspector(), " of 512 tokens")
		var reviewer = (await property(inspector(), "laws"))._reviewer
		await until(
			func(): return reviewer._asked.resources.laws == agent.laws and not reviewer._waiting
		)
		equal(
			reviewer.answer.result.findings.filter(func(each): return each.severity != "note"), []
		)
		equal(agent.actions[0].resource_path, "")
		await undo()
		equal([agent.persona, agent.actions.size(), agent.sample_context], [null, 0, {}])


func test_a_card_is_imported_and_a_picture_is_refused():
	var agent := await new_agent()
	var card := {
		"name": "Odile",
		"first_mes": "Hello.",
		"description": "{{char}} keeps [b]bees[/b] on the hill. ".repeat(60)
	}
	FileAccess.open("user://odile.json", FileAccess.WRITE).store_string(JSON.stringify(card))
	Image.create(4, 4, false, Image.FORMAT_RGB8).save_png("user://blank.png")
	await press(inspector(), "Import Card")
	await pick_file(inspector(), ProjectSettings.globalize_path("user://odile.json"))
	await see(inspector(), "Imported Odile.\n")
	await see(inspector(), "Odile keeps [b]bees[/b]")
	await shot("card")
	await press(inspector(), "Import Card")
	await pick_file(inspector(), ProjectSettings.globalize_path("user://blank.png"))
	await see(inspector(), "no character card")
	equal(agent.persona.display_name, "Odile")
	await undo()
	equal(agent.persona, null)


func test_no_typing_is_lost_and_a_duplicate_can_be_made_unique():
	var agent := await preset("Guard")
	var description := agent.persona.description
	await click(shown(await property(inspector(), "description"), "TextEdit")[0])
	var field: TextEdit = root.gui_get_focus_owner()
	equal([field.text, field.has_undo()], [description, false])
	var state := await unfold(inspector(), "Mood")
	var key_field := await find(state, "Key, as hp", "LineEdit")
	await write(key_field, "torches")
	await write(key_field.get_parent().get_child(1), "1")
	await click(await find(state, "rope, key", "LineEdit"))
	equal(agent.initial_state.torches, 1)
	await write((await find(state, "torches", "Label")).get_parent(), "7")
	await key(KEY_S, true)
	await until(func(): return '"torches": 7' in FileAccess.get_file_as_string("res://npc.tscn"))
	var twin := agent.duplicate()
	twin.name = "Twin"
	agent.add_sibling(twin)
	twin.owner = agent.owner
	await open("res://npc.tscn", "Twin")
	await see(inspector(), "also change Agent.")
	await shot("shared")
	await press(inspector(), "Make Unique")
	equal((await property(inspector(), "description")).get_edited_object() == twin.persona, true)
	await fill(inspector(), {"description": "Another."})
	equal([agent.persona.description, twin.actions[0] == agent.actions[0]], [description, false])
	await until(func(): return "also change" not in reading(inspector()))
