extends Node
## Takes Wren to the forest as a Soul, and merges in what she remembers of it when she is back.

const TOWN := "res://demo_project/town.tscn"
const GLADE := "res://demo_project/glade/glade.tscn"
const OUTWARD := "user://wren.soul"
const HOMEWARD := "user://wren_in_the_forest.soul"
## These files stay on the player's machine, so they may hold what the player has typed.
const PACKING := {"conversations": true}

@export var town: Node

var _leaving := false


func _ready() -> void:
	await town.ready
	if FileAccess.file_exists(HOMEWARD):
		var options := {"accept_state": ["relationships"]}
		var report: ForbocSoulReport = await town.companion.agent.merge_soul(HOMEWARD, options)
		if not report.error:
			DirAccess.remove_absolute(HOMEWARD)
			town.hud.notify("Wren is back. New memories: %d" % report.added)


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed(&"travel") and town.player.controls_enabled:
		set_out()


## Exports Wren's Soul, and goes to the scene that imports it.
func set_out() -> void:
	if _leaving:
		return
	_leaving = true
	var report: ForbocSoulReport = await town.companion.agent.export_soul(OUTWARD, PACKING)
	_leaving = false
	if report.error:
		town.hud.notify(report.error_message.left(140))
	else:
		get_tree().change_scene_to_file(GLADE)
