@tool
extends EditorProperty
## An ordered list of resources, each edited in place.

const Kit := preload("../widgets/kit.gd")
const ListRow := preload("list_row.gd")
const Reviewer := preload("reviewer.gd")

var _reviewer: Reviewer
var _kind: Script
var _rows := VBoxContainer.new()
var _just_added: Resource


func _init(reviewer: Reviewer, kind: Script) -> void:
	_reviewer = reviewer
	_kind = kind
	var noun := kind.get_global_name().trim_prefix("Forboc")
	var adder := Kit.button("Add", "Add", func() -> void: _add(_kind.new()), "Add " + noun)
	var pick := Kit.pick_file.bind(self, "Load " + noun, "*.tres,*.res;Resource", _load)
	var loader := Kit.button("", "Load", pick, "Load %s from a file" % noun)
	var buttons := Kit.row([Kit.wide(adder), loader])
	if kind in [ForbocFeeling, ForbocLaw]:
		var tip := "Add the usual %ss" % noun.to_lower()
		buttons.add_child(Kit.button("", "Duplicate", _add_preset, tip))
	Kit.add(self, [buttons, _rows])
	draw_background = false
	set_bottom_editor(_rows)
	add_focusable(adder)


## Rows are kept from one edit to the next, so that they stay unfolded.
func _update_property() -> void:
	var spare := _rows.get_children()
	var items := _items()
	for index in items.size():
		var place := spare.find_custom(
			func(row: ListRow) -> bool: return row.resource == items[index]
		)
		var row: ListRow = spare.pop_at(place) if place >= 0 else _new_row(items[index])
		_rows.move_child(row, index)
		row.refresh()
	for row in spare:
		_rows.remove_child(row)
		row.queue_free()


func _items() -> Array:
	var items: Array = get_edited_object().get(get_edited_property()).duplicate()
	while null in items:
		items.erase(null)
	return items


func _new_row(item: Resource) -> ListRow:
	var row := ListRow.new(_reviewer, item)
	row.moved.connect(_move.bind(row))
	row.duplicated.connect(func() -> void: _add(item.duplicate_deep(), row.get_index() + 1))
	row.made_unique.connect(_make_unique.bind(row))
	row.removed.connect(_remove.bind(row))
	_rows.add_child(row)
	if item == _just_added:
		row.expand()
	return row


func _add(item: Resource, index := -1) -> void:
	var items := _items()
	items.insert(items.size() if index < 0 else index, item)
	_just_added = item
	_store(items)


func _add_preset() -> void:
	var items := _items()
	var names := items.map(func(item: Resource) -> String: return item.name)
	for usual: Resource in _kind.call("preset"):
		if usual.name not in names:
			items.append(usual)
	_store(items)


func _load(path: String) -> void:
	var item := load(path)
	if is_instance_of(item, _kind):
		_add(item)
	else:
		var message := "%s is not a %s." % [path, _kind.get_global_name()]
		EditorInterface.get_editor_toaster().push_toast(message, EditorToaster.SEVERITY_WARNING)


func _move(step: int, row: ListRow) -> void:
	var items := _items()
	var item: Resource = items.pop_at(row.get_index())
	items.insert(clampi(row.get_index() + step, 0, items.size()), item)
	_store(items)


func _make_unique(row: ListRow) -> void:
	var items := _items()
	items[row.get_index()] = row.resource.duplicate_deep()
	_store(items)


func _remove(row: ListRow) -> void:
	var items := _items()
	items.remove_at(row.get_index())
	_store(items)


## Unlike emit_changed, this never merges quick edits into one step of undo.
func _store(items: Array) -> void:
	Kit.change("Edit " + label, get_edited_object(), {get_edited_property(): items})
	update_property()
