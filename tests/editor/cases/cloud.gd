@tool
extends "hands.gd"
## The dock's Cloud tab, and the cloud's share of the Usage tab.


func _agree(page: Control, button: String) -> void:
	await press(page, button)
	await shot("cloud question")
	await press(page._question, button)


func publish_play_and_roll_back():
	var page := await tab("Cloud")
	await see(page, "It is optional")
	var settings := {"api_url": given.url, "api_key": given.play, "speech": "all_agents"}
	for key in settings:
		ProjectSettings.set_setting("forboc/cloud/" + key, settings[key])
	ProjectSettings.set_setting("forboc/cloud/timeout_ms", 30000)
	ProjectSettings.set_setting("forboc/limits/session_credits", 4)
	ProjectSettings.save()
	await write(await find(page, "Publish key", "LineEdit"), given.play + "\n")
	await see(page, "This is a play key")
	await write(await find(page, "Publish key", "LineEdit"), given.publish + "\n")
	await see(page, "0 (live) |")
	await write(await find(page, "What has changed", "LineEdit"), "[b]Launch")
	await _agree(page, "Publish")
	await see(page, "Version 1 is live")
	await see(page, "| [b]Launch")
	await shot("cloud")
	EditorInterface.play_custom_scene("res://demo_project/visit/visit.tscn")
	var view := await tab("Game")
	await press(view, "Usage")
	await see(view, "Cloud laws: limit")
	await see(view, "Cloud (paid) | 4 | 0 | 0 | 4")
	await shot("cloud usage")
	await write(shown(view, "SpinBox")[1], "3\n")
	await until(func(): return view.game.limits.credits == 3)
	EditorInterface.stop_playing_scene()
	await tab("Cloud")
	await see(page, "Version 1 is live")
	var list: Tree = page._list
	await click(list, list.get_item_area_rect(list.get_root().get_child(1)).get_center())
	await _agree(page, "Make Live")
	await see(page, "Games use their own laws")
