extends "bench.gd"
## The elder's memories go out as a signed Soul and come into another agent, while frames are timed.

const FILE := "user://elder.soul"

var _frames: Array[float] = []
var _framed_at := 0


func _process(_delta: float) -> void:
	_frames.append((Time.get_ticks_usec() - _framed_at) / 1000.0)
	_framed_at = Time.get_ticks_usec()


func _play() -> void:
	setting("model", "")
	var agents := guards(2)
	var elder := ForbocAgent.new()
	elder.agent_id = "elder"
	add_child(elder)
	await Forboc.until_loaded()
	for source: ForbocAgent in [agents[0], elder]:
		await _time("export", source.export_soul.bind(FILE, {"sign": true, "conversations": true}))
		await _time("import", agents[1].import_soul.bind(FILE))
		print("%.1f MB" % (FileAccess.get_size(FILE) / 1e6))


func _time(label: String, work: Callable) -> void:
	var times: Array[float] = []
	var frames: Array[float] = []
	var report: ForbocSoulReport
	for round in 3:
		await get_tree().create_timer(1.0).timeout
		_frames = frames
		var began := Time.get_ticks_usec()
		report = await work.call()
		times.append((Time.get_ticks_usec() - began) / 1000.0)
		_frames = []
		check(report.signature == "valid" and not report.embedded, "it is valid and fits")
	row("%s of %d, ms" % [label, report.memories], times)
	row("  frames, ms", frames)
