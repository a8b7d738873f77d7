@tool
@icon("../icons/rule.svg")
class_name ForbocRule
extends Resource
## One check that a [ForbocBridge] makes before an action reaches the game.
##
## If a value that it needs is in neither the context nor the state, it refuses with the reason
## "MISSING_CONTEXT", and [signal ForbocAgent.failed] names the key.

## The fields that each kind of rule uses, besides those that all use.
const _USED: Dictionary[String, Array] = {
	"condition": ["require"],
	"ownership": ["key", "parameter"],
	"target_exists": ["key"],
	"coordinates": ["key"],
	"resources": ["key", "amount"],
}

## Turn it off to try the agent without this rule.
@export var enabled := true
## What is checked: that [member require] holds, that the item is owned, that the target exists,
## that the position is within bounds, or that there is enough of a resource.
@export_enum("condition", "ownership", "target_exists", "coordinates", "resources")
var kind := "condition":
	set(value):
		kind = value
		notify_property_list_changed()
## The action types that it applies to. Leave it empty for all but "SPEAK" and "IDLE".
@export var actions: PackedStringArray
## The condition that must hold, such as [code]not inCombat[/code].
@export var require := ""
## The key of the context or state to look in. If empty, it is [code]inventory[/code] for
## ownership, [code]entities[/code] for targets and [code]bounds[/code] for coordinates.
@export var key := ""
## The parameter that names the item.
@export var parameter := "item"
## An expression for how much of the resource is needed.
@export var amount := ""
## The reason code of a refusal, such as "INVALID_DURING_COMBAT". If empty, the kind gives one.
@export var reason := ""
## How the agent's reply starts when this rule refuses.
@export_multiline var refusal_line := ""
## The type of the action to do instead. If empty, it is "IDLE".
@export var corrected_action := ""


func _validate_property(property: Dictionary) -> void:
	var optional: bool = property.name in ["require", "key", "parameter", "amount"]
	if optional and property.name not in _USED.get(kind, []):
		property.usage &= ~PROPERTY_USAGE_EDITOR


func _fields() -> Dictionary:
	return {
		"kind": kind,
		"actions": actions.duplicate(),
		"require": require,
		"key": key.strip_edges(),
		"parameter": parameter.strip_edges(),
		"amount": amount,
		"reason": reason,
		"refusalLine": refusal_line,
		"correctedAction": corrected_action.strip_edges(),
	}
