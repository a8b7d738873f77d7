@tool
extends VBoxContainer
## Downloads, chooses, deletes and times the models.

const Core := preload("../core.gd")
const Kit := preload("../widgets/kit.gd")
const ModelRow := preload("model_row.gd")
const Prose := preload("../widgets/prose.gd")

var _core: Core
var _rows: Dictionary[String, ModelRow] = {}
var _list := VBoxContainer.new()
var _status := Prose.new()
var _time := Kit.button("Test Speed", "Time", _test_speed, "Find the best model for this machine.")


func _init(core: Core) -> void:
	_core = core
	var filter := "*.gguf;GGUF model"
	var pick := Kit.pick_file.bind(self, "Choose a Model", filter, _set_model, "", true)
	var buttons := [_time, Kit.button("Choose a File...", "Load", pick)]
	_list.add_theme_constant_override("separation", int(Kit.scaled(8)))
	Kit.add(self, [Kit.flow(buttons), _status, Kit.scrolling(_list)])
	visibility_changed.connect(_refresh)
	core.outdated.connect(_refresh)
	core.notified.connect(_on_notified)


func _refresh() -> void:
	if is_visible_in_tree():
		_status.say("" if _rows else "Starting the core...")
		_core.ask("models", {}).then(_on_listed)


func _set_model(path: String) -> void:
	ProjectSettings.set_setting(Core.Settings.PREFIX + "model", ProjectSettings.localize_path(path))
	ProjectSettings.save()
	_core.outdated.emit()


func _on_listed(call: Core.Call) -> void:
	_time.disabled = not call.error.is_empty()
	if call.error:
		_status.say(call.error_message, "warning")
		return
	var models := {}
	for model: Dictionary in call.result.models:
		models[model.name] = model
	for key: String in ["model", "larger_model"]:
		var own: String = Core.Settings.value(key)
		if own and own not in models:
			var found: Dictionary = call.result.chosen[key.to_camel_case()]
			models[own] = found.merged({"name": own, "description": own})
	var chosen: String = Core.Settings.value("model")
	_status.say("" if chosen else "No model is chosen, so agents use only their written lines.")
	for called: String in _rows.keys():
		if called not in models:
			_rows[called].queue_free()
			_rows.erase(called)
	for called: String in models:
		if called not in _rows:
			_rows[called] = ModelRow.new(_core, models[called])
			_rows[called].changed.connect(_core.outdated.emit)
			_list.add_child(_rows[called])
		_rows[called].show_model(models[called])


func _test_speed() -> void:
	_time.disabled = true
	_core.ask("speed_test", {}).then(_on_timed)


func _on_notified(method: String, params: Dictionary) -> void:
	if method == "timing":
		_status.say("Timing %s..." % params.model)


func _on_timed(call: Core.Call) -> void:
	_time.disabled = false
	_status.say(call.error_message, "warning")
	for speed: Dictionary in [] if call.error else call.result:
		_rows[speed.name].show_speed(speed)
