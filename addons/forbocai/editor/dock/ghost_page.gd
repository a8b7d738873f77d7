@tool
extends VBoxContainer
## Has a ghost play the open scene, and shows what it found.

signal models_wanted

const Core := preload("../core.gd")
const Kit := preload("../widgets/kit.gd")
const Notice := preload("../widgets/notice.gd")
const Prose := preload("../widgets/prose.gd")
const GOALS: Dictionary[String, String] = {
	"Explore": "maximize_exploration", "Reach the Exit": "reach_exit", "Talk": "test_dialogue"
}
const HINT := "A ghost plays the open scene, faster than real time, and lists its faults."
const LOG_CHARS := 1500

var _core: Core
var _findings: Array = []
var _goal := OptionButton.new()
var _player := Kit.field("The player's node, if it is not named Player")
var _seed := SpinBox.new()
var _timeout := SpinBox.new()
var _run := Kit.button("Run Ghost", "Play", _start, "Save, and have a ghost play this scene.")
var _stop := Kit.button("Stop", "Stop", _cancel)
var _report := Kit.button("Open Report", "ExternalLink", _open_report, "Maps, paths and plots.")
var _replay := Kit.button("Replay", "Reload", _watch, "Watch the seconds before this finding.")
var _notice := Notice.new()
var _status := Prose.new()
var _list := Kit.table(["Finding", "Where"], [3, 2])
var _detail := Prose.new()
var _picture := TextureRect.new()
var _results: Control


func _init(core: Core) -> void:
	_core = core
	for title in GOALS:
		_goal.add_item(title)
	_seed.prefix = "Seed"
	_seed.max_value = 1e9
	_seed.value = 1
	_timeout.prefix = "Limit"
	_timeout.suffix = "s"
	_timeout.min_value = 1
	_timeout.max_value = 86400
	_timeout.value = 300
	for box: SpinBox in [_seed, _timeout]:
		box.custom_minimum_size.x = Kit.scaled(130)
	_player.custom_minimum_size.x = Kit.scaled(160)
	_picture.expand_mode = TextureRect.EXPAND_IGNORE_SIZE
	_picture.stretch_mode = TextureRect.STRETCH_KEEP_ASPECT
	_replay.size_flags_vertical = Control.SIZE_SHRINK_BEGIN
	_list.item_selected.connect(_show_finding)
	_notice.models_wanted.connect(models_wanted.emit)
	_results = Kit.split(_list, Kit.column([Kit.row([_detail, _replay]), Kit.fill(_picture)]))
	var settings := Kit.flow([_run, _stop, _goal, _player, _seed, _timeout, _report])
	Kit.add(self, [settings, _notice, _status, _results])
	for hidden_at_first: Control in [_stop, _report, _results]:
		hidden_at_first.hide()
	_status.say(HINT)


func _start() -> void:
	var root := EditorInterface.get_edited_scene_root()
	if root == null or root.scene_file_path.is_empty():
		_status.say("Open a scene and save it first.", "warning")
		return
	EditorInterface.save_all_scenes()
	var plan := {
		"level": root.scene_file_path,
		"goal": GOALS.values()[_goal.selected],
		"player": _player.text.strip_edges(),
		"seed": int(_seed.value),
		"timeout": _timeout.value,
	}
	for control: Control in [_run, _report, _results, _notice]:
		control.hide()
	_stop.show()
	_status.say("The ghost is playing %s..." % root.scene_file_path.get_file())
	_core.free_models()
	_ask("ghost", {"plan": plan, "folder": _folder()}).then(_on_played)


func _cancel() -> void:
	_core.ask("stop_ghost", {})


func _ask(method: String, params: Dictionary) -> Core.Call:
	params.godot = OS.get_executable_path()
	params.project = ProjectSettings.globalize_path("res://")
	return _core.ask(method, params)


func _folder() -> String:
	var data := EditorInterface.get_editor_paths().get_project_settings_dir()
	return ProjectSettings.globalize_path(data).path_join("forboc_ghost")


func _on_played(call: Core.Call) -> void:
	_run.show()
	_stop.hide()
	if call.error:
		_status.say("Stopped." if call.error == "cancelled" else "")
		_explain(call)
		return
	var run: Dictionary = call.result
	_findings = run.findings
	_report.show()
	_status.show()
	_status.write(_write_summary.bind(run))
	_results.visible = not _findings.is_empty()
	_list.clear()
	var root := _list.create_item()
	for finding: Dictionary in _findings:
		var item := _list.create_item(root)
		var place := ", ".join(
			finding.position.map(func(value: float) -> int: return roundi(value))
		)
		item.set_text(0, finding.kind.capitalize())
		item.set_text(1, ("%s  (%s)" % [finding.subject, place]).trim_suffix("()").strip_edges())
	if _findings:
		root.get_first_child().select(0)


func _write_summary(run: Dictionary) -> void:
	if run.error:
		_status.put(run.errorMessage + "\n", "error")
		_status.put(run.log.left(LOG_CHARS), "dim", "source")
		return
	_status.put(run.summary[0].to_upper() + run.summary.substr(1) + ". ")
	if run.completed and not run.findings:
		_status.put("Nothing was found wrong.", "success")
	_status.put(" ".join(run.notes), "warning")


func _show_finding() -> void:
	var finding: Dictionary = _findings[_list.get_selected().get_index()]
	var image := Image.load_from_file(finding.screenshot) if finding.screenshot else null
	_detail.say(finding.message, "font")
	_picture.texture = ImageTexture.create_from_image(image) if image else null


func _watch() -> void:
	_ask("replay_ghost", {"finding": _list.get_selected().get_index()}).then(_explain)


func _explain(call: Core.Call) -> void:
	if call.error != "cancelled":
		_notice.explain(call)


func _open_report() -> void:
	OS.shell_open(_folder().path_join("ghost.html"))
