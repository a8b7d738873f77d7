extends RefCounted
## A copy of an agent's state that can be read without waiting: what the core last confirmed,
## under the changes that it has yet to answer.

signal changed

const Call := preload("../link/call.gd")

var values := {}
var is_confirmed := false
var _confirmed := {}
var _unanswered: Dictionary[Call, Dictionary] = {}


## Shows [param initial] until the core has said what is stored.
func assume(initial: Dictionary) -> void:
	if not is_confirmed:
		_confirmed = initial.duplicate(true)
		values = _merged()


func confirm(state: Dictionary) -> void:
	_confirmed = state
	is_confirmed = true
	refresh()


## Shows [param changes] until [param call] answers with the state, or fails. Call
## [method refresh] to announce them.
func expect(call: Call, changes: Dictionary) -> void:
	_unanswered[call] = changes
	call.then(_on_answered)


## Brings [member values] up to date without a signal, and returns whether they changed.
func update() -> bool:
	var before := values
	values = _merged()
	return values != before


func refresh() -> void:
	if update():
		changed.emit()


func _on_answered(call: Call) -> void:
	_unanswered.erase(call)
	if call.error:
		refresh()
	else:
		confirm(call.result.state)


func _merged() -> Dictionary:
	var merged := _confirmed.duplicate()
	for changes: Dictionary in _unanswered.values():
		merged.merge(changes, true)
	return merged
