@tool
extends FoldableContainer
## One resource in a list, such as an action. It unfolds into its fields.

signal moved(step: int)
signal duplicated
signal made_unique
signal removed

const FindingsView := preload("findings_view.gd")
const Kit := preload("../widgets/kit.gd")
const ResourceForm := preload("resource_form.gd")
const Reviewer := preload("reviewer.gd")
## Their findings are shown at the top, as they have no panel of ours.
const PLAIN_FIELDS: PackedStringArray = ["", "type", "parameters", "action", "corrected_action"]
const MENU: PackedStringArray = [
	"Move Up", "Move Down", "Duplicate", "Save As...", "Make Unique", "Remove"
]

var resource: Resource
var _reviewer: Reviewer
var _status := TextureRect.new()
var _switch := CheckBox.new()
var _menu := Kit.menu("", "GuiTabMenuHl", MENU, _on_menu)
var _findings := FindingsView.new()
var _body := Kit.column([_findings])
var _form: ResourceForm


func _init(reviewer: Reviewer, shown: Resource) -> void:
	_reviewer = reviewer
	resource = shown
	folded = true
	Kit.indent(self)
	auto_translate_mode = Node.AUTO_TRANSLATE_MODE_DISABLED
	_status.stretch_mode = TextureRect.STRETCH_KEEP_CENTERED
	_switch.tooltip_text = "Enabled"
	_switch.flat = true
	_switch.visible = "enabled" in resource
	_switch.toggled.connect(
		func(on: bool) -> void: Kit.change("Switch " + title, resource, {"enabled": on})
	)
	_menu.tooltip_text = "Move, duplicate, save or remove"
	add_title_bar_control(Kit.row([_status, _switch, _menu]))
	add_child(_body)
	folding_changed.connect(_on_folding_changed)
	reviewer.updated.connect(refresh)


func _ready() -> void:
	refresh()


func refresh() -> void:
	var on: bool = resource.get("enabled") != false
	title = _title() + ("" if on else " (off)")
	_switch.set_pressed_no_signal(on)
	var findings := _reviewer.findings(resource).filter(
		func(finding: Dictionary) -> bool: return finding.severity != "note"
	)
	var wrong := findings.any(func(each: Dictionary) -> bool: return each.severity == "error")
	_status.texture = Kit.icon("StatusError" if wrong else "StatusWarning") if findings else null
	_status.tooltip_text = "\n".join(
		findings.map(func(each: Dictionary) -> String: return each.message)
	)
	tooltip_text = "" if resource.is_built_in() else resource.resource_path
	var homeless := func(each: Dictionary) -> bool: return each.field in PLAIN_FIELDS
	_findings.show_findings(findings.filter(homeless))


func _title() -> String:
	var names: Array[String] = []
	for key: String in ["name", "type", "file", "require", "when", "kind"]:
		var unused: bool = (
			(resource is ForbocParameter and key == "type")
			or (key == "require" and resource.get("kind") != "condition")
		)
		if resource.get(key) and not unused:
			names.append(resource.get(key).replace("\n", " "))
	return names[0] if names else "Unnamed"


func _on_folding_changed(is_folded: bool) -> void:
	if not is_folded and _form == null:
		_form = ResourceForm.new()
		_body.add_child(_form)
		_form.edit(resource)


func _on_menu(index: int) -> void:
	match index:
		0, 1:
			moved.emit(index * 2 - 1)
		2:
			duplicated.emit()
		3:
			var file := _title().to_snake_case().validate_filename() + ".tres"
			Kit.pick_file(self, "Save for Reuse", "*.tres;Resource", _save_as, file)
		4:
			made_unique.emit()
		5:
			removed.emit()


func _save_as(path: String) -> void:
	var error := ResourceSaver.save(resource, path)
	if error == OK:
		resource.take_over_path(path)
		EditorInterface.mark_scene_as_unsaved()
		refresh()
	else:
		var message := "Cannot save %s: %s." % [path, error_string(error)]
		EditorInterface.get_editor_toaster().push_toast(message, EditorToaster.SEVERITY_ERROR)
