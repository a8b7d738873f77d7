@tool
extends "hands.gd"
## The dock's Ghost tab.


func play_and_replay():
	await open("res://demo_project/dungeon/faults/hole.tscn", "Player")
	var page := await tab("Ghost")
	await write(await find(page, "The player's node", "LineEdit"), "[b]Nobody")
	await press(page, "Run Ghost")
	await see(page, 'the player at "[b]Nobody"')
	await write(await find(page, "The player's node", "LineEdit"), "")
	await press(page, "Run Ghost")
	await press(page, "Stop")
	await see(page, "Stopped.")
	await press(page, "Run Ghost")
	await see(page, "Fall | ")
	equal(page._picture.texture.get_width() > 600, true)
	equal("<svg" in FileAccess.get_file_as_string(page._folder() + "/ghost.html"), true)
	await shot("ghost")
	await press(page, "Replay")
	await until(_is_replayed, "the replay")


func _is_replayed() -> bool:
	var parent := "PPid:\t%s\n" % cores()[0]
	var ids := Array(DirAccess.get_directories_at("/proc"))
	return ids.any(func(id): return id.is_valid_int() and parent in status(id))
