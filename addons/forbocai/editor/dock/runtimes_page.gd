@tool
extends VBoxContainer
## Shows which platforms have a runtime, and installs one from a release zip.

const Core := preload("../core.gd")
const Kit := preload("../widgets/kit.gd")
const Prose := preload("../widgets/prose.gd")
const Runtime := preload("../../link/runtime.gd")
const Runtimes := preload("../runtimes.gd")
const NO_HASH := (
	"The zip's SHA-256 is needed to check it. Paste it from the release's page, or keep the"
	+ " .sha256 file beside the zip."
)
const NEXT := "Models are in the Models tab."
const HASH_BYTES := 4096

var _core: Core
var _list := Prose.new()
var _source := Kit.field("The URL or path of a release zip")
var _hash := Kit.field("Its SHA-256, if no .sha256 file is beside it")
var _install := Kit.button("Install", "AssetLib", _begin)
var _cancel := Kit.button("Cancel", "Stop", _finish.bind("Cancelled."))
var _status := Prose.new()
var _request := HTTPRequest.new()
var _sha256 := ""
var _worker := Thread.new()


func _init(core: Core) -> void:
	_core = core
	var pick := Kit.pick_file.bind(self, "Choose a Release Zip", "*.zip", _on_picked, "", true)
	var python := Kit.pick_file.bind(self, "Choose the Core's Python", "", _set_python, "", true)
	var tip := "Run the core on a Python that has the forbocai package, in the editor only."
	var form := [
		_list,
		Kit.row([_source, Kit.button("", "Load", pick, "Choose a release zip")]),
		_hash,
		Kit.flow([_install, _cancel, Kit.button("Choose Python...", "Tools", python, tip)]),
		_status,
	]
	Kit.add(self, [Kit.scrolling(Kit.column(form)), _request])
	_cancel.hide()
	_request.use_threads = true
	_request.request_completed.connect(_on_fetched)
	_source.text_submitted.connect(_begin.unbind(1))
	visibility_changed.connect(_refresh)


func _exit_tree() -> void:
	if _worker.is_started():
		_worker.wait_to_finish()


func _process(_delta: float) -> void:
	if _worker.is_started() and not _worker.is_alive():
		_core.failure = ""
		_finish(_worker.wait_to_finish())
		_core.restart()
	elif _cancel.visible and _request.download_file:
		_status.say("Downloading: %d MB" % (_request.get_downloaded_bytes() / 1e6))


func _refresh() -> void:
	if is_visible_in_tree():
		_list.write(_write_list)


func _write_list() -> void:
	_list.put("The editor needs this machine's runtime, and an export needs its platform's.", "dim")
	if _core.failure and FileAccess.file_exists(Runtime.python()):
		_list.put("\n" + _core.failure, "warning")
	for target in Runtime.PLATFORMS:
		var manifest := Runtime.read_json(Runtime.folder(target).path_join(Runtime.MANIFEST))
		var own := " (this machine)" if target == Runtime.platform() else ""
		_list.put("\n%s%s  " % [target, own], "font", "bold")
		if manifest.is_empty():
			_list.put("Not installed. It is in %s." % Runtimes.zip_name(target), "dim")
		elif Runtimes.mismatch(manifest):
			_list.put(Runtimes.mismatch(manifest), "warning")
		else:
			_list.put("Release %s is installed." % manifest.version, "success")


func _set_python(path: String) -> void:
	var setting := Core.Settings.PREFIX + "runtime/python"
	ProjectSettings.set_setting(setting, ProjectSettings.localize_path(path))
	ProjectSettings.save()
	# Also if it is the same one, which may have been mended.
	_core.restart()
	_status.say("The core now runs on %s." % path)


func _on_picked(path: String) -> void:
	_source.text = path
	_begin()


func _begin() -> void:
	if _install.disabled:
		return
	_install.disabled = true
	_source.text = _source.text.strip_edges().trim_prefix('"').trim_suffix('"')
	_sha256 = Runtimes.hash_in(_hash.text)
	if _source.text.is_empty():
		_finish("Choose a release zip, or paste its URL.")
	elif _hash.text.strip_edges() and _sha256.is_empty():
		_finish("That is not a SHA-256, which has 64 letters and digits.")
	elif _source.text.to_lower().begins_with("http"):
		_fetch()
	elif not FileAccess.file_exists(_source.text):
		_finish("There is no file at %s." % _source.text)
	else:
		if _sha256.is_empty() and FileAccess.file_exists(_source.text + ".sha256"):
			_sha256 = Runtimes.hash_in(FileAccess.get_file_as_string(_source.text + ".sha256"))
		_unpack(_source.text)


## Fetches the hash if there is none yet, and otherwise the zip.
func _fetch() -> void:
	_cancel.show()
	_status.say("Connecting...")
	_request.download_file = _download() if _sha256 else ""
	_request.body_size_limit = Runtimes.MOST_BYTES if _sha256 else HASH_BYTES
	if _request.request(_source.text + ("" if _sha256 else ".sha256")) != OK:
		_finish("That is not a URL that can be fetched.")


func _on_fetched(result: int, status: int, _headers: Array, body: PackedByteArray) -> void:
	var arrived := result == HTTPRequest.RESULT_SUCCESS and status == HTTPClient.RESPONSE_OK
	if _sha256.is_empty() and status != 0:
		_sha256 = Runtimes.hash_in(body.get_string_from_ascii()) if arrived else ""
		if _sha256:
			_fetch()
		else:
			_finish(NO_HASH)
	elif arrived:
		_unpack(_download())
	elif status in [0, HTTPClient.RESPONSE_OK]:
		_finish("The download failed. Check the URL and the connection, and try again.")
	else:
		_finish("The server answered HTTP %d. Check the URL." % status)


func _unpack(path: String) -> void:
	if _sha256.is_empty():
		_finish(NO_HASH)
		return
	_cancel.hide()
	_status.say("Checking and unpacking...")
	# Windows does not let a running program's folder be replaced.
	_core.stop()
	_worker.start(Runtimes.install.bind(path, _sha256))


func _download() -> String:
	var cache := EditorInterface.get_editor_paths().get_cache_dir()
	return cache.path_join("forbocai-%d.zip" % OS.get_process_id())


func _finish(failure: String) -> void:
	_request.cancel_request()
	DirAccess.remove_absolute(_download())
	_install.disabled = false
	_cancel.hide()
	var done := "Installed. " + ("Restart the editor." if Runtime.is_in_process() else NEXT)
	_status.say(failure if failure else done, "warning" if failure else "success")
	_refresh()
