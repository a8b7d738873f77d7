@tool
extends VBoxContainer
## How much of its share of the model's context the inspected persona takes.

const Kit := preload("../widgets/kit.gd")
const Prose := preload("../widgets/prose.gd")
const Reviewer := preload("reviewer.gd")

var _reviewer: Reviewer
var _bar := ProgressBar.new()
var _words := Prose.new()


func _init(reviewer: Reviewer) -> void:
	_reviewer = reviewer
	_bar.show_percentage = false
	_bar.custom_minimum_size.y = Kit.scaled(6)
	_words.tooltip_text = "The name, the description and three sample lines are in every prompt."
	Kit.add(self, [_bar, _words])
	reviewer.updated.connect(_refresh)
	_refresh()


func _refresh() -> void:
	var answer := _reviewer.answer
	var result: Dictionary = answer.result if answer and not answer.error else {}
	_bar.visible = result.has("tokens")
	if not _bar.visible:
		_words.say(result.get("personaError", ""), "error")
		return
	_bar.max_value = result.room
	_bar.value = result.tokens
	var count := (
		"%s%d of %d tokens" % ["" if result.exact else "About ", result.tokens, result.room]
	)
	if result.tokens > result.room:
		_words.say(count + ". The end is left out: move facts to Starting Memories.", "warning")
	else:
		_words.say(count)
