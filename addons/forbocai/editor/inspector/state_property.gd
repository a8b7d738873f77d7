@tool
extends EditorProperty
## An agent's initial state: the standard keys, each in a control of its own, and custom ones.

const FindingsView := preload("findings_view.gd")
const Kit := preload("../widgets/kit.gd")
const Reviewer := preload("reviewer.gd")
const ValuesEditor := preload("../widgets/values_editor.gd")
const MOODS: PackedStringArray = ["hostile", "suspicious", "neutral", "friendly", "loyal"]
## A key at its default is left out of the scene file.
const DEFAULTS := {
	"mood": "neutral",
	"fear": 0,
	"confidence": 50,
	"inventory": [],
	"skills": {},
	"relationships": {},
}

var _reviewer: Reviewer
var _mood := OptionButton.new()
var _sliders := {"fear": EditorSpinSlider.new(), "confidence": EditorSpinSlider.new()}
var _inventory := Kit.field("rope, key")
var _groups := {
	"skills": ValuesEditor.new("New skill", "Level"),
	"relationships": ValuesEditor.new("Toward", "±100"),
}
var _custom := ValuesEditor.new("Key, as hp")
var _findings := FindingsView.new()


func _init(reviewer: Reviewer) -> void:
	_reviewer = reviewer
	for mood in MOODS:
		_mood.add_item(mood.capitalize())
	_mood.item_selected.connect(func(index: int) -> void: _put(MOODS[index], "mood"))
	_inventory.text_changed.connect(func(_text: String) -> void: _put(_items(), "inventory", true))
	var box := Kit.column([_labelled("Mood", _mood)])
	for key: String in _sliders:
		_sliders[key].value_changed.connect(
			func(value: float) -> void: _put(roundi(value), key, true)
		)
		box.add_child(_labelled(key.capitalize(), _sliders[key]))
	box.add_child(_labelled("Inventory", _inventory))
	for key: String in _groups:
		_groups[key].edited.connect(_put.bind(key))
		Kit.add(box, [Kit.label(key.capitalize()), _groups[key]])
	_custom.edited.connect(_put_custom)
	Kit.add(box, [Kit.label("Your Own Keys"), _custom])
	var fold: FoldableContainer = Kit.add(FoldableContainer.new(), [box])
	fold.title = "Mood, items and more"
	Kit.indent(fold)
	fold.folded = true
	var whole := Kit.column([fold, _findings])
	add_child(whole)
	draw_background = false
	set_bottom_editor(whole)
	reviewer.updated.connect(_show_findings)


func _update_property() -> void:
	var custom := _state()
	var shown := DEFAULTS.duplicate()
	for key: String in DEFAULTS:
		var value: Variant = custom.get(key)
		value = (
			Array(value)
			if value is PackedStringArray
			else roundi(value) if value is float else value
		)
		# A value of the wrong type stays among the custom keys, where it can be mended.
		if typeof(value) == typeof(DEFAULTS[key]):
			shown[key] = value
			custom.erase(key)
	_mood.selected = MOODS.find(shown.mood)
	for key: String in _sliders:
		_sliders[key].set_value_no_signal(shown[key])
	if _items() != shown.inventory:
		_inventory.text = ", ".join(shown.inventory)
	for key: String in _groups:
		_groups[key].show_values(shown[key])
	_custom.show_values(custom)
	_custom.set_meta("keys", custom.keys())
	_show_findings()


func _labelled(title: String, control: Control) -> Control:
	control.accessibility_name = title
	return Kit.row([Kit.wide(Kit.label(title)), Kit.wide(control)])


func _state() -> Dictionary:
	return get_edited_object().get(get_edited_property()).duplicate(true)


func _items() -> Array:
	var items := Array(_inventory.text.replace(";", ",").split(","))
	items = items.map(func(item: String) -> String: return item.strip_edges())
	return items.filter(func(item: String) -> bool: return item != "")


func _put(value: Variant, key: String, changing := false) -> void:
	var state := _state()
	state[key] = value
	if value == DEFAULTS[key]:
		state.erase(key)
	emit_changed(get_edited_property(), state, "", changing)


func _put_custom(values: Dictionary) -> void:
	var state := _state()
	for key: Variant in _custom.get_meta("keys"):
		state.erase(key)
	emit_changed(get_edited_property(), state.merged(values, true))


func _show_findings() -> void:
	_findings.show_findings(_reviewer.findings("state"))
