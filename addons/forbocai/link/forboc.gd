extends Node
## The [code]Forboc[/code] autoload: the model, the game clock and saves, for all agents.
##
## The core starts on the game's first frame, with the project settings under
## [code]forboc/[/code]. Calls made before it is ready wait for it.

## Emitted when [member mode] changes.
signal mode_changed(mode: String)
## Emitted while a model is fetched. [param stage] is "download", "convert" or "load". For a
## download, [param done] and [param total] are bytes.
signal model_progress(model: String, stage: String, done: int, total: int)
## Emitted when a model, a save or the core fails. [param message] has the cause and the remedy.
signal failed(code: String, message: String)
## Emitted when the Cloud Brain's "laws" or "speech" has a new [method cloud_status]. If that is
## not "online", [param message] says why, and agents use their own laws or the local model.
signal cloud_changed(service: String, status: String, message: String)

const _Hub := preload("hub.gd")
const _Call := preload("call.gd")
const _SoulFiles := preload("soul_files.gd")

## "loading", then "model". It is "legacy" if there is no language model, so that agents use
## their written lines, and "unavailable" if the core cannot run at all.
var mode: String:
	get:
		return _hub.mode

## The graphics card that the model runs on, or "" for the processor. See the project setting
## [code]forboc/runtime/gpu_layers[/code].
var gpu: String:
	get:
		return _hub.gpu

## Seconds of play. It stands still while the tree is paused, is saved with the agents, and may
## be set, to skip a night for example.
var game_time: float:
	get:
		return _hub.game_time
	set(seconds):
		_hub.set_time(seconds)

## The most tokens that this run may generate, here and in the cloud together, or 0 for no limit.
## Past it, agents still act and give their fallback lines.
var token_limit: int:
	get:
		return _hub.usage.limit("tokens")
	set(tokens):
		_hub.set_limit("tokens", tokens)

## The most Cloud Brain credits that this run may spend, or 0 for no limit. Past it, agents use
## their own laws and the local model.
var credit_limit: int:
	get:
		return _hub.usage.limit("credits")
	set(credits):
		_hub.set_limit("credits", credits)

## Set it to true once the player has agreed that what they type, and what agents remember of
## them, may be sent to your server and its speech provider. It is not saved. See the project
## setting [code]forboc/cloud/speech[/code].
var cloud_speech_consent: bool:
	get:
		return _hub.consent
	set(given):
		_hub.set_consent(given)

## Set it to false for a player's off switch. The language model is freed, or never loaded if that
## is done before the first frame. [member mode] is "loading" until that is done, and then
## "legacy". Cloud speech stops too. It is not saved.
var model_enabled: bool:
	get:
		return _hub.model_enabled
	set(enabled):
		_hub.enable_model(enabled)

var _hub := _Hub.new()


func _init() -> void:
	add_child(_hub, false, Node.INTERNAL_MODE_FRONT)
	_hub.mode_changed.connect(func() -> void: mode_changed.emit(mode))
	_hub.failed.connect(failed.emit)
	_hub.cloud_changed.connect(cloud_changed.emit)
	_hub.progressed.connect(
		func(step: Dictionary) -> void:
			model_progress.emit(step.model, step.stage, step.done, step.total)
	)


## Waits until loading has ended, well or badly, and returns the [member mode]. An exported game
## that is still downloading its model is "legacy" meanwhile.
func until_loaded() -> String:
	while mode == "loading":
		await mode_changed
	return mode


## Returns the models that [code]forboc/model[/code] can name. Each has [code]name[/code],
## [code]size[/code], [code]licence[/code], [code]capabilities[/code] and [code]cached[/code].
func list_models() -> Array[Dictionary]:
	var call := _hub.request("list_models", {})
	var models: Array[Dictionary] = []
	if await _succeeds(call):
		models.assign(call.result)
	for model in models:
		model.cached = model.cached or model.name in _Hub.Runtime.shipment().get("models", {})
	return models


## Asks the model directly, with no agent. [param on_chunk] gets each piece of text as it comes.
## [param options] may hold [code]system[/code], [code]schema[/code], [code]max_tokens[/code],
## [code]seed[/code], [code]temperature[/code], [code]priority[/code], [code]timeout_ms[/code]
## and [code]deadline_ms[/code].
func complete(prompt: String, options := {}, on_chunk := Callable()) -> ForbocCompletion:
	var key := _hub.new_key()
	var params := {"turn": key, "prompt": prompt, "options": _Hub.Wire.copy(options)}
	var call := _hub.request("complete", params)
	_hub.listeners[key] = func(_method: String, words: Dictionary) -> void:
		call.sends_left = 0
		if on_chunk.is_valid():
			on_chunk.call(words.text)
	await call.wait()
	_hub.listeners.erase(key)
	var completion := ForbocCompletion.new()
	completion.error = call.error
	completion.error_message = call.error_message
	if not call.error:
		completion.text = call.result.text
		completion.error = call.result.error if call.result.error else ""
		completion.error_message = call.result.errorMessage
	return completion


## Returns this run's [code]calls[/code], generated [code]tokens[/code] and
## [code]promptTokens[/code] on this device. [code]cloud[/code] has the Cloud Brain's, with
## [code]credits[/code], and [code]agents[/code] has all of these for each agent id.
func usage() -> Dictionary:
	return _hub.usage.counts.duplicate(true)


## Returns how the Cloud Brain's "laws" or "speech" last fared: "idle" before any answer, "online",
## "slow", "unreachable", "busy", "unpaid", "limit" or "refused".
func cloud_status(service := "laws") -> String:
	return _hub.cloud[service][0] if _hub.cloud.has(service) else "idle"


## Makes every agent start again from its scene, and sets the clock to 0. Returns whether it did.
func new_game() -> bool:
	return await _succeeds(_hub.replace("new_game", {}))


## Writes every persistent agent, in the scene or not, and the clock to a file. Returns whether it
## did.
func save_slot(path: String) -> bool:
	var params := {"path": ProjectSettings.globalize_path(path), "key": _hub.new_key()}
	return await _succeeds(_hub.request("save", params))


## Goes back to a saved moment: agents forget what came later, and pending turns are cancelled.
## Returns whether it did. A missing or damaged file changes nothing that is stored.
func load_slot(path: String) -> bool:
	return await _succeeds(_hub.replace("load", {"path": ProjectSettings.globalize_path(path)}))


## Returns what [method save_slot] would write, for your own save file. It is empty on failure.
func snapshot() -> PackedByteArray:
	var path := _passing_file()
	if not await save_slot(path):
		return PackedByteArray()
	var bytes := FileAccess.get_file_as_bytes(path)
	DirAccess.remove_absolute(path)
	return bytes


## Does as [method load_slot] does, from the bytes of a [method snapshot].
func restore(bytes: PackedByteArray) -> bool:
	var path := _passing_file()
	var file := FileAccess.open(path, FileAccess.WRITE)
	var restored := file != null and file.store_buffer(bytes)
	file = null
	if restored:
		restored = await load_slot(path)
	else:
		_hub.report("file_error", "Cannot write %s. Check that the disk has room." % path)
	DirAccess.remove_absolute(path)
	return restored


## Erases an agent's state and memories. One that is in the scene starts again.
func delete_agent(id: String) -> bool:
	return await _succeeds(_hub.replace("delete", {"agent": id}, id if id else "?"))


## Says what the Soul in a file or at a CID holds, and who signed it. No agent is changed.
func inspect_soul(source: String, options := {}) -> ForbocSoulReport:
	var params := {"source": _SoulFiles.source(source), "policy": _SoulFiles.policy(options)}
	var call := _hub.request("inspect_soul", params)
	await _succeeds(call)
	return ForbocSoulReport._from(call.result, call.error, call.error_message)


func _succeeds(call: _Call) -> bool:
	await call.wait()
	if call.error:
		_hub.report(call.error, call.error_message)
	return call.error.is_empty()


## A file is quicker than the pipe, and has no limit on its size.
func _passing_file() -> String:
	return OS.get_temp_dir().path_join("forboc-snapshot-" + _hub.new_key())
