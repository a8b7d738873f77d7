@tool
@icon("../icons/bridge.svg")
class_name ForbocBridge
extends Node
## The rules that an action must pass before it reaches the game.
##
## Add it as a child of a [ForbocAgent], or share one through [member ForbocAgent.bridge]. Besides
## its own [member rules], it always checks the coordinates of "MOVE", the target of "ATTACK" and
## "INTERACT", and any [code]cost[/code] in a payload.

const _Hub := preload("../link/hub.gd")
const _Call := preload("../link/call.gd")
const _Warnings := preload("warnings.gd")

## Checked in order. The first to refuse gives the reason.
@export var rules: Array[ForbocRule] = []:
	set(value):
		rules = value
		update_configuration_warnings()
## Also refuses an action that nothing declares, and a move or target that the context gives no
## means to check. Its own [member rules] always refuse what they cannot check.
@export var strict_mode := false

var _callables: Array[Callable] = []
var _calls: Array[_Call] = []


func _exit_tree() -> void:
	for call: _Call in _calls.duplicate():
		call.fail("cancelled", "The bridge left the tree.")


func _get_configuration_warnings() -> PackedStringArray:
	return _Warnings.for_rules(rules)


## Adds a rule written in GDScript. It runs in the frame in which the action is done, and gets
## the [ForbocAgentAction] and the context. It returns [code]true[/code] to allow the action, and
## a reason code to refuse it. It may also return a dictionary with [code]valid[/code],
## [code]reason[/code], [code]line[/code] and [code]correctedAction[/code]. A rule that errors
## refuses. One whose object has been freed is dropped.
## [codeblock]
## bridge.add_rule(func(action: ForbocAgentAction, _context: Dictionary) -> Variant:
##     return "BAG_FULL" if action.type == "TRADE" and bag.is_full() else true)
## [/codeblock]
func add_rule(rule: Callable) -> void:
	_callables.append(rule)


## Judges [param action], a [ForbocAgentAction] or a dictionary of its fields. Agents do this on
## their own: call it for actions that come from elsewhere.
func validate(action: Variant, context := {}) -> ForbocVerdict:
	var fields: Variant = action.to_dict() if action is ForbocAgentAction else action
	var call := _Call.new("validate", {})
	if _Hub.current == null or not is_inside_tree():
		call.fail("not_in_tree", _Warnings.NOT_IN_TREE)
	elif fields is not Dictionary:
		call.fail("invalid_input", "The action is not a dictionary. Pass one with a type.")
	else:
		var params := {
			"bridge": _fields(),
			"action": _Hub.Wire.copy(fields),
			"context": _Hub.Wire.copy(context),
			"answer": _answer(ForbocAgentAction.from_dict(fields), context),
		}
		call = _Hub.current.request("validate", params)
	_calls.append(call)
	await call.wait()
	_calls.erase(call)
	var failure := {"valid": false, "reason": call.error, "message": call.error_message}
	var verdict := ForbocVerdict._from(failure if call.error else call.result)
	var corrected := verdict.corrected_action
	if not verdict.valid and (corrected == null or _answer(corrected, context) is not bool):
		verdict.corrected_action = ForbocAgentAction.new()
	return verdict


## Returns true if every GDScript rule allows [param action], or else the first refusal.
func _answer(action: ForbocAgentAction, context: Dictionary) -> Variant:
	for rule: Callable in _callables.duplicate():
		if not rule.is_valid():
			_callables.erase(rule)
			continue
		# Unlike call(), callv() lets this function go on if the rule takes the wrong arguments.
		var answer: Variant = rule.callv([ForbocAgentAction.from_dict(action.to_dict()), context])
		if answer is Dictionary:
			if not is_same(answer.get("valid"), true):
				var refusal: Dictionary = _Hub.Wire.copy(answer)
				for key: Variant in refusal:
					if refusal[key] is ForbocAgentAction:
						refusal[key] = refusal[key].to_dict()
				return refusal
		elif not is_same(answer, true):
			return {"valid": false} if answer is bool else answer
	return true


func _fields() -> Dictionary:
	var listed: Array[Dictionary] = []
	for rule in rules:
		if rule and rule.enabled:
			listed.append(rule._fields())
	return {"rules": listed, "strictMode": strict_mode}
