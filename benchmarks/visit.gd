extends Node
## Plays the demo's scripted visit, and reports the turns' timings and the main thread's cost.

const FrameMeter := preload("frame_meter.gd")
const Visit := preload("res://demo_project/visit/visit.gd")

## Time that is burnt in each frame, to stand for a heavier game.
var _busy_usec := 0

@onready var _visit: Visit = $Visit
@onready var _meter := FrameMeter.new(_visit.town.dialogue)


func _ready() -> void:
	for argument in OS.get_cmdline_user_args():
		if argument.begins_with("--busy-ms="):
			_busy_usec = argument.get_slice("=", 1).to_int() * 1000
	add_child(_meter)
	for npc in _visit.town.npcs:
		_meter.watch(npc.agent, npc)
	get_tree().process_frame.connect(_burn)
	_visit.finished.connect(_report)


func _burn() -> void:
	var until := Time.get_ticks_usec() + _busy_usec
	while Time.get_ticks_usec() < until:
		pass


func _report() -> void:
	var turns := _visit.transcript.turns
	var timeouts := turns.filter(func(turn: Dictionary) -> bool: return turn.error == "timeout")
	print("\n%d of %d turns timed out" % [timeouts.size(), turns.size()])
	var modelled := turns.filter(func(turn: Dictionary) -> bool: return turn.modelled)
	print("The model had a part in %d" % modelled.size())
	print("%-44s %6s %8s %8s %8s" % ["", "count", "median", "p99", "worst"])
	for key: String in ["action_ms", "first_word_ms", "total_ms"]:
		_row(key, turns.map(func(turn: Dictionary) -> Variant: return turn.get(key)))
	var share := func(turn: Dictionary) -> Variant:
		return 100.0 * turn.action_ms / turn.total_ms if turn.has("action_ms") else null
	var overlapped := turns.filter(func(turn: Dictionary) -> bool: return turn.overlapped)
	_row("action, % of a turn with the model", modelled.map(share))
	_row("the same, while another NPC speaks", overlapped.map(share))
	_row("addon, ms a frame", _meter.addon)
	_row("the same, during turns", _meter.addon_mid_turn)
	_row("whole process step with the demo, ms a frame", _meter.step)


func _row(label: String, values: Array) -> void:
	var known := values.filter(func(value: Variant) -> bool: return value != null)
	known.sort()
	var at := func(share: float) -> float: return known[ceili(known.size() * share) - 1]
	print(
		(
			"%-44s %6d %8.2f %8.2f %8.2f"
			% [label, known.size(), at.call(0.5), at.call(0.99), known[-1]]
		)
	)
