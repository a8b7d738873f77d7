@abstract
extends RefCounted
## One run of the core. Threads do all the waiting, encoding and decoding.

const Wire := preload("wire.gd")
const EXIT_MSEC := 2000

## The last thing that the core said outside the protocol. Read it only once the run is over.
var _complaint := ""
var _heard_at := 0
## Whether the core has said that all its writing is done.
var _written := false
var _mutex := Mutex.new()
var _waiting := Semaphore.new()
var _outbox: Array[Dictionary] = []
var _inbox: Array[Dictionary] = []
var _killer := Thread.new()
var _thread := Thread.new()


## [param role] is "game" or "editor".
func start(python: String, role: String) -> void:
	_thread.start(_run.bind(python, role))


## Queues a message, which must not be changed afterwards. An empty one ends the writing.
func send(message: Dictionary) -> void:
	_mutex.lock()
	_outbox.append(message)
	_mutex.unlock()
	_waiting.post()


## Returns the oldest message that has arrived, or an empty one.
func receive() -> Dictionary:
	_mutex.lock()
	var message: Dictionary = {} if _inbox.is_empty() else _inbox.pop_front()
	_mutex.unlock()
	return message


## Whether the core has ended and all of its messages have been taken.
func is_over() -> bool:
	return has_ended() and _inbox.is_empty()


func has_ended() -> bool:
	return not _thread.is_alive()


## Ends the core. That means waiting, so a thread does it.
func kill() -> void:
	if _has_begun() and not _killer.is_started():
		_killer.start(_end)


## Ends the core, and returns its last complaint. It may go on with the writes that it was sent
## until it has been silent for [param patience] seconds.
func stop(patience := 0.0) -> String:
	send({"jsonrpc": "2.0", "method": "shutdown"})
	var began := Time.get_ticks_msec()
	while _thread.is_alive():
		var writing := patience > 0.0 and not _written
		var waited := Time.get_ticks_msec() - (maxi(began, _heard_at) if patience else began)
		if waited > (patience * 1000.0 if writing else float(EXIT_MSEC)):
			kill()
		OS.delay_msec(2)
	_thread.wait_to_finish()
	if _killer.is_started():
		_killer.wait_to_finish()
	return _complaint.strip_edges().get_slice("\n", _complaint.strip_edges().count("\n"))


## Starts the core, and returns once it has ended.
@abstract func _run(python: String, role: String) -> void

@abstract func _has_begun() -> bool

@abstract func _end() -> void


## Passes each queued line to [param store], until that returns false or the writing is ended.
func _write(store: Callable) -> void:
	while true:
		if not _waiting.try_wait():
			_waiting.wait()
			# With few cores, this thread wakes in the main thread's place. It steps aside, and lets
			# that finish its scripts first.
			OS.delay_msec(1)
		_mutex.lock()
		var message: Dictionary = _outbox.pop_front()
		_mutex.unlock()
		if message.is_empty():
			return
		var line := Wire.encode(message)
		if line.size() > Wire.MESSAGE_BYTES:
			var reason := "The call holds over 16 MB of data. Pass only what the agent needs."
			var error := {"message": reason, "data": {"code": "input_too_long"}}
			_deliver({"id": message.get("id"), "error": error})
		elif not store.call(line):
			return


func _deliver(message: Dictionary) -> void:
	if not message.is_empty():
		if not _written:
			_heard_at = Time.get_ticks_msec()
			_written = message.get("method") == "written"
		_mutex.lock()
		_inbox.append(message)
		_mutex.unlock()
