@tool
@icon("../icons/lore.svg")
class_name ForbocLore
extends Resource
## Facts that agents know. Save it as a file, and give it to each agent of a group.
##
## With [member when] it is a secret, which reaches the model only while that holds.

## One byte past the core's limit, so that the core is the one to refuse.
const _MOST_BYTES := 1_000_001

## Turn it off to try the agent without this lore.
@export var enabled := true
## What the lore is called in the inspector.
@export var name := ""
## A UTF-8 text, Markdown or CSV file of up to 1 MB. Exports include it.
@export_file_path("*.txt", "*.md", "*.csv", "*.tsv") var file := ""
## More facts, one to a line.
@export_multiline var text := ""
## When the agent will tell it, such as [code]relationships.player >= 50[/code]. Leave it empty
## for always.
@export var when := ""

var _content: Variant
var _read := []


func _fields() -> Dictionary:
	var edited := (
		FileAccess.get_modified_time(file)
		if Engine.is_editor_hint() and FileAccess.file_exists(file)
		else 0
	)
	if _read != [file, edited]:
		_read = [file, edited]
		var opened := FileAccess.open(file, FileAccess.READ) if file else null
		_content = null
		if opened:
			var bytes := opened.get_buffer(mini(opened.get_length(), _MOST_BYTES))
			_content = Marshalls.raw_to_base64(bytes) if bytes else ""
	return {"name": name, "file": file, "content": _content, "text": text, "when": when}
