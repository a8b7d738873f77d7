@tool
extends "hands.gd"
## Drafting written lines, with a scripted model in the larger one's place.

const SOLD := "Sold, for {item.price * amount} gold."


func test_a_draft_is_edited_kept_and_undone():
	ProjectSettings.set_setting("forboc/larger_model", "acme/absent")
	var agent := await preset("Merchant")
	var dialog := await _draft(await property(await unfold(inspector(), "TRADE"), "line"))
	await see(dialog, "acme/absent, which is not on this machine")
	await shot("draft_no_model")
	await press(dialog, "Set Up")
	await see(dock(), "acme/absent")

	_script(["Yours for 17 gold, friend.", "It is free.", "17 gold, and a bargain.", "17, then!"])
	dialog = await _draft(await property(await unfold(inspector(), "TRADE"), "line"))
	await find(dialog, "Draft More", "Button")
	equal(shown(dialog, "TextEdit").map(words)[1], "{item.price * amount} gold, and a bargain.")
	await shot("drafts")
	equal(agent.actions[0].line, SOLD)
	await write(dialog.get("_drafts"), "Yours for {price}.")
	await press(dialog, "Keep")
	equal(agent.actions[0].line, "Yours for {price}.")
	await see(inspector(), "Yours for {price}.")
	await shot("draft_kept")
	await undo()
	equal(agent.actions[0].line, SOLD)

	_script(["The mine is east. It is shut."])
	var lore := await add_item(inspector(), "lore", {"text": "First.\nmine: east, shut\nLast."})
	var field := await property(lore, "text")
	shown(field, "TextEdit")[0].select(1, 2, 2, 0)
	await press(await _draft(field), "Keep")
	equal(agent.lore[0].text, "First.\nThe mine is east.\nIt is shut.\nLast.")


func _script(replies: Array) -> void:
	FileAccess.open("user://drafts.txt", FileAccess.WRITE).store_string("\n".join(replies))
	ProjectSettings.set_setting("forboc/larger_model", "user://drafts.txt")


func _draft(field: Control) -> Window:
	await press(field, "Draft")
	var is_ours := func(window): return window.visible and window.title.begins_with("Draft")
	var found := func(): return root.find_children("*", "AcceptDialog", true, false).filter(is_ours)
	return (await until(found, "the dialog"))[0]
