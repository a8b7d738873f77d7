@tool
extends VBoxContainer
## One model on the models page.

signal changed

const Core := preload("../core.gd")
const Kit := preload("../widgets/kit.gd")
const Prose := preload("../widgets/prose.gd")

var _core: Core
var _model := {}
var _speed := {}
var _error := ""
var _downloading := false
var _use := CheckBox.new()
var _about := Prose.new()
var _download := Kit.button("Download", "AssetLib", _start_download)
var _delete := Kit.button("Delete", "Remove", _confirm_delete)
var _cancel := Kit.button("Cancel", "Stop", _stop_download)
var _progress := ProgressBar.new()


func _init(core: Core, model: Dictionary) -> void:
	_core = core
	_model = model
	_use.text = model.name.get_file()
	_use.tooltip_text = "Use this model in the project."
	# It makes the box round. The project setting decides which is on.
	_use.button_group = ButtonGroup.new()
	_use.pressed.connect(_choose)
	_progress.custom_minimum_size.x = Kit.scaled(140)
	_progress.size_flags_vertical = Control.SIZE_SHRINK_CENTER
	Kit.add(self, [Kit.flow([Kit.wide(_use), _progress, _download, _cancel, _delete]), _about])
	core.notified.connect(_on_notified)


## [param model] has a name, and the rest of a catalogue entry if it is one.
func show_model(model: Dictionary) -> void:
	_model = model
	_use.set_pressed_no_signal(Core.Settings.value(_setting()) == model.name)
	_download.visible = not (model.cached or _downloading)
	_delete.visible = model.cached and not model.get("ownFile")
	_cancel.visible = _downloading
	_progress.visible = _downloading
	_about.write(_write_about)


func show_speed(speed: Dictionary) -> void:
	_speed = speed
	_about.rewrite()


func _setting() -> String:
	return "embedding_model" if "embeddings" in _model.get("capabilities", []) else "model"


func _write_about() -> void:
	_about.put(_model.description + " ")
	if _model.has("size"):
		var sizes := "%d MB on disk" % roundi(_model.size / 1e6)
		sizes += "" if _model.cached else ", %d MB to download" % roundi(_model.downloadSize / 1e6)
		_about.put("%s. %s licence." % [sizes, _model.licence], "dim")
	if _speed:
		var how := "Measured" if _speed.measured else "Estimated"
		var figures := [how, _speed.firstWordMs, _speed.tokensPerSecond]
		_about.put("\n%s: first word in %d ms, then %d tokens a second. " % figures)
		if _speed.recommended:
			_about.put("Recommended for this machine. ", "success", "bold")
		_about.put("" if _speed.fits else "Too slow or too large for it as set.", "warning")
	_about.put("\n" + _error if _error else "", "error")


func _choose() -> void:
	_use.set_pressed_no_signal(true)
	ProjectSettings.set_setting(Core.Settings.PREFIX + _setting(), _model.name)
	ProjectSettings.save()


func _start_download() -> void:
	_downloading = true
	_error = ""
	_progress.indeterminate = true
	_cancel.disabled = false
	show_model(_model)
	_core.ask("download", {"name": _model.name}).then(_on_done)


func _stop_download() -> void:
	_cancel.disabled = true
	_core.ask("stop_download", {"name": _model.name})


func _confirm_delete() -> void:
	var dialog := ConfirmationDialog.new()
	dialog.dialog_text = "Delete %s? All your projects share this download." % _model.name
	dialog.ok_button_text = "Delete"
	dialog.confirmed.connect(
		func() -> void: _core.ask("delete_model", {"name": _model.name}).then(_on_done)
	)
	dialog.confirmed.connect(dialog.queue_free)
	dialog.canceled.connect(dialog.queue_free)
	add_child(dialog)
	dialog.popup_centered()


func _on_notified(method: String, params: Dictionary) -> void:
	if method == "progress" and params.model == _model.name:
		_progress.indeterminate = params.total == 0
		_progress.value = 100.0 * params.done / maxi(params.total, 1)
		# Converting cannot be stopped.
		_cancel.disabled = _cancel.disabled or params.stage == "convert"


func _on_done(call: Core.Call) -> void:
	_downloading = false
	_error = "" if call.error == "cancelled" else call.error_message
	show_model(_model)
	changed.emit()
