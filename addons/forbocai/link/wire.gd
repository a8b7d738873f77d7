extends RefCounted
## Turns messages into lines of JSON and back.

## forbocai_py/protocol/__init__.py has the same number.
const PROTOCOL := 7
const MESSAGE_BYTES := 16 * 1024 * 1024
## Past the core's own limit on nesting, so that the core is the one to refuse.
const MOST_DEPTH := 48


static func encode(message: Dictionary) -> PackedByteArray:
	return (JSON.stringify(_plain(message, 0), "", false, true) + "\n").to_utf8_buffer()


## JSON is a subset of what [method @GlobalScope.str_to_var] reads, and unlike [JSON] it keeps
## integers as integers. Only the core's own output is read this way.
static func decode(line: String) -> Dictionary:
	var message: Variant = str_to_var(line)
	return message if message is Dictionary else {}


static func _plain(value: Variant, depth: int) -> Variant:
	var plain: Variant = value
	if typeof(value) == TYPE_OBJECT:
		plain = str(value.get_instance_id()) if is_instance_valid(value) else null
	elif depth > MOST_DEPTH:
		plain = null
	elif value is String or value is StringName or value is NodePath:
		# Godot escapes a vertical tab in a way that JSON does not allow.
		plain = str(value).replace("\v", " ")
	elif value is Dictionary:
		plain = {}
		for key: Variant in value:
			plain[_plain(str(key), 0)] = _plain(value[key], depth + 1)
	elif typeof(value) >= TYPE_ARRAY:
		plain = []
		for item: Variant in value:
			plain.append(_plain(item, depth + 1))
	elif value is Vector2 or value is Vector2i:
		plain = {"x": value.x, "y": value.y}
	elif value is Vector3 or value is Vector3i:
		plain = {"x": value.x, "y": value.y, "z": value.z}
	elif value is Rect2 or value is Rect2i or value is AABB:
		plain = {"min": _plain(value.position, 0), "max": _plain(value.end, 0)}
	return plain
