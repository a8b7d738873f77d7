@tool
extends SceneTree
## Runs in the editor, and compares the dock's cost early and late in a game of 11,000 turns.

const Game := preload("res://addons/forbocai/editor/dock/game.gd")
const SPANS: Array[Vector2i] = [Vector2i(1000, 2000), Vector2i(10000, 11000)]


func _initialize() -> void:
	await create_timer(5.0).timeout
	await process_frame
	var dock: EditorDock = root.find_children("ForbocAI", "EditorDock", true, false)[0]
	var game: Game = dock._views.keys()[0]
	EditorInterface.play_custom_scene("res://benchmarks/chatter.tscn")
	while game.turn_count == 0:
		await process_frame
	dock.make_visible()
	print("%-16s %8s %8s %8s %8s" % ["turns", "a second", "median", "p99", "MB"])
	for span in SPANS:
		while game.turn_count < span.x:
			await process_frame
		var began := Time.get_ticks_msec()
		var frames: Array[float] = []
		while game.turn_count < span.y:
			frames.append(await _time_frame())
		frames.sort()
		var rate := 1e6 / (Time.get_ticks_msec() - began)
		var times := [frames[frames.size() / 2], frames[frames.size() * 99 / 100]]
		var row := [span, rate] + times + [OS.get_static_memory_usage() / 1e6]
		print("%-16s %8d %8.2f %8.2f %8d" % row)
	EditorInterface.stop_playing_scene()
	quit()


## Returns the milliseconds of one process step, which takes messages, lays out and draws controls.
func _time_frame() -> float:
	await process_frame
	var began := Time.get_ticks_usec()
	await create_timer(0.0).timeout
	return (Time.get_ticks_usec() - began) / 1000.0
