extends "bench.gd"
## Ten agents speak, alone, together and during a save, while the rest of a crowd is silent.

const SPEAKERS := 10

var _times: Dictionary[String, Array] = {}
var _frames: Array[float] = []
var _framed_at := 0


func _process(_delta: float) -> void:
	_frames.append((Time.get_ticks_usec() - _framed_at) / 1000.0)
	_framed_at = Time.get_ticks_usec()


func _play() -> void:
	var speakers := guards(given.agents.to_int()).slice(0, SPEAKERS)
	var elder := ForbocAgent.new()
	elder.agent_id = "elder"
	add_child(elder)
	await rest()
	print("Loaded and idle after %.0f s" % (Time.get_ticks_msec() / 1000.0))
	await together(speakers, _talk.bind("", "Good day to you."))
	for number in SPEAKERS:
		await rest()
		var line := "%s %s" % [LINES[number % LINES.size()], "Truly." if number < 5 else "Alas."]
		await _talk(speakers[number], "alone", line)
		await rest()
		await _recall(elder, "Indeed. " + line)
	await together(speakers, _talk.bind("ten at once", "I found a knife near the well."))
	await rest()
	await _save(speakers[0])
	for label in _times:
		row(label + ", ms", _times[label])
	print("The core's peak memory: %d MB" % (core_status("VmHWM") * 1.024e-3))


## A turn's own timings hold no wait for a frame, so this one's frames are made short.
func _recall(elder: ForbocAgent, query: String) -> void:
	Engine.max_fps = 1000
	var began := Time.get_ticks_usec()
	check((await elder.recall(query)).size() == 5, "the elder recalls")
	_note("recall among 10,000", (Time.get_ticks_usec() - began) / 1000.0)
	Engine.max_fps = 60


func _save(speaker: ForbocAgent) -> void:
	var frames: Array[float] = []
	_frames = frames
	_talk.call_deferred(speaker, "during a save", LINES[1])
	var began := Time.get_ticks_msec()
	check(await Forboc.save_slot("user://crowd.save"), "the crowd is saved")
	print("Saved in %.1f s" % ((Time.get_ticks_msec() - began) / 1000.0))
	_frames = []
	_times["frames during the save"] = frames
	await rest()


func _talk(agent: ForbocAgent, label: String, line: String) -> void:
	var reply := await agent.process(line)
	check(reply.error.is_empty(), "a turn is played: " + reply.error)
	for step: String in ["recall", "firstWord", "total"] if label else []:
		_note("%s: %s" % [label, step], reply.thought.timings[step])


func _note(label: String, milliseconds: float) -> void:
	_times.get_or_add(label, []).append(milliseconds)
