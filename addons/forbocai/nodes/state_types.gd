extends RefCounted
## Turns a state into the plain data that conditions read, and back into what the game gave.
##
## The types go into a dictionary of their own, by each entry's place, such as "/posts/0". An effect
## may have changed the entry since, so a type is put back only where it still fits.

const Wire := preload("../link/wire.gd")
## forbocai_py/protocol/limits.py has the same number. It stands for INF, which JSON lacks.
const ENDLESS := 1e300
## In place of a type, for the null that stands for NAN.
const NOT_A_NUMBER := -1
## After a place, for the entry's key if that is not text, and for the type of an array's items.
const KEY := "/#"
const ITEMS := "/[]"
const FIELDS: Dictionary[int, Array] = {
	TYPE_VECTOR2: ["x", "y"],
	TYPE_VECTOR2I: ["x", "y"],
	TYPE_VECTOR3: ["x", "y", "z"],
	TYPE_VECTOR3I: ["x", "y", "z"],
	TYPE_VECTOR4: ["x", "y", "z", "w"],
	TYPE_VECTOR4I: ["x", "y", "z", "w"],
	TYPE_QUATERNION: ["x", "y", "z", "w"],
	TYPE_COLOR: ["r", "g", "b", "a"],
}
const BOXES: Array[int] = [TYPE_RECT2, TYPE_RECT2I, TYPE_AABB]
## These become lists of numbers.
const MATRICES: Array[int] = [
	TYPE_TRANSFORM2D, TYPE_PLANE, TYPE_BASIS, TYPE_TRANSFORM3D, TYPE_PROJECTION
]


static func name_of(key: Variant) -> String:
	return Wire._plain(str(key), 0)


## Returns the place of [param key] in the dictionary at [param place], and notes its type.
static func enter(place: String, key: Variant, types: Dictionary) -> String:
	var inner := place + "/" + name_of(key).uri_encode()
	if typeof(key) <= TYPE_COLOR and key is not String:
		types[inner + KEY] = JSON.from_native(key)
	return inner


## Whether [param place] is one of the keys of [param places], or lies below one.
static func is_within(place: String, places: Dictionary) -> bool:
	while place and not places.has(place):
		place = place.left(place.rfind("/"))
	return not place.is_empty()


## Returns [param value] as plain data, and notes in [param types] what that loses.
static func plain(value: Variant, place: String, types: Dictionary) -> Variant:
	var type := typeof(value)
	var made: Variant
	if type == TYPE_DICTIONARY:
		made = {}
		for key: Variant in value:
			made[name_of(key)] = plain(value[key], enter(place, key, types), types)
	elif type >= TYPE_ARRAY:
		made = []
		for item: Variant in value:
			made.append(plain(item, "%s/%d" % [place, made.size()], types))
		if type == TYPE_ARRAY and value.is_typed():
			types[place + ITEMS] = value.get_typed_builtin()
	elif type == TYPE_FLOAT:
		made = null if is_nan(value) else clampf(value, -ENDLESS, ENDLESS)
		type = NOT_A_NUMBER if made == null else type
	elif type in FIELDS:
		made = {}
		for field: String in FIELDS[type]:
			made[field] = plain(value[field], "", {})
	elif type in BOXES:
		made = {"min": plain(value.position, "", {}), "max": plain(value.end, "", {})}
	elif type in MATRICES:
		made = plain(JSON.from_native(value).args, "", {})
	else:
		made = Wire._plain(value, 0)
	if type == NOT_A_NUMBER or (type > TYPE_STRING and type not in [TYPE_DICTIONARY, TYPE_ARRAY]):
		types[place] = type
	return made


## Does the reverse of [method plain].
static func typed(value: Variant, place: String, types: Dictionary) -> Variant:
	var type: int = types[place] if types.get(place) is int else TYPE_NIL
	var made: Variant = _built(value, type)
	if made != null:
		return made
	if value is Dictionary:
		made = {}
		for name: String in value:
			var inner := place + "/" + name.uri_encode()
			var key: Variant = JSON.to_native(types[inner + KEY]) if inner + KEY in types else name
			made[key] = typed(value[name], inner, types)
		return made
	if value is not Array:
		return _number(value) if value is float else value
	made = []
	for item: Variant in value:
		made.append(typed(item, "%s/%d" % [place, made.size()], types))
	if type > TYPE_ARRAY and type < TYPE_MAX:
		var packed: Variant = type_convert(made, type)
		return packed if Array(packed) == made else made
	var items: Variant = types.get(place + ITEMS)
	if items is int and items != TYPE_OBJECT:
		if made.all(func(item: Variant) -> bool: return typeof(item) == items):
			return Array(made, items, &"", null)
	return made


## Returns [param value] as a [param type] that is no collection, or null if it does not fit one.
static func _built(value: Variant, type: int) -> Variant:
	var made: Variant = null
	if type == NOT_A_NUMBER and value == null:
		made = NAN
	elif type in [TYPE_STRING_NAME, TYPE_NODE_PATH] and value is String:
		made = type_convert(value, type)
	elif type in FIELDS and _has_only(value, FIELDS[type]) and value.values().all(_is_number):
		made = type_convert(null, type)
		for field: String in value:
			made[field] = _number(value[field])
	elif type in BOXES and _has_only(value, ["min", "max"]):
		var box: Variant = type_convert(null, type)
		var corners := [value["min"], value["max"]].map(_built.bind(typeof(box.position)))
		if null not in corners:
			box.position = corners[0]
			box.end = corners[1]
			made = box
	elif type in MATRICES and value is Array and value.all(_is_number):
		var fields: Dictionary = JSON.from_native(type_convert(null, type))
		if fields.args.size() == value.size():
			made = JSON.to_native({"type": fields.type, "args": value.map(_number)})
	return made


static func _has_only(value: Variant, keys: Array) -> bool:
	return value is Dictionary and value.size() == keys.size() and value.has_all(keys)


static func _is_number(value: Variant) -> bool:
	return value == null or value is int or value is float


static func _number(value: Variant) -> Variant:
	if value == null:
		return NAN
	return value * INF if absf(value) > ENDLESS * 0.99 else value
