@tool
extends EditorProperty
## An agent's persona, with its fields in view.

const Kit := preload("../widgets/kit.gd")
const ResourceForm := preload("resource_form.gd")

var _picker := EditorResourcePicker.new()
var _form := ResourceForm.new()
var _create := Kit.button("Write a Persona", "Add", func() -> void: _store(ForbocPersona.new()))


func _init() -> void:
	_picker.base_type = "ForbocPersona"
	_picker.toggle_mode = true
	_picker.set_toggle_pressed(true)
	_picker.resource_changed.connect(_store)
	_picker.resource_selected.connect(_toggle.unbind(2))
	var box := Kit.column([_create, _form])
	Kit.add(self, [_picker, box])
	draw_background = false
	set_bottom_editor(box)


func _update_property() -> void:
	var persona: ForbocPersona = get_edited_object().get(get_edited_property())
	_picker.edited_resource = persona
	_create.visible = persona == null
	_form.visible = persona != null
	_form.edit(persona)


func _store(persona: Resource) -> void:
	emit_changed(get_edited_property(), persona)


func _toggle() -> void:
	_form.visible = not _form.visible
	_picker.set_toggle_pressed(_form.visible)
