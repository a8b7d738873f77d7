@tool
extends RefCounted
## Turns a game's Soul paths and options into what the core takes.

const Settings := preload("settings.gd")
const Wire := preload("wire.gd")
const COPIES := "user://forboc/souls"

static var _copied: Dictionary[String, String] = {}


## Returns a path that the core can open, or a CID as it is.
static func source(given: String) -> String:
	if not given.begins_with("res://") or OS.has_feature("editor"):
		return Settings.openable(given)
	# Only Godot can read an export's pack.
	if not _copied.has(given):
		var copy := COPIES.path_join("%s-%s" % [given.md5_text(), given.get_file()])
		DirAccess.make_dir_recursive_absolute(COPIES)
		var found := FileAccess.file_exists(given) and DirAccess.copy_absolute(given, copy) == OK
		_copied[given] = Settings.openable(copy) if found else given
	return _copied[given]


## Returns [param options] with the project's trusted signers and IPFS settings.
static func policy(options := {}) -> Dictionary:
	var listed := RegEx.create_from_string("\\w+").search_all(
		str(Settings.value("souls/trusted_signers"))
	)
	var signers := listed.map(func(found: RegExMatch) -> String: return found.get_string())
	return {"trusted_signers": signers}.merged(with_ipfs(options), true)


## Returns [param options] with the project's IPFS settings.
static func with_ipfs(options: Dictionary) -> Dictionary:
	var given: Dictionary = Wire.copy(options)
	given.ipfs = {
		"api": str(Settings.value("souls/ipfs_api")).strip_edges(),
		"gateway": str(Settings.value("souls/ipfs_gateway")).strip_edges(),
		"token": options.get("ipfs_token", ""),
	}
	given.erase("ipfs_token")
	return given
