extends Node
## Times the addon's share of each frame on the main thread.
##
## That share is the autoload's poll, with all that it sets off, the dialogue box's own step, and
## the start of each turn. The game's own handlers run inside both, and are taken off.

## Milliseconds for each frame: the addon's, the same for frames with a turn pending, and those of
## the whole process step, with the demo's scripts and the layout of text.
var addon: Array[float] = []
var addon_mid_turn: Array[float] = []
var step: Array[float] = []

var _box: ForbocDialogueBox
var _step_began := 0
var _call_began := 0
var _usec := 0
var _polling := false


func _init(box: ForbocDialogueBox) -> void:
	_box = box


func _ready() -> void:
	_box.set_process(false)
	process_priority = -1000
	Forboc._hub.set_process(false)


func _process(delta: float) -> void:
	var mid_turn: bool = not Forboc._hub.listeners.is_empty()
	_usec = 0
	_call_began = 0
	_polling = true
	_step_began = Time.get_ticks_usec()
	Forboc._hub._process(delta)
	_box._process(delta)
	_usec += Time.get_ticks_usec() - _step_began
	_polling = false
	# The newest timer fires last: after all nodes, deferred calls and the visit's own timers.
	get_tree().create_timer(0.0).timeout.connect(_end_frame.bind(mid_turn))


## Tells apart the time that [param agent] takes from the time that [param game], its owner, takes.
func watch(agent: ForbocAgent, game: Node) -> void:
	agent.context_provider = _provide.bind(agent.context_provider)
	for event: Signal in [
		agent.thinking_started, agent.action_decided, agent.dialogue_chunk, agent.responded
	]:
		for connection: Dictionary in event.get_connections():
			var handler: Callable = connection.callable
			if handler.get_object() == game:
				event.disconnect(handler)
				event.connect(func(...arguments: Array) -> void: _run_game(handler, arguments))
	agent.thinking_started.connect(_end_call)


## A turn starts by reading the context, and its call returns after it has emitted thinking_started.
func _provide(provider: Callable) -> Variant:
	if not _polling:
		_call_began = Time.get_ticks_usec()
	return _run_game(provider, [])


func _end_call() -> void:
	if _call_began:
		_usec += Time.get_ticks_usec() - _call_began
		_call_began = 0


func _run_game(callable: Callable, arguments: Array) -> Variant:
	var began := Time.get_ticks_usec()
	var result: Variant = callable.callv(arguments)
	var took := Time.get_ticks_usec() - began
	if _polling:
		_usec -= took
	elif _call_began:
		_call_began += took
	return result


func _end_frame(mid_turn: bool) -> void:
	step.append((Time.get_ticks_usec() - _step_began) / 1000.0)
	addon.append(_usec / 1000.0)
	if mid_turn:
		addon_mid_turn.append(addon.back())
