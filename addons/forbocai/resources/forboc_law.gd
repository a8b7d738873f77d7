@tool
@icon("../icons/law.svg")
class_name ForbocLaw
extends Resource
## A condition that, while it holds, steers or forces what a [ForbocAgent] does.
##
## Laws run on every turn and every observed event, by [member priority] and then in order. The
## first to force an action wins.

const _PRESET: PackedStringArray = ["self_preservation", "retaliation", "default"]

## Turn it off to try the agent without this law.
@export var enabled := true
## What the law is called in thoughts.
@export var name := ""
## When the law holds, such as [code]hp < 15[/code]. Leave it empty for always. An observed
## event's data is under [code]event[/code].
@export var when := ""
## What the model is told, such as "You are furious."
@export_multiline var directive := ""
## The type of the action that is forced. Leave it empty to force none.
@export var action := ""
## An expression for the forced action's target, such as [code]event.attackerId[/code].
@export var target := ""
## If not empty, the agent refuses all actions but these.
@export var allowed_actions: PackedStringArray
## Laws of a higher priority go first. A high one that reacts to an event cuts other lines short.
@export_enum("high", "normal", "low") var priority := "normal"
## For how many seconds of game time the law goes on after [member when] stops holding.
@export_range(0.0, 600.0, 0.1, "or_greater", "suffix:s") var duration := 0.0
## What the agent says. With a line, the law speaks up on events even with no action.
@export_multiline var line := ""
## Whether [member line] is said alone even by an agent with [member ForbocAgent.adds_to_lines].
@export var exact := false


## Returns new copies of the three laws: flee under 15 hp, fight back, and otherwise act freely.
static func preset() -> Array[ForbocLaw]:
	var folder := (ForbocLaw as Script).resource_path.get_base_dir()
	var laws: Array[ForbocLaw] = []
	for file in _PRESET:
		laws.append(load("%s/laws/%s.tres" % [folder, file]).duplicate())
	return laws


func _fields() -> Dictionary:
	return {
		"name": name,
		"when": when,
		"directive": directive,
		"action": action.strip_edges(),
		"target": target,
		"allowedActions": allowed_actions.duplicate(),
		"priority": priority,
		"duration": duration,
		"line": line,
		"exact": exact,
	}
