extends "case.gd"
## Prints every stored property of a scene that an earlier release's editor saved.

var _town: Node


func show_scene():
	_town = load("res://town.tscn").instantiate()
	var found := {}
	for node in _town.find_children("*"):
		if node.get_script():
			found[_town.get_path_to(node)] = _properties(node)
	print("SCENE ", JSON.stringify(found, "", false, true))
	add_child(_town)
	await Forboc.until_loaded()
	equal(failures, [] as Array[String])


func _properties(object: Object) -> Dictionary:
	var found := {"class": object.get_script().get_global_name()}
	var stored := PROPERTY_USAGE_SCRIPT_VARIABLE | PROPERTY_USAGE_STORAGE
	for property in object.get_property_list():
		if property.usage & stored == stored:
			found[property.name] = _value(object.get(property.name))
	return found


func _value(value: Variant) -> Variant:
	if value is Array:
		return value.map(_value)
	if value is Node:
		return str(_town.get_path_to(value))
	if value is Resource:
		return _properties(value)
	return str(value) if value is float and not is_finite(value) else value
