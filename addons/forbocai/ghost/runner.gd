extends SceneTree
## The ghost's body: plays a level on the orders of [code]forbocai_py/ghost/[/code].
##
## This folder names none of the addon's classes, so that it can play a project that lacks them.
## Points are three numbers, with a 2D level's y as the third.

const Legs := preload("legs.gd")
const Lens := preload("lens.gd")
const Line := preload("line.gd")
const Minds := preload("minds.gd")
const Stage := preload("stage.gd")
const Survey := preload("survey.gd")

var _line := Line.new()
var _plan := _line.receive()
var _errors := ScriptErrors.new()
var _stage := Stage.new(self, _plan)
var _minds := Minds.new(_stage)
var _lens := Lens.new(_stage)
var _legs := Legs.new(_stage)
var _survey := Survey.new(_stage)


class ScriptErrors:
	extends Logger

	var first := ""

	func _log_error(
		_function: String,
		file: String,
		line: int,
		code: String,
		rationale: String,
		_notify: bool,
		type: int,
		_traces: Array[ScriptBacktrace]
	) -> void:
		if type == ERROR_TYPE_SCRIPT and first.is_empty():
			first = "%s (%s:%d)" % [rationale if rationale else code, file, line]


## This runs before the autoloads are made.
func _init() -> void:
	OS.add_logger(_errors)
	seed(_plan.seed)
	for part: String in ["map", "region"]:
		ProjectSettings.set_setting("navigation/world/%s_use_async_iterations" % part, false)
	# A ghost tries the project as it is, and spends no credits.
	for setting in ProjectSettings.get_property_list():
		if setting.name.begins_with("forboc/cloud/api_url"):
			ProjectSettings.set_setting(setting.name, "")
	for key: String in _plan.settings:
		ProjectSettings.set_setting(key, _plan.settings[key])


func _initialize() -> void:
	_minds.hold()
	_stage.ticked.connect(_minds.wait)
	_stage.ticked.connect(_lens.on_tick)
	var orders: Dictionary[String, Callable] = {
		"open": _stage.open,
		"wait": _legs.wait,
		"find_controls": _legs.find_controls,
		"walk": _legs.walk,
		"survey": _survey.chart,
		"paths": _survey.paths,
		"look": _survey.look,
		"agents": _minds.describe,
		"talk": _minds.talk,
	}
	await physics_frame
	while true:
		var order := _line.receive()
		_answer(await orders[order.do].callv(order.given))


func _finalize() -> void:
	_stage.note("quit")
	_answer(null)
	# Python ends this process. Going on would wait for the thread that watches the line.
	_line.receive()


func _ghost_hears(event: String, subject: String, amount: float, enemy: String) -> void:
	_stage.note(event, subject, amount, enemy)


func _answer(result: Variant) -> void:
	_line.send(_stage.news().merged({"result": result, "error": _errors.first}))
