@tool
extends Node
## The editor's own core. It starts with the first request, and loads no model until one is needed.

signal notified(method: String, params: Dictionary)
## The settings or the downloaded models have changed, so earlier answers may be out of date.
signal outdated

const Call := preload("../link/call.gd")
const Connection := preload("../link/connection.gd")
const Runtime := preload("../link/runtime.gd")
const Settings := preload("../link/settings.gd")
const Wire := preload("../link/wire.gd")
const PING_SECONDS := 5.0
const WAIT_MSEC := 5
const LONGEST_FRAME := 0.25
const NO_RUNTIME: PackedStringArray = ["runtime_missing", "core_unavailable", "version_mismatch"]

## Why the core could not serve the last request, or "".
var failure := ""
var _connection: Connection
var _settings := []
var _until_ping := PING_SECONDS


func _enter_tree() -> void:
	_settings = [Runtime.python(), Runtime.is_in_process(), _models()]
	ProjectSettings.settings_changed.connect(_on_settings_changed)


func _exit_tree() -> void:
	ProjectSettings.settings_changed.disconnect(_on_settings_changed)
	stop()


func _process(delta: float) -> void:
	if _connection == null:
		return
	var seconds := minf(delta, LONGEST_FRAME)
	_until_ping -= seconds
	if _until_ping <= 0.0 and _connection.host:
		_until_ping = PING_SECONDS
		ask("ping", {})
	var polled := _connection
	polled.poll(seconds)


## Sends a request. [param params] must hold no data that the editor may change.
func ask(method: String, params: Dictionary) -> Call:
	if _connection == null:
		_connection = Connection.new()
		_connection.notified.connect(notified.emit)
		_connection.gave_up.connect(_on_gave_up.unbind(2))
	var call := Call.new(method, params.merged({"models": _models(), "protocol": Wire.PROTOCOL}))
	call.sends_left = 1
	call.then(_on_answered)
	return _connection.request(call)


## Does as [method ask] does, for an export, during which no frames pass.
func ask_and_wait(method: String, params: Dictionary) -> Call:
	var call := ask(method, params)
	while not call.done:
		OS.delay_msec(WAIT_MSEC)
		_process(WAIT_MSEC / 1000.0)
	return call


## Gives the models' memory back, for a game that is about to play.
func free_models() -> void:
	if _connection and _connection.host:
		ask("unload", {})


## Ends the core. The next request starts another.
func restart() -> void:
	stop()
	outdated.emit()


func stop() -> void:
	var connection := _connection
	_connection = null
	if connection:
		connection.close("closed", "The core was restarted. Try again.")


func _on_answered(call: Call) -> void:
	failure = call.error_message if call.error in NO_RUNTIME else ""


## The runtime may be there by the time of the next request.
func _on_gave_up() -> void:
	_connection = null


func _models() -> Dictionary:
	return {
		"model": Settings.path("model"),
		"largerModel": Settings.path("larger_model"),
		"embeddingModel": Settings.path("embedding_model"),
		"settings": Settings.runtime(),
	}


func _on_settings_changed() -> void:
	var before := _settings
	_settings = [Runtime.python(), Runtime.is_in_process(), _models()]
	if _settings.slice(0, 2) != before.slice(0, 2):
		restart()
	elif _settings != before:
		outdated.emit()
