@tool
extends EditorProperty
## An agent's sample context, with a button for each key that its conditions read and it lacks.

const Kit := preload("../widgets/kit.gd")
const Reviewer := preload("reviewer.gd")
const ValuesEditor := preload("../widgets/values_editor.gd")

var _reviewer: Reviewer
var _values := ValuesEditor.new()
var _offers := HFlowContainer.new()
var _offered := []


func _init(reviewer: Reviewer) -> void:
	_reviewer = reviewer
	_values.edited.connect(
		func(values: Dictionary) -> void: emit_changed(get_edited_property(), values)
	)
	var box := Kit.column([_values, _offers])
	add_child(box)
	draw_background = false
	set_bottom_editor(box)
	reviewer.updated.connect(_offer_keys)


func _update_property() -> void:
	_values.show_values(get_edited_object().get(get_edited_property()))
	_offer_keys()


func _offer_keys() -> void:
	if _offered != _reviewer.missing_keys():
		_offered = _reviewer.missing_keys()
		Kit.clear(_offers)
		for key: String in _offered:
			var tip := "A condition reads %s. Give it a sample value." % key
			_offers.add_child(Kit.button(key.left(24), "Add", _values.begin_adding.bind(key), tip))
