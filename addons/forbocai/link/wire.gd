extends RefCounted
## Turns messages into lines of JSON and back.

## forbocai_py/protocol/__init__.py has the same number.
const PROTOCOL := 8
const MESSAGE_BYTES := 16 * 1024 * 1024
## Past the core's own limit on nesting, so that the core is the one to refuse.
const MOST_DEPTH := 48
## Past the core's own limit on values, likewise.
const MOST_VALUES := 60000
## Stands for NAN, which [JSON] would turn into null. No text that is sent holds it.
const NOT_A_NUMBER := "\v"


static func encode(message: Dictionary) -> PackedByteArray:
	var text := JSON.stringify(_plain(message, 0), "", false, true)
	return (text.replace(JSON.stringify(NOT_A_NUMBER), "NaN") + "\n").to_utf8_buffer()


## JSON is a subset of what [method @GlobalScope.str_to_var] reads, and unlike [JSON] it keeps
## integers as integers. Only the core's own output is read this way.
static func decode(line: String) -> Dictionary:
	var message: Variant = str_to_var(line)
	return message if message is Dictionary else {}


## Returns a deep copy of a game's data. Copying what holds itself would never end, so for that, or
## for far too much, it returns something small that the core refuses as too deep.
static func copy(value: Variant) -> Variant:
	if value is not Dictionary and value is not Array:
		return value
	if is_bounded(value):
		return value.duplicate(true)
	var refused := {}
	for _level in MOST_DEPTH:
		refused = {"endless": refused}
	return refused


## Whether a dictionary or an array has an end within the limits.
static func is_bounded(value: Variant) -> bool:
	var level := [value]
	var count := 0
	for _depth in MOST_DEPTH + 1:
		var below := []
		for group: Variant in level:
			count += group.size()
			if count > MOST_VALUES:
				return false
			for item: Variant in group.values() if group is Dictionary else group:
				if item is Dictionary or item is Array:
					below.append(item)
		if below.is_empty():
			return true
		level = below
	return false


static func _plain(value: Variant, depth: int) -> Variant:
	var plain: Variant = value
	if typeof(value) == TYPE_OBJECT:
		plain = str(value.get_instance_id()) if is_instance_valid(value) else null
	elif depth > MOST_DEPTH:
		plain = null
	elif value is String or value is StringName or value is NodePath:
		# Godot escapes a vertical tab in a way that JSON does not allow.
		plain = str(value).replace("\v", " ")
	elif value is float:
		plain = NOT_A_NUMBER if is_nan(value) else value
	elif value is Dictionary:
		plain = {}
		for key: Variant in value:
			plain[_plain(str(key), 0)] = _plain(value[key], depth + 1)
	elif typeof(value) >= TYPE_ARRAY:
		plain = []
		for item: Variant in value:
			plain.append(_plain(item, depth + 1))
	elif value is Vector2 or value is Vector2i:
		plain = {"x": _plain(value.x, 0), "y": _plain(value.y, 0)}
	elif value is Vector3 or value is Vector3i:
		plain = {"x": _plain(value.x, 0), "y": _plain(value.y, 0), "z": _plain(value.z, 0)}
	elif value is Rect2 or value is Rect2i or value is AABB:
		plain = {"min": _plain(value.position, 0), "max": _plain(value.end, 0)}
	return plain
