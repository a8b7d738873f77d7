extends RefCounted
## Where the core's Python and the models are: in the addon, or beside an exported game.

const Settings := preload("settings.gd")
const PLATFORMS: PackedStringArray = ["linux-x86_64", "windows-x86_64", "macos-arm64"]
## The folder that an export adds.
const SHIPPED := "forboc"
## An export writes this file. It has the [code]platform[/code], whether the game may
## [code]download[/code], and the file that stands for each name in [code]models[/code].
const SHIPMENT := "res://forboc_shipment.json"
const MANIFEST := "core/manifest.json"
## The owner may write, and all may read and run.
const RUNNABLE := 0x1ED


static func platform() -> String:
	return "%s-%s" % [OS.get_name().to_lower(), Engine.get_architecture_name()]


## Returns what the export wrote, or nothing if the game runs from its project.
static func shipment() -> Dictionary:
	return read_json(SHIPMENT)


static func read_json(path: String) -> Dictionary:
	var json := JSON.new()
	var whole := (
		FileAccess.file_exists(path) and not json.parse(FileAccess.get_file_as_string(path))
	)
	return json.data if whole and json.data is Dictionary else {}


## Returns the folder that holds a runtime for each platform.
static func home() -> String:
	if shipment().is_empty():
		var addon := (Settings as Script).resource_path.get_base_dir().get_base_dir()
		return ProjectSettings.globalize_path(addon).path_join("runtime")
	var beside := OS.get_executable_path().get_base_dir()
	if OS.has_feature("macos"):
		beside = beside.get_base_dir().path_join("Resources")
	return beside.path_join(SHIPPED)


static func folder(target := platform()) -> String:
	return home().path_join(target)


static func program(target := platform()) -> String:
	return "core/python.exe" if target.begins_with("windows") else "core/bin/python"


static func is_in_process() -> bool:
	return Settings.value("runtime/host") == "in_process"


## Returns the Python that runs the core.
static func python() -> String:
	var bundled := folder().path_join(program())
	if is_in_process():
		return bundled
	if OS.has_environment("FORBOCAI_PYTHON"):
		return OS.get_environment("FORBOCAI_PYTHON")
	if shipment():
		return bundled
	if Settings.path("runtime/python"):
		return Settings.path("runtime/python")
	# In ForbocAI's own repository, the source is newer than any runtime built from it.
	if FileAccess.file_exists("res://forbocai_py/__init__.py"):
		var inside := "Scripts/python.exe" if OS.has_feature("windows") else "bin/python"
		return ProjectSettings.globalize_path("res://.venv/" + inside)
	var noted := home().path_join("python.txt")
	if FileAccess.file_exists(noted) and not FileAccess.file_exists(bundled):
		return FileAccess.get_file_as_string(noted)
	return bundled


## Returns a model's setting as the core takes it.
static func model(key: String) -> String:
	var file: String = shipment().get("models", {}).get(Settings.value(key), "")
	return folder().path_join("models").path_join(file) if file else Settings.path(key)


## Returns what the core is to do about a model that is not downloaded.
static func fetching() -> String:
	if shipment().is_empty():
		return "wait"
	return "meanwhile" if shipment().download else "never"


## Returns the code and message of what keeps [method python] from starting, or nothing.
static func prepare() -> PackedStringArray:
	var path := python()
	if shipment().get("platform", platform()) != platform():
		var cause := "ForbocAI does not run on this platform, so agents give their fallback lines."
		return ["unsupported_platform", cause]
	if not FileAccess.file_exists(path):
		return ["runtime_missing", "There is no Python at %s. %s" % [path, _remedy()]]
	# Exports, zip files and game stores all lose this permission.
	if not (OS.has_feature("windows") or is_in_process() or _is_runnable(path)):
		FileAccess.set_unix_permissions(path, RUNNABLE)
		if not _is_runnable(path):
			var cause := "%s is not executable, and that cannot be changed. Run chmod +x on it."
			return ["runtime_missing", cause % path]
	return []


## Returns a message that names a file which the runtime in use lacks, or "".
static func damage() -> String:
	var lost := missing_file(folder(), ["core"]) if python().begins_with(folder()) else ""
	return "The runtime lacks %s. %s" % [lost, _remedy()] if lost else ""


## Returns the first file of these [param parts] that is gone from a runtime, or "".
static func missing_file(runtime: String, parts: PackedStringArray) -> String:
	for file: String in read_json(runtime.path_join(MANIFEST)).get("files", {}):
		if file.get_slice("/", 0) in parts and not FileAccess.file_exists(runtime.path_join(file)):
			return runtime.path_join(file)
	return ""


static func _is_runnable(path: String) -> bool:
	return FileAccess.get_unix_permissions(path) & FileAccess.UNIX_EXECUTE_OWNER != 0


static func _remedy() -> String:
	if shipment():
		return "Verify the game's files, or install it again."
	return "Install a runtime in the Runtimes tab of the ForbocAI dock."
