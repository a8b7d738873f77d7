@tool
extends VBoxContainer
## One turn in full: where its time went, and why it came out as it did.

const Kit := preload("kit.gd")
const TimeBar := preload("time_bar.gd")
const TurnText := preload("turn_text.gd")

var turn := {}
var _bar := TimeBar.new()
var _text := TurnText.new()
var _hint: String


func _init(hint: String) -> void:
	_hint = hint
	Kit.add(self, [_bar, Kit.scrolling(_text)])
	show_turn({})


func show_turn(shown: Dictionary) -> void:
	turn = shown
	_bar.show_timings(turn.thought.timings if turn.has("thought") else {})
	if turn.has("thought"):
		_text.show_turn(turn, true)
	else:
		_text.say(_hint)
