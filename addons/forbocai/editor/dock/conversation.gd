@tool
extends "../widgets/prose.gd"
## The lines of a talk in the editor. Each reply can be clicked.

signal picked(turn: Dictionary)

const TurnText := preload("../widgets/turn_text.gd")
const MOST_TURNS := 100

var _turns := []


func _ready() -> void:
	fit_content = false
	scroll_following = true
	meta_underlined = false
	custom_minimum_size.y = Kit.scaled(70)
	size_flags_vertical = Control.SIZE_EXPAND_FILL
	remove_theme_stylebox_override("normal")
	meta_clicked.connect(func(index: int) -> void: picked.emit(_turns[index]))


func show_turns(agent: ForbocAgent, turns: Array, selected: Dictionary) -> void:
	_turns = turns.duplicate()
	if agent == null:
		say("Select a ForbocAgent, and click Talk to This NPC in the inspector.")
		return
	var called := agent.persona.display_name if agent.persona else ""
	called = called if called else str(agent.name)
	if turns.is_empty():
		say("Say something to %s. Edits in the inspector apply from the next line." % called)
	else:
		write(_write.bind(called, selected))


func _write(called: String, selected: Dictionary) -> void:
	for index in _turns.size():
		var turn: Dictionary = _turns[index]
		put(("\n" if index else "") + ("Event  " if turn.event else "You  "), "dim", "bold")
		put(turn.line + "\n", "dim")
		push_meta(index)
		put(called + "  ", "accent" if is_same(turn, selected) else "font", "bold")
		put(turn.get("dialogue", turn.get("said", "" if turn.get("done") else "· · ·")) + "  ")
		var outcome := TurnText.outcome(turn)
		put("" if outcome[0] == "SPEAK" else outcome[0], outcome[1])
		pop()
