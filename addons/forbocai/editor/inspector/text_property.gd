@tool
extends EditorProperty
## A text, or a list with one entry to a line, with the core's findings on it below.

## [param parts] is the text before, in and after the lines to redraft.
signal draft_wanted(parts: PackedStringArray)

const FindingsView := preload("findings_view.gd")
const Kit := preload("../widgets/kit.gd")
const Reviewer := preload("reviewer.gd")
const CODE: PackedStringArray = ["when", "hidden_when", "require", "amount", "target", "effects"]

var _reviewer: Reviewer
var _edit := TextEdit.new()
var _draft: Button
var _findings := FindingsView.new()


func _init(reviewer: Reviewer, property: String, hint: String) -> void:
	_reviewer = reviewer
	_edit.placeholder_text = hint
	_edit.tooltip_text = hint
	_edit.wrap_mode = TextEdit.LINE_WRAPPING_BOUNDARY
	_edit.scroll_fit_content_height = true
	_edit.tab_input_mode = false
	_edit.auto_translate_mode = Node.AUTO_TRANSLATE_MODE_DISABLED
	if property in CODE:
		var font := EditorInterface.get_editor_theme().get_font("source", "EditorFonts")
		_edit.add_theme_font_override("font", font)
	_edit.text_changed.connect(_on_text_changed)
	_findings.fix_chosen.connect(_fix)
	var box := Kit.column([_edit, _findings])
	add_child(box)
	set_bottom_editor(box)
	add_focusable(_edit)
	reviewer.updated.connect(_show_findings)


## Adds a Draft button. With [param by_lines], it drafts only the selected lines, if there are any.
func offer_drafts(by_lines: bool) -> void:
	var tip := "Have a larger model suggest wordings. Nothing changes until you keep one."
	if by_lines:
		tip = "Have a larger model turn your notes, or the selected lines, into plain facts."
	_edit.deselect_on_focus_loss_enabled = not by_lines
	_draft = Kit.button("Draft...", "Edit", _want_draft.bind(by_lines), tip)
	_draft.size_flags_horizontal = Control.SIZE_SHRINK_END
	_edit.add_sibling(_draft)


func _update_property() -> void:
	var value: Variant = _value()
	if _typed() != value:
		_edit.text = value if value is String else "\n".join(value)
		# Or undoing in the field would go back past this text, to an empty one.
		_edit.clear_undo_history()
	_mark_entries()
	_show_findings()


func _set_read_only(locked: bool) -> void:
	_edit.editable = not locked
	if _draft:
		_draft.disabled = locked


func _want_draft(by_lines: bool) -> void:
	var lines := _edit.text.split("\n")
	var first := 0
	var end := lines.size()
	if by_lines and _edit.has_selection(0):
		first = _edit.get_selection_from_line()
		end = _edit.get_selection_to_line() + mini(_edit.get_selection_to_column(), 1)
	var before := "\n".join(lines.slice(0, first)) + ("\n" if first else "")
	var after := ("\n" if end < lines.size() else "") + "\n".join(lines.slice(end))
	draft_wanted.emit(PackedStringArray([before, "\n".join(lines.slice(first, end)), after]))


func _value() -> Variant:
	return get_edited_object().get(get_edited_property())


func _typed() -> Variant:
	if _value() is String:
		return _edit.text
	var entries := PackedStringArray()
	for line in _edit.text.split("\n"):
		if line.strip_edges():
			entries.append(line.strip_edges())
	return entries


## A bullet tells the start of an entry from the rest of a long one.
func _mark_entries() -> void:
	if _value() is String:
		return
	if _edit.get_gutter_count() == 0:
		_edit.add_gutter()
		_edit.set_gutter_width(0, int(Kit.scaled(10)))
	for line in _edit.get_line_count():
		_edit.set_line_gutter_text(line, 0, "•" if _edit.get_line(line) else "")
		_edit.set_line_gutter_item_color(line, 0, Kit.color("accent"))


func _on_text_changed() -> void:
	_mark_entries()
	if _typed() != _value():
		emit_changed(get_edited_property(), _typed(), "", true)


func _show_findings() -> void:
	_findings.show_findings(_reviewer.findings(get_edited_object(), get_edited_property()))


func _fix(finding: Dictionary) -> void:
	var value: Variant = _value()
	if value is String and value == finding.source:
		emit_changed(get_edited_property(), finding.fixed)
	elif value is PackedStringArray and finding.source in value:
		var entries: PackedStringArray = value.duplicate()
		entries[entries.find(finding.source)] = finding.fixed
		emit_changed(get_edited_property(), entries)
