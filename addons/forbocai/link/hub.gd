@static_unload extends Node
## The private half of the Forboc autoload, which all agents share: the core, its mode, the clock.

signal mode_changed
signal progressed(step: Dictionary)
signal failed(code: String, message: String)
signal cloud_changed(service: String, status: String, message: String)
## A core died. What it proposed must not be committed.
signal core_lost
## A core replaces one that died, and knows no agents yet.
signal restarted
## Pending turns must end now, because stored data is about to be replaced.
signal replacing(agent_id: String)
signal replaced(agents: Dictionary)
## Agents that have only just entered the tree must attach now, or a save would miss them.
signal gathering

const Backlog := preload("backlog.gd")
const Call := preload("call.gd")
const Connection := preload("connection.gd")
const Runtime := preload("runtime.gd")
const Settings := preload("settings.gd")
const Usage := preload("usage.gd")
const Wire := preload("wire.gd")
## Loaded by path, as release builds leave it out.
const FEED := "../debug/feed.gd"
const HOME := "user://forboc"
const PING_SECONDS := 2.0
## A breakpoint or a long frame does not count towards the core's silence.
const LONGEST_FRAME := 0.25
const MOST_LOADING_DEATHS := 2
## The game does not quit before a core has had these.
const WRITES: PackedStringArray = [
	"set_state",
	"remember",
	"turn",
	"commit",
	"override",
	"export_soul",
	"save",
	"load",
	"new_game",
	"delete",
]

static var current: Node

var connection := Connection.new()
var backlog := Backlog.new(_send)
var mode := "loading"
var gpu := ""
var game_time := 0.0
var usage := Usage.new()
var model_enabled := true
var consent := false
## The last status and message of each of the Cloud Brain's services.
var cloud: Dictionary[String, PackedStringArray] = {}
## Who hears the messages of each turn, by the turn's id.
var listeners: Dictionary[String, Callable] = {}
## The node that has each agent id.
var holders: Dictionary[String, Node] = {}
## Calls whose answer sets the clock. Until it comes, the core's time is the right one.
var _clock_calls: Array[Call] = []
## The definitions of agents that have left, for a core that must be sent their last calls again.
var _leaving: Dictionary[Call, Dictionary] = {}
## The latest request for another model. A mode that comes before its answer is out of date.
var _switch: Call
var _launching := false
var _started := false
var _database := ""
## Whether a model is on its way. The mode may be "legacy" meanwhile.
var _loading := false
var _loading_deaths := 0
## Whether a core has died with the model on the graphics card.
var _gpu_crashed := false
var _until_ping := PING_SECONDS
var _polled_at := 0
var _run := Crypto.new().generate_random_bytes(6).hex_encode()
var _keys := 0
var _knows_time := false
var _feed: Node


func _enter_tree() -> void:
	current = self
	process_mode = Node.PROCESS_MODE_ALWAYS
	# The root leaves last, so every other node's _exit_tree can still make calls.
	get_tree().root.tree_exiting.connect(_close)
	connection.launched.connect(_on_launched)
	connection.died.connect(_on_died)
	connection.gave_up.connect(_on_gave_up)
	connection.notified.connect(_on_notified)
	if OS.is_debug_build() and EngineDebugger.is_active():
		_feed = load((get_script() as Script).resource_path.get_base_dir().path_join(FEED)).new()
		add_child(_feed)


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE:
		_close()


func _process(delta: float) -> void:
	if not get_tree().paused:
		game_time += delta
	var now := Time.get_ticks_usec()
	var seconds := minf((now - _polled_at) / 1e6, LONGEST_FRAME)
	_polled_at = now
	_until_ping -= seconds
	if _until_ping <= 0.0 and connection.host:
		_until_ping = PING_SECONDS
		request("ping", {}).sends_left = 0
	connection.poll(seconds)
	backlog.poll()


## Sends a request with the game time. [param params] must hold no data that the game may change.
func request(method: String, params: Dictionary) -> Call:
	if method in Backlog.FOR_ALL:
		gathering.emit()
	var call := Call.new(method, params)
	if _launching:
		_send(call)
	else:
		backlog.add(call)
	return call


## Takes an agent out of the core. [param attachment] is what it was attached with.
func detach(attachment: Dictionary) -> void:
	var call := request("detach", {"agent": attachment.agent})
	_leaving[call] = attachment
	call.then(_on_detached)


## Returns a name that no other call has, in this run or any other.
func new_key() -> String:
	_keys += 1
	return "%s-%d" % [_run, _keys]


func set_time(seconds: float) -> void:
	backlog.release_all()
	game_time = seconds
	_knows_time = true
	_clock_calls.clear()


## Asks for stored data to be replaced: that of [param agent_id], or of all if it is empty.
func replace(method: String, params: Dictionary, agent_id := "") -> Call:
	replacing.emit(agent_id)
	var call := request(method, params)
	if agent_id.is_empty():
		_clock_calls.append(call)
	_follow_replacement(call)
	return call


func report(code: String, message: String) -> void:
	if code != "closed":
		push_warning("ForbocAI: %s (%s)" % [message, code])
		failed.emit(code, message)


func set_limit(kind: String, most: int) -> void:
	usage.set_limit(kind, most)
	request("limit", usage.limits())


func set_consent(given: bool) -> void:
	consent = given
	# A core that starts later is told as it starts.
	if connection.host:
		request("consent", {"given": consent and model_enabled}).sends_left = 0


func enable_model(enabled: bool) -> void:
	if enabled == model_enabled:
		return
	model_enabled = enabled
	set_consent(consent)
	if connection.host:
		_loading = enabled
		_switch = request("switch_model", {"model": _model()})
		_switch.sends_left = 0
		_set_mode("loading")


func _send(call: Call) -> void:
	if _knows_time and _clock_calls.is_empty():
		call.params.now = game_time
	connection.request(call)


func _close() -> void:
	if current != self:
		return
	backlog.release_all()
	request("ping", {})
	connection.revive_for(WRITES)
	connection.close("closed", "The game is closing.", true)
	current = null


func _on_detached(call: Call) -> void:
	_leaving.erase(call)


func _model() -> String:
	return Runtime.model("model") if model_enabled and _loading_deaths < MOST_LOADING_DEATHS else ""


func _follow_replacement(call: Call) -> void:
	await call.wait()
	if call in _clock_calls:
		_clock_calls.erase(call)
		if not call.error:
			game_time = call.result.gameTime
	if not call.error:
		replaced.emit(call.result.agents)


func _on_launched() -> void:
	_loading = true
	var loadable := _loading_deaths < MOST_LOADING_DEATHS
	var params := {
		"protocol": Wire.PROTOCOL,
		"home": ProjectSettings.globalize_path(HOME),
		"database": _database,
		"autosave": Settings.value("autosave"),
		"dayLength": Settings.value("day_length"),
		"model": _model(),
		"largerModel": "" if _loading_deaths else Runtime.model("larger_model"),
		"embeddingModel": Runtime.model("embedding_model") if loadable else "",
		"fetching": Runtime.fetching(),
		"settings": Settings.runtime(),
		"cloud": Settings.cloud(),
		"traced": _feed != null,
		"usage": usage.counts.duplicate(true),
	}
	params.settings.tokenLimit = usage.limits().tokens
	params.settings.creditLimit = usage.limits().credits
	if params.cloud:
		params.cloud.consent = consent and model_enabled
	if _gpu_crashed:
		params.settings.gpuLayers = 0
	var call := connection.request(Call.new("start", params))
	call.sends_left = 0
	if _started:
		_launching = true
		for attachment: Dictionary in _leaving.values():
			request("attach", attachment.duplicate())
		restarted.emit()
		_launching = false
	await call.wait()
	if not call.error:
		_started = true
		_database = call.result.database
		if not _knows_time:
			_knows_time = true
			game_time = call.result.gameTime
	elif call.error not in ["core_died", "closed"] and mode != "unavailable":
		connection.give_up(call.error, call.error_message)


func _on_died(message: String) -> void:
	var was_loading := _loading and _started
	var on_gpu: bool = gpu or (was_loading and Settings.value("runtime/gpu_layers") > 0)
	var blames_gpu := on_gpu and not _gpu_crashed
	_gpu_crashed = _gpu_crashed or on_gpu
	_loading_deaths = _loading_deaths + 1 if was_loading and not blames_gpu else 0
	gpu = ""
	core_lost.emit()
	_set_mode("loading")
	report("core_died", message)
	if blames_gpu:
		var cause := "The core stopped while it used the graphics card."
		report("gpu_unavailable", cause + " The model runs on the processor. Update the driver.")
	if _loading_deaths == MOST_LOADING_DEATHS:
		var remedy := "Choose a smaller model. Until then, the game is in Legacy Rules mode."
		report("model_crashed", "The core keeps stopping while the model loads. " + remedy)


func _on_gave_up(code: String, message: String) -> void:
	report(code, message)
	_set_mode("unavailable")


func _on_notified(method: String, params: Dictionary) -> void:
	match method:
		"mode":
			if _switch == null or _switch.done:
				_loading = params.loading
				gpu = params.gpu
				_set_mode(params.mode)
		"felt":
			if holders.has(params.agent):
				holders[params.agent]._link.state.confirm(params)
		"progress":
			progressed.emit(params)
		"failed":
			report(params.code, params.message)
		"working", "written":
			pass
		"trace":
			_feed.trace(params)
		"usage":
			usage.take(params)
		"cloud":
			var before: PackedStringArray = cloud.get(params.service, PackedStringArray([""]))
			cloud[params.service] = PackedStringArray([params.status, params.message])
			if params.status != before[0]:
				cloud_changed.emit(params.service, params.status, params.message)
		_:
			if listeners.has(params.turn):
				listeners[params.turn].call(method, params)


func _set_mode(value: String) -> void:
	if mode != value:
		mode = value
		mode_changed.emit()
