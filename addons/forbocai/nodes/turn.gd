extends RefCounted
## One pending turn, as the node follows it.

signal ended

const Call := preload("../link/call.gd")

var id: String
var kind: String
var call: Call
## The context that the caller passed. It goes over the provider's.
var given: Dictionary
var response := ForbocResponse.new()
var started := false
var committed := false
var is_over := false


## Whether a value that the core's rules read has changed since they read it.
func is_stale(proposal: Dictionary, context: Dictionary, state: Dictionary) -> bool:
	for watch: Dictionary in proposal.watches:
		var in_state: bool = watch.source == "state"
		var before: Variant = _follow(
			proposal.state if in_state else call.params.context, watch.path
		)
		var now: Variant = _follow(state if in_state else context, watch.path)
		if watch.bounds and (now is int or now is float):
			if now > watch.bounds[0] and now < watch.bounds[1]:
				continue
		if typeof(now) != typeof(before) or now != before:
			return true
	return false


static func _follow(value: Variant, path: Array) -> Variant:
	for key: String in path:
		if typeof(value) == TYPE_DICTIONARY:
			value = value.get(key)
		elif typeof(value) in [TYPE_VECTOR2, TYPE_VECTOR2I] and key in ["x", "y"]:
			value = value[key]
		elif typeof(value) in [TYPE_VECTOR3, TYPE_VECTOR3I] and key in ["x", "y", "z"]:
			value = value[key]
	return value
