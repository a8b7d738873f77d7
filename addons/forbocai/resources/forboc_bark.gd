@tool
@icon("../icons/bark.svg")
class_name ForbocBark
extends Resource
## A remark that a [ForbocAgent] makes, unasked, on an event that it observes.
##
## It is skipped while the agent is busy or a law reacts, and any other line cuts it short.

## Turn it off to try the agent without this bark.
@export var enabled := true
## What the bark is called in thoughts.
@export var name := ""
## Which events it answers, such as [code]event.eventType == "RAIN"[/code].
@export var when := ""
## Said word for word, one each time. They may hold values, as in [code]{event.item}[/code].
@export var lines: PackedStringArray
## With no [member lines], what the model is told, such as "Complain about the rain."
@export_multiline var directive := ""
## The seconds of game time before it can be said again.
@export_range(0.0, 600.0, 0.1, "or_greater", "suffix:s") var cooldown := 30.0


func _fields() -> Dictionary:
	return {
		"name": name,
		"when": when,
		"lines": lines.duplicate(),
		"directive": directive,
		"cooldown": cooldown
	}
