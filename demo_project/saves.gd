extends Node
## Keeps the town's own state in step with the agents': an autosave, a quick save and a new game.

const AUTOSAVE := "user://town.json"
const QUICK := "user://quick.save"

var _town: Node
var _new_game := {}


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed(&"quick_save"):
		_town.hud.notify("Saved" if await save_to(QUICK) else "Could not save")
	elif event.is_action_pressed(&"quick_load"):
		_town.hud.notify("Loaded" if await load_from(QUICK) else "There is no save to load")
	elif event.is_action_pressed(&"new_game"):
		_town.load_dict(_new_game)
		Forboc.new_game()
		_town.hud.notify("A new game begins")


## Resumes the last run of [param town], as Forboc does for its agents.
func watch(town: Node) -> void:
	_town = town
	_new_game = town.to_dict()
	if not ProjectSettings.get_setting("forboc/autosave", false):
		return
	if FileAccess.file_exists(AUTOSAVE):
		var saved: Variant = JSON.parse_string(FileAccess.get_file_as_string(AUTOSAVE))
		if saved is Dictionary:
			town.load_dict(saved)
	town.player.inventory.changed.connect(_autosave, CONNECT_DEFERRED)
	tree_exiting.connect(_autosave)


## Writes the town and every agent to one file, and returns whether it did.
func save_to(path: String) -> bool:
	var town: Dictionary = _town.to_dict()
	var minds := await Forboc.snapshot()
	return minds and _write(path, var_to_bytes({"town": town, "minds": minds}))


## Goes back to a file from [method save_to], and returns whether it did.
func load_from(path: String) -> bool:
	if not FileAccess.file_exists(path):
		return false
	var saved: Variant = bytes_to_var(FileAccess.get_file_as_bytes(path))
	if saved is not Dictionary or not await Forboc.restore(saved.minds):
		return false
	_town.load_dict(saved.town)
	return true


func _autosave() -> void:
	_write(AUTOSAVE, JSON.stringify(_town.to_dict()).to_utf8_buffer())


func _write(path: String, bytes: PackedByteArray) -> bool:
	var file := FileAccess.open(path + ".part", FileAccess.WRITE)
	var written := file != null and file.store_buffer(bytes)
	file = null
	return written and DirAccess.rename_absolute(path + ".part", path) == OK
