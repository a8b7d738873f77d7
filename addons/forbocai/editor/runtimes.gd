@tool
extends RefCounted
## Checks the addon's runtimes, and installs one from a release zip.

const Folders := preload("folders.gd")
const Runtime := preload("../link/runtime.gd")
const Wire := preload("../link/wire.gd")
const IN_ZIP := "addons/forbocai/runtime/"
## Several times a release's size and its number of files.
const MOST_BYTES := 500_000_000
const MOST_FILES := 20_000


## Returns what is wrong with the runtime for [param target], with the remedy, or "".
static func problem(target: String, parts: PackedStringArray) -> String:
	var manifest := Runtime.read_json(Runtime.folder(target).path_join(Runtime.MANIFEST))
	var lost := Runtime.missing_file(Runtime.folder(target), parts)
	var cause := "The runtime lacks %s." % lost if lost else mismatch(manifest)
	var kind := "-economy" if "economy" in parts else ""
	if manifest.is_empty():
		cause = "There is no runtime for %s." % target
	elif kind and not DirAccess.dir_exists_absolute(Runtime.folder(target).path_join("economy")):
		cause = "forboc/economy/rpc_url is set, and the runtime has no packages for Solana."
	var remedy := " In the Runtimes tab of the ForbocAI dock, install %s." % zip_name(target + kind)
	return cause + remedy if cause else ""


static func mismatch(manifest: Dictionary) -> String:
	if manifest.get("protocol", 0) == Wire.PROTOCOL:
		return ""
	var numbers := [manifest.get("version"), manifest.get("protocol", 0), Wire.PROTOCOL]
	return "The runtime of release %s speaks protocol %d, and this addon %d." % numbers


static func zip_name(target: String) -> String:
	var plugin := ConfigFile.new()
	plugin.load(Runtime.home().get_base_dir().path_join("plugin.cfg"))
	return "forbocai-%s-%s.zip" % [plugin.get_value("plugin", "version"), target]


## Returns the SHA-256 in [param text], in lower case, or "".
static func hash_in(text: String) -> String:
	var found := RegEx.create_from_string("(?i)\\b[0-9a-f]{64}\\b").search(text)
	return found.get_string().to_lower() if found else ""


## Installs the runtime in a zip, and returns what went wrong or "". It may run on a thread.
## The runtime that was there stays until the new one is whole.
static func install(path: String, sha256: String) -> String:
	if not FileAccess.file_exists(path):
		return "There is no file at %s." % path
	if FileAccess.get_size(path) > MOST_BYTES:
		return "That file is over 500 MB, so it is not a ForbocAI release."
	if FileAccess.get_sha256(path) != sha256:
		return "The zip does not match its SHA-256. Download it again, and check the hash."
	var zip := ZIPReader.new()
	var listed := zip.get_files() if zip.open(path) == OK else PackedStringArray()
	for target in Runtime.PLATFORMS:
		if IN_ZIP + target.path_join(Runtime.MANIFEST) in listed and listed.size() < MOST_FILES:
			var unpacked := Runtime.folder(target) + ".new"
			Folders.make_ignored(Runtime.home())
			Folders.remove(unpacked)
			var failure := _unpack(zip, target, unpacked)
			failure = failure if failure else _replace(Runtime.folder(target), unpacked)
			Folders.remove(unpacked)
			return failure
	return "That file holds no runtime. Choose one such as %s." % zip_name(Runtime.platform())


static func _unpack(zip: ZIPReader, target: String, folder: String) -> String:
	var start := IN_ZIP + target + "/"
	if not _store(folder.path_join(Runtime.MANIFEST), zip.read_file(start + Runtime.MANIFEST)):
		return "Cannot write to %s." % folder
	var manifest := Runtime.read_json(folder.path_join(Runtime.MANIFEST))
	if mismatch(manifest):
		return "%s Choose %s." % [mismatch(manifest), zip_name(target)]
	var files: Dictionary = manifest.get("files", {})
	for file: String in files:
		var path := folder.path_join(file).simplify_path()
		if not (path.begins_with(folder.simplify_path() + "/") and zip.file_exists(start + file)):
			return "The zip is damaged at %s." % file
		if not _store(path, zip.read_file(start + file)):
			return "Cannot write %s. Check that the disk has room." % path
		if FileAccess.get_sha256(path) != files[file]:
			return "The zip is damaged at %s." % file
	return ""


static func _store(path: String, bytes: PackedByteArray) -> bool:
	DirAccess.make_dir_recursive_absolute(path.get_base_dir())
	var file := FileAccess.open(path, FileAccess.WRITE)
	return file != null and file.store_buffer(bytes)


static func _replace(folder: String, unpacked: String) -> String:
	var old := folder + ".old"
	Folders.remove(old)
	if DirAccess.dir_exists_absolute(folder) and DirAccess.rename_absolute(folder, old) != OK:
		return "The present runtime is in use. Stop the game, restart the editor, and try again."
	if DirAccess.rename_absolute(unpacked, folder) != OK:
		DirAccess.rename_absolute(old, folder)
		return "Cannot move the new runtime to %s. Try again." % folder
	Folders.remove(old)
	return ""
