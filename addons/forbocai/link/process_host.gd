extends RefCounted
## Runs the core as a child process. Threads do all the waiting, encoding and decoding.

const Wire := preload("wire.gd")
const READ_BYTES := 65536
const LOG_CHARS := 2000
const EXIT_MSEC := 2000

var pid := -1
var _mutex := Mutex.new()
var _waiting := Semaphore.new()
var _outbox: Array[Dictionary] = []
var _inbox: Array[Dictionary] = []
var _log := ""
var _ending := Mutex.new()
var _ended := false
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


## Whether the process has ended and all of its messages have been taken.
func is_over() -> bool:
	return not _thread.is_alive() and _inbox.is_empty()


## Ends the process. That means waiting for the system, so a thread does it.
func kill() -> void:
	if pid > 0 and not _killer.is_started():
		_killer.start(_end_process)


## Lets the core finish the writes that it was sent, ends it, and returns its last complaint.
func stop() -> String:
	send({"jsonrpc": "2.0", "method": "shutdown"})
	var began := Time.get_ticks_msec()
	while _thread.is_alive():
		if Time.get_ticks_msec() - began > EXIT_MSEC:
			kill()
		OS.delay_msec(2)
	_thread.wait_to_finish()
	if _killer.is_started():
		_killer.wait_to_finish()
	return _log.strip_edges().get_slice("\n", _log.strip_edges().count("\n"))


func _run(python: String, role: String) -> void:
	# -I keeps the player's PYTHONPATH and the game's folder out of the core's imports.
	var arguments := ["-I", "-X", "utf8", "-m", "forbocai_py.host", str(OS.get_process_id()), role]
	var pipes := OS.execute_with_pipe(python, arguments)
	if pipes.is_empty():
		return
	pid = pipes.pid
	var reader := Thread.new()
	var logger := Thread.new()
	reader.start(_read.bind(pipes.stdio))
	logger.start(_read_log.bind(pipes.stderr))
	_write(pipes.stdio)
	reader.wait_to_finish()
	_end_process()
	logger.wait_to_finish()


func _end_process() -> void:
	_ending.lock()
	if not _ended and OS.is_process_running(pid):
		OS.kill(pid)
	_ended = true
	_ending.unlock()


func _write(pipe: FileAccess) -> void:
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
		elif not pipe.store_buffer(line):
			return


func _read(pipe: FileAccess) -> void:
	var unread := PackedByteArray()
	var block := pipe.get_buffer(READ_BYTES)
	while not block.is_empty():
		var end := block.find(10)
		while end >= 0:
			_deliver(Wire.decode(unread + block.slice(0, end)))
			unread = PackedByteArray()
			block = block.slice(end + 1)
			end = block.find(10)
		unread.append_array(block)
		block = pipe.get_buffer(READ_BYTES)
	send({})


## An unread pipe fills up, and then the core freezes.
func _read_log(pipe: FileAccess) -> void:
	var block := pipe.get_buffer(READ_BYTES)
	while not block.is_empty():
		var text := block.get_string_from_utf8()
		print_verbose("ForbocAI core: ", text)
		_log = (_log + text).right(LOG_CHARS)
		block = pipe.get_buffer(READ_BYTES)


func _deliver(message: Dictionary) -> void:
	if not message.is_empty():
		_mutex.lock()
		_inbox.append(message)
		_mutex.unlock()
