@tool
@icon("../icons/safety.svg")
class_name ForbocSafety
extends Resource
## Changes to the guard against abusive and sexual text, which every [ForbocAgent] has.

## Turn it off to neither deflect players' lines nor filter the model's words.
@export var active := true
## Said in turn to a line that is deflected. With none, it is "I will not talk about that."
@export var deflection_lines: PackedStringArray
## More words that may be neither heard nor said. A [code]*[/code] stands for any letters.
@export var blocked_words: PackedStringArray
## Words to let through, such as a name that looks like a blocked word.
@export var allowed_words: PackedStringArray
## Lines like these are deflected too.
@export var blocked_examples: PackedStringArray
## Lines like these are let through, unless they have a blocked word.
@export var allowed_examples: PackedStringArray


func _fields() -> Dictionary:
	return {
		"enabled": active,
		"deflectionLines": deflection_lines.duplicate(),
		"blockedWords": blocked_words.duplicate(),
		"allowedWords": allowed_words.duplicate(),
		"blockedExamples": blocked_examples.duplicate(),
		"allowedExamples": allowed_examples.duplicate(),
	}
