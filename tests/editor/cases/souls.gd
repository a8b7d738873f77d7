@tool
extends "hands.gd"
## The inspector's Export and Import of Souls.


func test_a_soul_is_exported_previewed_and_imported():
	var agent := await preset("Companion")
	var called := agent.persona.display_name
	await press(inspector(), "Talk to This NPC")
	await say("The password is heron.")
	await press(inspector(), "Export Soul")
	await see(await _dialog(), "talk: 0")
	await press(await _dialog(), "Include what was said")
	await see(await _dialog(), "talk: 1")
	await shot("soul-export")
	await press(await _dialog(), "Export...")
	var path := ProjectSettings.globalize_path("user://friend.soul")
	await pick_file(await _dialog(), path)
	await see(inspector(), ", signed by ")
	var forged := FileAccess.get_file_as_string(path).replace(called, "[b]Rook[/b]")
	FileAccess.open(path + "2", FileAccess.WRITE).store_string(forged)
	await choose(await find(inspector(), "Preset", "Button"), "Guard")
	await press(inspector(), "Import Soul")
	var dialog := await _dialog()
	await write(await find(dialog, "A file", "LineEdit"), path + "2\n")
	await see(dialog, "Changed since it was signed")
	equal(["[b]Rook[/b]" in reading(dialog), dialog.get_ok_button().disabled], [true, true])
	await press(dialog, "Browse")
	await pick_file(dialog, path)
	await see(dialog, "Valid, by ")
	await shot("soul-import")
	await press(dialog, "Import")
	await see(inspector(), "Imported.")
	equal(
		[agent.persona.display_name, FileAccess.file_exists(agent.persona.starting_soul)],
		[called, true]
	)
	await shot("soul-imported")
	await say("What is the password?")
	await until(func(): return dock()._talk._pending.is_empty())
	var turn: Dictionary = dock()._talk._view.turn
	equal(turn.thought.found, "You said that the password is heron.")
	await undo()
	equal([agent.persona.display_name, agent.persona.starting_soul], ["Brenna", ""])


func _dialog() -> ConfirmationDialog:
	var open := func():
		var all := inspector().find_children("*", "ConfirmationDialog", true, false)
		return all.filter(func(each): return each.visible and each.title.ends_with("a Soul"))
	return (await until(open, "the dialog"))[0]
