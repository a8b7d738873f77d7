extends "bench.gd"
## A game that does the same work in each frame, while NPCs are silent and while four speak.

const WORK_MSEC := 8.0
const STRETCHES := 4
const SILENT_SECONDS := 6.0

var _steps := 0
var _began := 0
var _frames: Array[float] = []


func _process(_delta: float) -> void:
	_work(_steps)
	_frames.append((Time.get_ticks_usec() - _began) / 1000.0)


func _play() -> void:
	# This comes before any node's step, and this node's comes after the addon's.
	get_tree().process_frame.connect(func() -> void: _began = Time.get_ticks_usec())
	var agents := guards(4)
	await rest()
	var began := Time.get_ticks_usec()
	_work(1_000_000)
	_steps = int(WORK_MSEC * 1e9 / (Time.get_ticks_usec() - began))
	var silent: Array[float] = []
	var speaking: Array[float] = []
	for stretch in STRETCHES:
		await rest()
		_frames = silent
		await get_tree().create_timer(SILENT_SECONDS).timeout
		_frames = speaking
		await together(agents, _talk.bind(LINES[stretch]))
		_frames = []
	print("\n== Frames, %s ==" % given.model.get_file())
	row("silent, ms", silent)
	row("speaking, ms", speaking)
	print("p99 against silent: %.2f" % (percentile(speaking, 0.99) / percentile(silent, 0.99)))


func _talk(agent: ForbocAgent, line: String) -> void:
	for text: String in [line, "Good day to you."]:
		check((await agent.process(text)).error.is_empty(), "a turn is played")


func _work(steps: int) -> float:
	var total := 0.0
	for step in steps:
		total += sin(step)
	return total
