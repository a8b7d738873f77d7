@tool
extends RefCounted
## Finds ForbocAI's resources in a scene or resource file, without making its nodes.


## Returns those that are stored in the file at [param path], or that it refers to.
static func resources_in(path: String) -> Array[Resource]:
	var found: Array[Resource] = []
	if path.get_extension() in ["tscn", "scn", "tres", "res"] and _uses_addon(path):
		_walk(load(path), found, {})
	return found


static func _uses_addon(path: String) -> bool:
	for dependency in ResourceLoader.get_dependencies(path):
		if dependency.get_file().begins_with("forboc_"):
			return true
	return false


static func _walk(value: Variant, found: Array[Resource], seen: Dictionary) -> void:
	if value is Array or value is Dictionary:
		for item: Variant in value.values() if value is Dictionary else value:
			_walk(item, found, seen)
	if value is not Resource or seen.has(value):
		return
	seen[value] = true
	if value is PackedScene:
		var state: SceneState = value.get_state()
		for node in state.get_node_count():
			for property in state.get_node_property_count(node):
				_walk(state.get_node_property_value(node, property), found, seen)
	elif value.get_script():
		if value.has_method("_fields"):
			found.append(value)
		for property: Dictionary in value.get_property_list():
			if property.usage & PROPERTY_USAGE_SCRIPT_VARIABLE:
				_walk(value.get(property.name), found, seen)
