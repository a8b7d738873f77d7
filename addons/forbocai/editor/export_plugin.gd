@tool
extends EditorExportPlugin
## Ships the runtime and the models beside the game, and leaves the editor's files out.

const Core := preload("core.gd")
const Finder := preload("finder.gd")
const Folders := preload("folders.gd")
const Runtime := preload("../link/runtime.gd")
const Runtimes := preload("runtimes.gd")
const Settings := preload("../link/settings.gd")
const DOWNLOAD := "forboc/download_model_on_first_run"
const NO_RUNTIME := (
	"ForbocAI does not run on this platform. The game will, with each agent giving its fallback"
	+ " lines and taking no actions."
)
## The parts of the runtime that each setting calls for, if it is set.
const PARTS: Dictionary[String, Array] = {
	"souls/ipfs_api": ["network"],
	"souls/ipfs_gateway": ["network"],
	"cloud/api_url": ["network", "cloud"],
	"economy/rpc_url": ["network", "cloud", "economy"],
}
const PUBLISH_KEY := (
	"The project settings hold a publish key, which players could read. Do not ship this export."
	+ " Put the play key in forboc/cloud/api_key, and export again."
)
const KEY_BYTES := 4096
const KEY_LEFT_OUT := "%s is a private key, and was left out. Keep it outside the project."

var _core: Core
var _left_out: PackedStringArray = []
var _added: PackedStringArray = []
## Where the runtime is being copied to, for Linux and Windows.
var _exported := ""


func _init(core: Core) -> void:
	_core = core


func _get_name() -> String:
	return "ForbocAI"


func _supports_platform(_platform: EditorExportPlatform) -> bool:
	return true


func _get_export_options(platform: EditorExportPlatform) -> Array[Dictionary]:
	if platform.get_os_name() not in ["Linux", "Windows", "macOS"]:
		return []
	return [{"option": {"name": DOWNLOAD, "type": TYPE_BOOL}, "default_value": false}]


func _export_begin(features: PackedStringArray, is_debug: bool, path: String, _flags: int) -> void:
	var addon := (get_script() as Script).resource_path.get_base_dir().get_base_dir()
	_left_out = [addon + "/editor/", addon + "/ghost/", addon + "/plugin.gd"]
	_added = []
	if not is_debug:
		_left_out.append(addon + "/debug/")
	if _holds_publish_key():
		_fail(PUBLISH_KEY)
		return
	var target := _target(features)
	var shipment := {"platform": target, "download": false, "models": {}}
	if target:
		shipment.download = get_option(DOWNLOAD)
		var parts := _parts(shipment.download)
		var problem := Runtimes.problem(target, parts)
		var call: Core.Call = null if problem else _gather_models(shipment.download)
		if problem or call.error:
			_fail(problem if problem else call.error_message)
			return
		shipment.models = call.result
		_ship(target, parts, path)
	else:
		_tell(EditorExportPlatform.EXPORT_MESSAGE_WARNING, NO_RUNTIME)
	add_file(Runtime.SHIPMENT, JSON.stringify(shipment).to_utf8_buffer(), false)


func _export_file(path: String, _type: String, _features: PackedStringArray) -> void:
	for start in _left_out:
		if path.begins_with(start):
			skip()
			return
	if _is_keypair(path):
		_tell(EditorExportPlatform.EXPORT_MESSAGE_WARNING, KEY_LEFT_OUT % path)
		skip()
		return
	for resource in Finder.resources_in(path):
		if resource is ForbocLore and resource.file.begins_with("res://"):
			_add_plain(resource.file)
		elif resource is ForbocPersona and resource.starting_soul.begins_with("res://"):
			_add_plain(resource.starting_soul)


func _export_end() -> void:
	Folders.remove(_staging())
	if _exported and DirAccess.dir_exists_absolute(_exported):
		var python := _exported.path_join(Runtime.program(_exported.get_file()))
		if FileAccess.file_exists(python) and not OS.has_feature("windows"):
			FileAccess.set_unix_permissions(python, Runtime.RUNNABLE)
		if ProjectSettings.localize_path(_exported).begins_with("res://"):
			Folders.make_ignored(_exported.get_base_dir())
	_exported = ""


## Godot leaves out files that are not resources. A missing one is reported by its agent.
func _add_plain(file: String) -> void:
	if file not in _added and FileAccess.file_exists(file):
		_added.append(file)
		add_file(file, FileAccess.get_file_as_bytes(file), false)


func _setting(key: String) -> String:
	return str(get_export_preset().get_project_setting(Settings.PREFIX + key)).strip_edges()


func _parts(download: bool) -> PackedStringArray:
	var wanted := {"core": true, "download": download, "network": download}
	for key in PARTS:
		for part: String in PARTS[key] if _setting(key) else []:
			wanted[part] = true
	return wanted.keys().filter(func(part: String) -> bool: return wanted[part])


## Every setting is exported, those for other features too.
func _holds_publish_key() -> bool:
	for setting in ProjectSettings.get_property_list():
		if setting.name.begins_with(Settings.PREFIX):
			if "fai_publish_" in str(ProjectSettings.get_setting(setting.name)):
				return true
	return false


## A list of 64 numbers may be a game's own data, so the core says whether they are a key.
func _is_keypair(path: String) -> bool:
	var file := FileAccess.open(path, FileAccess.READ)
	if file == null or file.get_length() > KEY_BYTES:
		return false
	if file.get_buffer(KEY_BYTES).count(",".unicode_at(0)) != 63:
		return false
	return _core.ask_and_wait("is_key", {"path": Settings.openable(path)}).result == true


func _target(features: PackedStringArray) -> String:
	for target in Runtime.PLATFORMS:
		var suits: bool = target.get_slice("-", 1) in features or "universal" in features
		if target.get_slice("-", 0) in features and suits:
			return target
	return ""


func _staging() -> String:
	var data := EditorInterface.get_editor_paths().get_project_settings_dir()
	return ProjectSettings.globalize_path(data).path_join("forboc_export/models")


func _gather_models(download: bool) -> Core.Call:
	Folders.remove(_staging())
	var params := {"folder": _staging(), "download": download}
	var chosen := {}
	for key: String in ["model", "larger_model", "embedding_model"]:
		var value: String = get_export_preset().get_project_setting(Settings.PREFIX + key)
		# A file under user:// is the player's own.
		var path := "" if value.begins_with("user://") else Settings.openable(value)
		params[key.to_camel_case()] = path
		chosen[path] = value
	var call := _core.ask_and_wait("cargo", params)
	for path: String in [] if call.error else call.result.keys():
		var file: String = call.result[path]
		call.result.erase(path)
		call.result[chosen.get(path, path)] = file
	return call


func _ship(target: String, parts: PackedStringArray, path: String) -> void:
	var inside := Runtime.SHIPPED.path_join(target)
	if target.begins_with("macos"):
		inside = "Contents/Resources/" + inside
	elif path.get_extension() not in ["pck", "zip"]:
		var project := ProjectSettings.globalize_path("res://")
		var beside := ProjectSettings.globalize_path(path).get_base_dir()
		_exported = (
			(project.path_join(beside) if beside.is_relative_path() else beside) + "/" + inside
		)
		# An earlier export's model, or its version of a package, must not ship with this one.
		if FileAccess.file_exists(_exported.path_join(Runtime.MANIFEST)):
			Folders.remove(_exported)
	for part in parts:
		_add_folder(Runtime.folder(target).path_join(part), inside, target)
	if DirAccess.dir_exists_absolute(_staging()):
		_add_folder(_staging(), inside, target)


## Godot would sign each single file of a Windows export, and takes each folder of a macOS export
## for a framework.
func _add_folder(folder: String, parent: String, target: String) -> void:
	if not target.begins_with("macos"):
		add_shared_object(folder, [], parent)
		return
	var inside := parent.path_join(folder.get_file())
	for file in DirAccess.get_files_at(folder):
		add_shared_object(folder.path_join(file), [], inside)
	for child in DirAccess.get_directories_at(folder):
		_add_folder(folder.path_join(child), inside, target)


func _fail(message: String) -> void:
	_tell(EditorExportPlatform.EXPORT_MESSAGE_ERROR, message)
	# A message alone leaves the command line's status at 0. A file that cannot be copied does not.
	add_shared_object(_staging().path_join("ForbocAI is incomplete"), [], "")


func _tell(type: EditorExportPlatform.ExportMessageType, message: String) -> void:
	get_export_platform().add_message(type, "ForbocAI", message)
