extends "host.gd"
## Runs the core on threads of Godot's own process, through the extension in the runtime.

const CLASS := &"ForbocPython"

var _name := ""


## Loads the extension from the runtime's [param core] folder. Returns whether it is there.
## It is loaded by path, so a project that does not use it never opens it.
static func load_extension(core: String) -> bool:
	if not ClassDB.class_exists(CLASS):
		GDExtensionManager.load_extension(core.path_join("forboc.gdextension"))
	return ClassDB.class_exists(CLASS)


func _run(python: String, role: String) -> void:
	_complaint = _ask("open", python)
	if _complaint:
		return
	_name = str(get_instance_id())
	_ask("start", role)
	var reader := Thread.new()
	reader.start(_read)
	_write(_store)
	reader.wait_to_finish()
	_complaint = _ask("forget")


func _has_begun() -> bool:
	return not _name.is_empty()


func _end() -> void:
	_ask("kill")


func _store(line: PackedByteArray) -> bool:
	return _ask("send", line.get_string_from_utf8()).is_empty()


func _read() -> void:
	var line := _ask("receive")
	while line.begins_with("{"):
		_deliver(Wire.decode(line))
		line = _ask("receive")
	send({})


func _ask(verb: String, text := "") -> String:
	return ClassDB.class_call_static(CLASS, &"ask", verb, _name, text)
