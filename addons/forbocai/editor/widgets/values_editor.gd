@tool
extends VBoxContainer
## Edits a dictionary as rows of a key and a value. Values are typed as in JSON, or as plain text.

signal edited(values: Dictionary)

const Kit := preload("kit.gd")
const Prose := preload("prose.gd")
const Wire := preload("../../link/wire.gd")
const GROUP := &"forboc_values_editors"

var values := {}
var _removable: bool
var _rows := VBoxContainer.new()
var _new_key: LineEdit
var _new_value: LineEdit
var _complaint := Prose.new()
## The control of each key's value.
var _fields := {}


func _init(key_hint := "New key", value_hint := "Value", removable := true) -> void:
	auto_translate_mode = Node.AUTO_TRANSLATE_MODE_DISABLED
	_removable = removable
	_new_key = Kit.field(key_hint)
	_new_value = Kit.field(value_hint)
	for field: LineEdit in [_new_key, _new_value]:
		field.text_submitted.connect(_add.unbind(1))
		field.focus_exited.connect(_add_if_left, CONNECT_DEFERRED)
	add_to_group(GROUP)
	var adder := Kit.row([_new_key, _new_value, Kit.button("", "Add", _add, "Add")])
	Kit.add(self, [_rows, adder, _complaint])
	_complaint.hide()


## Returns the value that [param text] stands for, or null for a broken list or dictionary.
static func parse(text: String) -> Variant:
	var plain := text.strip_edges()
	if plain.to_lower() in ["true", "false"]:
		return plain.to_lower() == "true"
	if plain.is_valid_float():
		return plain.to_int() if plain.is_valid_int() else plain.to_float()
	if plain.left(1) not in ["[", "{", '"']:
		return plain
	# Unlike JSON, str_to_var keeps integers. It is given only what JSON accepts.
	return str_to_var(plain) if JSON.new().parse(plain) == OK else null


static func spell(value: Variant) -> String:
	if value is String and is_same(parse(value), value):
		return value
	return JSON.stringify(Wire._plain(value, 0), "", false)


## Shows [param given]. A field that is being typed in is left alone.
func show_values(given: Dictionary) -> void:
	var reshaped := _shape(given) != _shape(values)
	values = given.duplicate(true)
	if reshaped:
		_fields.clear()
		Kit.clear(_rows)
		for key: Variant in values:
			_rows.add_child(_row(key))
	for key: Variant in _fields:
		var field: Control = _fields[key]
		if field is CheckBox:
			field.set_pressed_no_signal(values[key])
			field.text = str(values[key])
		elif not (field.has_focus() and field.has_meta("typed")):
			field.text = spell(values[key])


## Fills in a new key, and waits for its value.
func begin_adding(key: String) -> void:
	_new_key.text = key
	_new_value.edit()


## Takes in whatever has been typed and not yet entered.
func commit() -> void:
	for key: Variant in _fields.keys():
		_commit(key)
	if _new_key.text.strip_edges() and _new_value.text:
		_add()


func _add_if_left() -> void:
	if not (_new_key.has_focus() or _new_value.has_focus()):
		commit()


func _shape(of: Dictionary) -> Array:
	return of.keys().map(func(key: Variant) -> Array: return [key, of[key] is bool])


func _row(key: Variant) -> Control:
	var title: Label = Kit.wide(Kit.label(str(key)))
	title.text_overrun_behavior = TextServer.OVERRUN_TRIM_ELLIPSIS
	title.tooltip_text = title.text
	title.mouse_filter = Control.MOUSE_FILTER_PASS
	var field: Control = Kit.wide(CheckBox.new()) if values[key] is bool else Kit.field("")
	field.accessibility_name = title.text
	if field is CheckBox:
		field.toggled.connect(func(on: bool) -> void: _put(key, on))
	else:
		field.text_changed.connect(func(_text: String) -> void: field.set_meta("typed", true))
		field.text_submitted.connect(_commit.bind(key).unbind(1))
		field.focus_exited.connect(_commit.bind(key), CONNECT_DEFERRED)
	_fields[key] = field
	var remover := Kit.button("", "Remove", _remove.bind(key), "Remove")
	remover.visible = _removable
	return Kit.row([title, field, remover])


func _commit(key: Variant) -> void:
	var field: Control = _fields.get(key)
	if field and field.has_meta("typed") and _put(key, parse(field.text)):
		field.remove_meta("typed")


func _add() -> void:
	var key := _new_key.text.strip_edges()
	if key.is_empty() or _new_value.text.is_empty():
		(_new_value if key else _new_key).edit()
	elif _put(key, parse(_new_value.text)):
		_new_key.clear()
		_new_value.clear()


func _put(key: Variant, value: Variant) -> bool:
	var remedy := 'Write a list as ["rope", "key"], and a dictionary as {"price": 5}.'
	_complaint.say("That cannot be read. " + remedy if value == null else "", "error")
	if value != null:
		show_values(values.merged({key: value}, true))
		edited.emit(values.duplicate(true))
	return value != null


func _remove(key: Variant) -> void:
	var rest := values.duplicate(true)
	rest.erase(key)
	show_values(rest)
	edited.emit(rest)
