extends "host.gd"
## Runs the core as a child process.

const READ_BYTES := 65536
const LOG_CHARS := 2000

var pid := -1
var _ending := Mutex.new()
var _ended := false


func _run(python: String, role: String) -> void:
	# -I keeps the player's PYTHONPATH and the game's folder out of the core's imports.
	var arguments := ["-I", "-X", "utf8", "-m", "forbocai_py.host", str(OS.get_process_id()), role]
	var pipes := OS.execute_with_pipe(python, arguments)
	if pipes.is_empty():
		_complaint = "the system would not start " + python
		return
	pid = pipes.pid
	var reader := Thread.new()
	var logger := Thread.new()
	reader.start(_read.bind(pipes.stdio))
	logger.start(_read_log.bind(pipes.stderr))
	_write(pipes.stdio.store_buffer)
	reader.wait_to_finish()
	_end()
	logger.wait_to_finish()


func _has_begun() -> bool:
	return pid > 0


func _end() -> void:
	_ending.lock()
	if not _ended and OS.is_process_running(pid):
		OS.kill(pid)
	_ended = true
	_ending.unlock()


func _read(pipe: FileAccess) -> void:
	var unread := PackedByteArray()
	var block := pipe.get_buffer(READ_BYTES)
	while not block.is_empty():
		var end := block.find(10)
		while end >= 0:
			_deliver(Wire.decode((unread + block.slice(0, end)).get_string_from_utf8()))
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
		_complaint = (_complaint + text).right(LOG_CHARS)
		block = pipe.get_buffer(READ_BYTES)
