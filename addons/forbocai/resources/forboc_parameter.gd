@tool
@icon("../icons/action.svg")
class_name ForbocParameter
extends Resource
## A value that a [ForbocAction] takes from the player's line, such as an item or an amount.

## Its key in [member ForbocAgentAction.payload], and its name in conditions. One named
## [code]target[/code] also becomes [member ForbocAgentAction.target].
@export var name := ""
## The kind of value.
@export_enum("string", "integer", "number", "boolean") var type := "string"
## What it stands for. This helps the model when a line could be read in two ways.
@export var description := ""
## The values that it may take. With none here or in [member choices_from], any is allowed.
@export var choices: PackedStringArray
## The key of the context or state that holds more choices: a list of ids, or of dictionaries
## with [code]id[/code] and any of [code]name[/code], [code]aliases[/code], [code]price[/code]
## and [code]stock[/code]. Conditions read those as [code]item.price[/code].
@export var choices_from := ""
## Whether the agent asks for it when the line leaves it out and there is no [member default].
@export var required := true
## The value when the line gives none. Leave it empty for no default.
@export var default := ""
## The lowest number allowed.
@export var minimum := -INF
## The highest number allowed.
@export var maximum := INF


func _fields() -> Dictionary:
	var fields := {
		"name": name.strip_edges(),
		"type": type,
		"description": description,
		"choices": choices.duplicate(),
		"choicesFrom": choices_from.strip_edges(),
		"required": required,
	}
	if default:
		fields.default = default
	if is_finite(minimum):
		fields.minimum = minimum
	if is_finite(maximum):
		fields.maximum = maximum
	return fields
