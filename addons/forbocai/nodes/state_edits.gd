extends RefCounted
## Works out the single entries that a set_state changes, so that it undoes no other change.
##
## An edit has a [code]path[/code], and a [code]value[/code] unless it removes the entry. Its
## [code]types[/code] replace those at its [code]place[/code].

const StateTypes := preload("state_types.gd")
const STANDARD_KEYS := ["inventory", "skills", "relationships", "mood", "fear", "confidence"]
const COPIES_KEPT := 16

## The latest copies that the game was given, each with the state that it was made from.
var _copies: Array[Array] = []


## Returns edits that put plain [param values] in place of whole keys, and leave their types.
static func replacing(values: Dictionary) -> Array[Dictionary]:
	var edits: Array[Dictionary] = []
	for key: String in values:
		edits.append({"path": [key], "value": values[key]})
	return edits


## Returns a copy of [param state] for the game, which may change it and hand it back.
func lend(state: Dictionary) -> Dictionary:
	_copies.push_front([state.duplicate(true), state])
	_copies.resize(mini(_copies.size(), COPIES_KEPT))
	return _copies[0][0]


## The copies that were lent are of a state that has been replaced.
func forget() -> void:
	_copies.clear()


## Returns the edits that [param changes] ask for. Unless it is [param known], [param shown] is
## only the initial state.
func find(changes: Dictionary, shown: Dictionary, known: bool) -> Array[Dictionary]:
	var edits: Array[Dictionary] = []
	var read := _as_read(changes, shown, known)
	var replaces := read.is_empty() and changes.has_all(STANDARD_KEYS)
	for key: Variant in changes:
		if replaces:
			edits.append(_edit([key], changes))
		else:
			_compare([key], changes, read, shown, edits)
	return edits


## Returns the keys of [param changes] as the game read them, where it is writing them back.
func _as_read(changes: Dictionary, shown: Dictionary, known: bool) -> Dictionary:
	var read := {}
	var whole := known and changes.has_all(STANDARD_KEYS)
	for copy in _copies:
		var lent: Dictionary = copy[0]
		var before: Dictionary = copy[1]
		if is_same(lent, changes):
			copy[1] = changes.duplicate(true)
			# One that comes back as it was is to be restored.
			return before if changes != before else shown
		whole = whole or (not known and changes.size() > 1 and changes.has_all(shown.keys()))
		for key: Variant in changes:
			if changes[key] is Dictionary and is_same(changes[key], lent.get(key)):
				var unchanged: bool = [changes[key]] == [before.get(key)]
				read[key] = shown.get(key) if unchanged else before.get(key)
				copy[1] = copy[1].merged({key: changes[key].duplicate(true)}, true)
	return shown if whole else read


## Adds the edits for the last key of [param path], in dictionaries that are at the rest of it.
static func _compare(
	path: Array, given: Dictionary, read: Dictionary, shown: Dictionary, edits: Array[Dictionary]
) -> void:
	var key: Variant = path[-1]
	var value: Variant = given[key]
	if read.has(key) and [read[key]] == [value]:
		return
	var was_read := read.get(key) is Dictionary
	var now: Variant = shown.get(key, {})
	if value is not Dictionary or now is not Dictionary or not (value or was_read):
		edits.append(_edit(path, given))
		return
	var before: Dictionary = read[key] if was_read else {}
	for inner: Variant in before:
		if not value.has(inner):
			edits.append(_edit(path + [inner], value))
	for inner: Variant in value:
		_compare(path + [inner], value, before, now, edits)


static func _edit(path: Array, given: Dictionary) -> Dictionary:
	var edit := {"path": path.map(StateTypes.name_of), "place": "", "types": {}}
	for key: Variant in path:
		edit.place = StateTypes.enter(edit.place, key, edit.types)
	if given.has(path[-1]):
		# Any entry at all shows that the initial state's types no longer apply here.
		edit.types[edit.place] = TYPE_NIL
		edit.value = StateTypes.plain(given[path[-1]], edit.place, edit.types)
	else:
		edit.types.erase(edit.place + StateTypes.KEY)
	return edit
