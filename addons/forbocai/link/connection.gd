extends RefCounted
## Keeps a core running: matches answers to calls, notices a dead or frozen core, and restarts it.

## A core has been started. Calls made during this signal go before those that were waiting.
signal launched
signal died(message: String)
signal gave_up(code: String, message: String)
signal notified(method: String, params: Dictionary)

const Call := preload("call.gd")
const EmbeddedHost := preload("embedded_host.gd")
const Host := preload("host.gd")
const ProcessHost := preload("process_host.gd")
const Runtime := preload("runtime.gd")
const FIRST_DELAY := 0.25
const LONGEST_DELAY := 8.0
const STEADY_SECONDS := 30.0
const MOST_FALSE_STARTS := 3
const FRAME_USEC := 200

## A core that has a ping waiting, and says nothing for this long, is taken to be frozen.
var frozen_seconds := 30.0
var host: Host
var _pending: Dictionary[int, Call] = {}
var _next_id := 0
var _failure: PackedStringArray = []
var _countdown := 0.0
var _delay := FIRST_DELAY
var _alive_for := 0.0
var _silent_for := 0.0
var _false_starts := 0


## Sends [param call], now or once there is a core. It never finishes before the next poll.
func request(call: Call) -> Call:
	_next_id += 1
	_pending[_next_id] = call
	if host:
		_send(_next_id, call)
	return call


## Sends a message that needs no answer, and means nothing to a later core.
func notify(method: String, params: Dictionary) -> void:
	if host:
		host.send({"jsonrpc": "2.0", "method": method, "params": params})


func poll(seconds: float) -> void:
	if _failure:
		_fail_all(_failure[0], _failure[1])
	elif host == null:
		_countdown -= seconds
		if _countdown <= 0.0:
			_launch()
	elif host.is_over():
		_bury()
	else:
		_alive_for += seconds
		_silent_for += seconds
		_dispatch()
		if host and _silent_for > frozen_seconds:
			host.kill()


## Starts a core now if there is none, and a call to one of [param methods] is waiting.
func revive_for(methods: PackedStringArray) -> void:
	while host and host.has_ended():
		poll(0.0)
	var is_wanted := func(call: Call) -> bool: return call.method in methods
	if host == null and not _failure and _pending.values().any(is_wanted):
		_launch()


## Ends the core for good. Every call from now on fails with [param code]. If [param patient], the
## core may first write for as long as it is not frozen.
func close(code: String, message: String, patient := false) -> void:
	_failure = [code, message]
	if host:
		host.stop(frozen_seconds if patient else 0.0)
		host = null
	_fail_all(code, message)


## A file that the runtime has lost is the better explanation, if there is one.
func give_up(code: String, message: String) -> void:
	var damage := Runtime.damage()
	var failure: PackedStringArray = ["runtime_missing", damage] if damage else [code, message]
	gave_up.emit(failure[0], failure[1])
	close(failure[0], failure[1])


func _launch() -> void:
	var problem := Runtime.prepare()
	var in_process := Runtime.is_in_process()
	if not problem and in_process and not EmbeddedHost.load_extension(Runtime.folder() + "/core"):
		problem = ["core_unavailable", "The in-process host does not load. Use child_process."]
	if problem:
		give_up(problem[0], problem[1])
		return
	host = EmbeddedHost.new() if in_process else ProcessHost.new()
	host.start(Runtime.python(), "editor" if Engine.is_editor_hint() else "game")
	_alive_for = 0.0
	_silent_for = 0.0
	_false_starts += 1
	var waiting := _pending.values()
	_pending.clear()
	launched.emit()
	for call: Call in waiting:
		request(call)


func _send(id: int, call: Call) -> void:
	call.sends_left -= 1
	var params := call.params.duplicate()
	host.send({"jsonrpc": "2.0", "id": id, "method": call.method, "params": params})


func _dispatch() -> void:
	var began := Time.get_ticks_usec()
	while host and Time.get_ticks_usec() - began < FRAME_USEC:
		var message := host.receive()
		if message.is_empty():
			return
		_silent_for = 0.0
		_false_starts = 0
		if message.has("method"):
			notified.emit(message.method, message.params)
		elif message.id is int and _pending.has(message.id):
			var call := _pending[message.id]
			_pending.erase(message.id)
			if message.has("error"):
				var data: Dictionary = message.error.get("data", {})
				call.fail(data.get("code", "internal_error"), message.error.message)
			else:
				call.succeed(message.result)


func _bury() -> void:
	var complaint := host.stop()
	host = null
	var cause := "The core stopped unexpectedly%s." % (" (%s)" % complaint if complaint else "")
	if _false_starts >= MOST_FALSE_STARTS or (_false_starts > 0 and Runtime.damage()):
		give_up("core_unavailable", cause + " It does not start. An antivirus may be blocking it.")
		return
	_countdown = FIRST_DELAY if _alive_for > STEADY_SECONDS else _delay
	_delay = minf(_countdown * 2.0, LONGEST_DELAY)
	var message := cause + " It is being restarted."
	var lost: Array[Call] = []
	for id: int in _pending.keys():
		if _pending[id].sends_left <= 0:
			lost.append(_pending[id])
			_pending.erase(id)
	died.emit(message)
	for call in lost:
		call.fail("core_died", message)


func _fail_all(code: String, message: String) -> void:
	var calls := _pending.values()
	_pending.clear()
	for call: Call in calls:
		call.fail(code, message)
