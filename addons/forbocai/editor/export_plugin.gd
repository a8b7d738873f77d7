@tool
extends EditorExportPlugin
## Leaves the editor's files out of every export, and the dock's feed out of release builds.

var _left_out: PackedStringArray = []


func _get_name() -> String:
	return "ForbocAI"


func _export_begin(
	_features: PackedStringArray, is_debug: bool, _path: String, _flags: int
) -> void:
	var addon := (get_script() as Script).resource_path.get_base_dir().get_base_dir()
	_left_out = [addon + "/editor/", addon + "/plugin.gd"]
	if not is_debug:
		_left_out.append(addon + "/debug/")


func _export_file(path: String, _type: String, _features: PackedStringArray) -> void:
	for start in _left_out:
		if path.begins_with(start):
			skip()
