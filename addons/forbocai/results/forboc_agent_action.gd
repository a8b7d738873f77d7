class_name ForbocAgentAction
extends RefCounted
## Something that a [ForbocAgent] does. The game gets it in [signal ForbocAgent.action_decided].

const _Wire := preload("../link/wire.gd")

## A [member ForbocAction.type] or a law's action. Small talk gives "SPEAK", and a refusal "IDLE".
var type := "IDLE"
## Who or what it is aimed at. It may be empty.
var target := ""
## The values of its [ForbocParameter]s, by name.
var payload := {}
## The law that forced it, or the reason code of the refusal that it stands in for.
var reason := ""
## How well the player's line matched, from 0 to 1. It is 1 when nothing had to be matched.
var confidence := 1.0


## Makes an action from its fields. Other keys, such as [code]item[/code], go into the payload.
static func from_dict(fields: Dictionary) -> ForbocAgentAction:
	var action := ForbocAgentAction.new()
	for key: Variant in fields:
		var value: Variant = fields[key]
		if value == null:
			continue
		match str(key):
			"type", "target", "reason":
				action.set(key, str(value))
			"targetId":
				action.target = str(value)
			"confidence" when value is float or value is int:
				action.confidence = value
			"payload" when value is Dictionary:
				action.payload.merge(_Wire.copy(value), true)
			_:
				action.payload[str(key)] = value
	return action


## Returns the action's fields.
func to_dict() -> Dictionary:
	return {
		"type": type,
		"target": target,
		"payload": _Wire.copy(payload),
		"reason": reason,
		"confidence": confidence,
	}


func _to_string() -> String:
	return "%s%s%s" % [type, " " + target if target else "", " " + str(payload) if payload else ""]
