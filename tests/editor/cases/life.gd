@tool
extends "hands.gd"
## Feelings, lore and barks in the inspector and in Talk, and the translation template.


func test_feelings_lore_and_barks_are_edited_and_seen_in_talk():
	var agent := await new_agent()
	await press(await property(inspector(), "feelings"), "Add the usual feelings")
	equal(agent.feelings.size(), 11)
	var bark := await add_item(inspector(), "barks", {"name": "Rain", "lines": "Brr {mod}."})
	await see(bark, "Did you mean mood?")
	var lore := await add_item(inspector(), "lore", {"name": "Town"})
	await see(lore, "It has no facts")
	await fill(lore, {"text": "The mayor is Odile Fenn."})
	await shot("life")
	await press(inspector(), "Talk to This NPC")
	await say("You are a stupid fool")
	await see(dock(), "Insulted")
	await say("Who is the mayor?")
	await see(dock(), "Odile Fenn.  lore")
	await shot("life_talk")


func generate_the_template():
	var files := ["res://addons/forbocai/dialogue.forboc", "res://demo_project/ui/hud.tscn"]
	var setting := "internationalization/locale/translations_pot_files"
	ProjectSettings.set_setting(setting, PackedStringArray(files))
	var base := EditorInterface.get_base_control()
	var page := base.find_children("*", "LocalizationEditor", true, false)[0]
	for dialog in page.find_children("*", "EditorFileDialog", true, false):
		if dialog.file_mode == FileDialog.FILE_MODE_SAVE_FILE:
			dialog.file_selected.emit("res://game.pot")
	await frames()
