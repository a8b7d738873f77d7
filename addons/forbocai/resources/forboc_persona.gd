@tool
@icon("../icons/persona.svg")
class_name ForbocPersona
extends Resource
## Who a [ForbocAgent] is, and how it talks.

## The character's name.
@export var display_name := ""
## A sentence or two, such as "A gruff merchant who trusts nobody." Rules do not belong here, as
## a model may ignore them: put those in a [ForbocAction] or a [ForbocLaw].
@export_multiline var description := ""
## Things that the character might say. The model copies the style of the first three. In Legacy
## Rules mode, they are its small talk.
@export var sample_lines: PackedStringArray
## What the character knows when a new game starts.
@export var starting_memories: PackedStringArray
## A Soul whose memories the character starts a new game with. Exports include it.
@export_file_path("*.soul", "*.json", "*.car") var starting_soul := ""
## Said in turn when the model is late or fails. With none, the line is "...".
@export var fallback_lines: PackedStringArray
## Whether the model thinks a sentence before it speaks, which about doubles the wait for the first
## word. The dock shows it, and so does [code]thought.monologue[/code].
@export var inner_monologue := false


static func _from(properties: Dictionary) -> ForbocPersona:
	var persona := ForbocPersona.new()
	for key: String in properties:
		persona.set(key, properties[key])
	return persona


func _fields() -> Dictionary:
	return {
		"displayName": display_name,
		"description": description,
		"sampleLines": sample_lines.duplicate(),
		"startingMemories": starting_memories.duplicate(),
		"fallbackLines": fallback_lines.duplicate(),
		"innerMonologue": inner_monologue,
	}
