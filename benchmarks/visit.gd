extends Node
## Plays the demo's scripted visit, and reports the turns' timings and the main thread's cost.

const Visit := preload("res://demo_project/visit/visit.gd")

## Time that is burnt in each frame, to stand for a heavier game.
var _busy_usec := 0
var _step_began := 0
## For each frame, milliseconds in the autoload, and in the whole process step.
var _autoload: Array[float] = []
var _step: Array[float] = []
var _autoload_mid_turn: Array[float] = []

@onready var _visit: Visit = $Visit


func _ready() -> void:
	for argument in OS.get_cmdline_user_args():
		if argument.begins_with("--busy-ms="):
			_busy_usec = argument.get_slice("=", 1).to_int() * 1000
	process_priority = -1000
	Forboc._hub.set_process(false)
	_visit.finished.connect(_report)


func _process(delta: float) -> void:
	var until := Time.get_ticks_usec() + _busy_usec
	while Time.get_ticks_usec() < until:
		pass
	var mid_turn: bool = not Forboc._hub.listeners.is_empty()
	_step_began = Time.get_ticks_usec()
	Forboc._hub._process(delta)
	_autoload.append(_elapsed())
	if mid_turn:
		_autoload_mid_turn.append(_autoload.back())
	# The newest timer fires last: after all nodes, deferred calls and the visit's own timers.
	get_tree().create_timer(0.0).timeout.connect(func() -> void: _step.append(_elapsed()))


func _elapsed() -> float:
	return (Time.get_ticks_usec() - _step_began) / 1000.0


func _report() -> void:
	var turns := _visit.transcript.turns
	var timeouts := turns.filter(func(turn: Dictionary) -> bool: return turn.error == "timeout")
	print("\n%d of %d turns timed out" % [timeouts.size(), turns.size()])
	print("%-44s %6s %8s %8s %8s" % ["", "count", "median", "p99", "worst"])
	for key: String in ["action_ms", "first_word_ms", "total_ms"]:
		_row(key, turns.map(func(turn: Dictionary) -> Variant: return turn.get(key)))
	var share := func(turn: Dictionary) -> Variant:
		return 100.0 * turn.action_ms / turn.total_ms if turn.has("action_ms") else null
	var overlapped := turns.filter(func(turn: Dictionary) -> bool: return turn.overlapped)
	_row("action, % of its turn", turns.map(share))
	_row("the same, while another NPC speaks", overlapped.map(share))
	_row("autoload, ms a frame", _autoload)
	_row("the same, during turns", _autoload_mid_turn)
	_row("whole process step with the demo, ms a frame", _step)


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
