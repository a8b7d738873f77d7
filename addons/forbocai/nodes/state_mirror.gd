extends RefCounted
## A copy of an agent's state that can be read without waiting: what the core last confirmed,
## under the edits that it has yet to answer.

signal changed

const Call := preload("../link/call.gd")
const StateEdits := preload("state_edits.gd")
const StateTypes := preload("state_types.gd")
const Wire := preload("../link/wire.gd")

## As plain data. Each change makes a new dictionary.
var values := {}
var is_confirmed := false
## The edits of each set_state that came before the agent could be attached.
var early: Array[Array] = []
var edits := StateEdits.new()
## That of the latest state from the core. Each core counts from the start.
var revision := 0
var _confirmed := {}
var _confirmed_types := {}
var _initial_types := {}
var _types := {}
var _typed: Variant
var _unanswered: Dictionary[Call, Array] = {}


## Returns [param initial] as plain data, and shows it until the core has said what is stored.
func assume(initial: Dictionary) -> Dictionary:
	_initial_types = {}
	_typed = null
	var plain: Dictionary = StateTypes.plain(Wire.copy(initial), "", _initial_types)
	if not is_confirmed:
		_confirmed = plain
		update()
	return plain


## Takes the state from a message of the core's, unless a later one has come first.
func confirm(message: Dictionary) -> void:
	if message.revision > revision:
		revision = message.revision
		_confirmed = message.state
		_confirmed_types = message.types
		is_confirmed = true
	refresh()


## Forgets the state, as the node has become another character.
func reset() -> void:
	is_confirmed = false
	_confirmed_types = {}
	_unanswered.clear()
	edits.forget()


## Shows [param made] until [param call] answers with the state, or fails. Call [method refresh] to
## announce them.
func expect(call: Call, made: Array[Dictionary] = []) -> void:
	_unanswered[call] = made
	call.then(_on_answered)


## Returns the state with the types that it was given. It must not be changed.
func typed() -> Dictionary:
	if _typed == null:
		var types := _types.duplicate()
		for place: String in _initial_types:
			if not StateTypes.is_within(place, _types):
				types[place] = _initial_types[place]
		_typed = StateTypes.typed(values, "", types)
	return _typed


## Brings [member values] up to date without a signal, and returns whether they changed.
func update() -> bool:
	var before := values
	values = _confirmed.duplicate()
	_types = _confirmed_types.duplicate()
	_typed = null
	for made: Array in _unanswered.values() + early:
		_apply(made)
	return values != before


func refresh() -> void:
	if update():
		changed.emit()


func _on_answered(call: Call) -> void:
	if not _unanswered.erase(call) or call.error:
		refresh()
	else:
		confirm(call.result)


func _apply(made: Array) -> void:
	var places := {}
	var types := {}
	# Earlier values share their dictionaries, so each that changes is copied, once.
	var copied := {}
	for edit: Dictionary in made:
		var holder := values
		for depth in range(1, edit.path.size()):
			var key: String = edit.path[depth - 1]
			if holder.get(key) is not Dictionary:
				holder[key] = {}
			elif not is_same(copied.get(edit.path.slice(0, depth)), holder[key]):
				holder[key] = holder[key].duplicate()
			holder = holder[key]
			copied[edit.path.slice(0, depth)] = holder
		if edit.has("value"):
			holder[edit.path[-1]] = edit.value
		else:
			holder.erase(edit.path[-1])
		if edit.has("place"):
			places[edit.place] = true
			types.merge(edit.types, true)
	for place: String in _types.keys() if places else []:
		if StateTypes.is_within(place, places):
			_types.erase(place)
	_types.merge(types, true)
