extends RefCounted
## Ties one ForbocAgent to its counterpart in the core: its id, its definitions and its state.

const AgentIds := preload("agent_ids.gd")
const Call := preload("../link/call.gd")
const Hub := preload("../link/hub.gd")
const StateEdits := preload("state_edits.gd")
const StateMirror := preload("state_mirror.gd")
const Warnings := preload("warnings.gd")
## Endings that the game asked for. They are not failures.
const STOPS: PackedStringArray = ["cancelled", "overridden", "interrupted", "closed"]

var id := ""
var state := StateMirror.new()
var is_attached := false
var in_tree := false
var _agent: Node
var _definition := {}
## The parameters that the core was last given the definitions with.
var _attachment := {}
var _claimed := ""
var _authored: ForbocPersona
var _adopted: ForbocPersona
var _awaited: Array[Call] = []
var _reported := PackedStringArray()


func _init(agent: Node) -> void:
	_agent = agent


## Gives the core the agent's present definitions if they are new to it. Returns the code and
## message of what prevents that, or nothing.
func sync() -> PackedStringArray:
	var hub: Hub = Hub.current
	if hub == null or not in_tree:
		return ["not_in_tree", Warnings.NOT_IN_TREE]
	if is_attached and _agent.agent_id != _claimed:
		_agent._leave()
	if not is_attached and not _claim(hub):
		var remedy := "Give each agent its own Agent ID, or leave it empty."
		return ["duplicate_agent_id", "Another agent has the id '%s'. %s" % [_claimed, remedy]]
	var definition: Dictionary = _agent._definition()
	if definition != _definition:
		_definition = definition
		var spec: Dictionary = definition.spec.duplicate()
		spec.initialState = state.assume(_agent.initial_state)
		_attachment = definition.merged({"agent": id, "spec": spec}, true)
		_attach(true)
	var early := state.early
	state.early = []
	for edits: Array[Dictionary] in early:
		_edit(edits)
	return []


## Frees the id, and ends the calls that are being awaited.
func detach() -> void:
	var hub: Hub = Hub.current
	if is_attached and hub:
		hub.holders.erase(id)
		hub.restarted.disconnect(_attach)
		hub.replaced.disconnect(_on_replaced)
		hub.detach(_attachment)
	is_attached = false
	_definition = {}
	for call: Call in _awaited.duplicate():
		call.fail("cancelled", "The agent left the tree.")


## Sends a request about this agent. If that cannot be done, the call has already failed.
func request(method: String, params: Dictionary) -> Call:
	var writes: bool = method in ["remember", "override"] or params.get("kind") == "event"
	if writes and _has_left():
		return _send_from_outside(method, params)
	var problem := sync()
	if problem:
		var call := Call.new(method, params)
		call.fail(problem[0], problem[1])
		return call
	return send(method, params)


## Does as [method request] does, for an agent that is known to be attached.
func send(method: String, params: Dictionary) -> Call:
	params.agent = id
	params.key = Hub.current.new_key()
	params.position = position()
	return Hub.current.request(method, params)


## Returns the result of a request, or [param otherwise] once its failure has been reported.
func ask(method: String, params: Dictionary, otherwise: Variant) -> Variant:
	var call := await finish(request(method, params))
	return otherwise if call.result == null else call.result


## Waits for [param call], which ends if the agent leaves, and reports its failure.
func finish(call: Call) -> Call:
	_awaited.append(call)
	await call.wait()
	report_failure(call)
	_awaited.erase(call)
	return call


## Takes the state and the persona from the answer to [param call].
func mirror(call: Call) -> void:
	call.then(_on_mirrored)
	state.expect(call)


## Returns the persona that the game gave, even while one from a Soul stands in its place.
func authored_persona() -> ForbocPersona:
	return _authored if _adopted and _agent.persona == _adopted else _agent.persona


func set_state(changes: Dictionary) -> void:
	if Hub.Wire.is_bounded(changes):
		var shown := _shown()
		_edit(state.edits.find(changes, shown, state.is_confirmed))
	else:
		var cause := "The state is too large, or holds itself."
		report("input_too_long", cause + " Pass only what the agent needs.")


## Puts plain [param values] in place of whole keys. Returns the call, if the agent is attached.
func set_plain_state(values: Dictionary) -> Call:
	return _edit(StateEdits.replacing(values))


func get_state() -> Dictionary:
	return state.edits.lend(_shown())


func get_plain_state() -> Dictionary:
	_shown()
	return state.values


## Whether what is stored of the agent goes when its node does.
func is_passing() -> bool:
	return not _agent.persistent or AgentIds.COPY in id


func report_failure(call: Call) -> void:
	report(call.error, call.error_message)


## Reports each mistake in the definitions once, however many turns run into it.
func report_faults(faults: Array) -> void:
	for fault: Dictionary in faults:
		if fault.message not in _reported:
			_reported.append(fault.message)
			report(fault.code, fault.message)


func report(code: String, message: String) -> void:
	if code and code not in STOPS and is_instance_valid(_agent):
		push_warning("ForbocAI: %s: %s (%s)" % [id if id else str(_agent.name), message, code])
		_agent.failed.emit(code, message)


func _shown() -> Dictionary:
	if id and _agent.agent_id != _claimed and _agent.agent_id != id:
		state.reset()
	if not state.is_confirmed:
		state.assume(_agent.initial_state)
	return state.typed()


## Whether the node is out of the tree, and still the character that it was there.
func _has_left() -> bool:
	var is_same_one: bool = id != "" and _agent.agent_id == _claimed and _claimed in ["", id]
	return is_same_one and not in_tree and Hub.current != null


## A parent's _exit_tree runs after its agent has left, so the core gets the agent back for a call.
func _send_from_outside(method: String, params: Dictionary) -> Call:
	var hub: Hub = Hub.current
	state.revision = 0
	if hub.holders.has(id):
		var shared := send(method, params)
		if method in ["set_state", "override"]:
			hub.holders[id]._link.state.expect(shared)
		return shared
	send("attach", _attachment.duplicate())
	var call := send(method, params)
	hub.detach(_attachment)
	return call


func _edit(edits: Array[Dictionary]) -> Call:
	var call: Call
	if _has_left():
		call = _send_from_outside("set_state", {"edits": edits})
	elif (is_attached and _agent.agent_id == _claimed) or sync().is_empty():
		call = send("set_state", {"edits": edits})
	if call:
		state.expect(call, edits)
		call.then(report_failure)
		state.refresh()
	else:
		state.early.append(edits)
		state.update()
	return call


func _claim(hub: Hub) -> bool:
	var wanted: String = _agent.agent_id
	if wanted.is_empty():
		# A node that was only moved in the tree keeps its id.
		var moved := id and _claimed.is_empty() and not hub.holders.has(id)
		wanted = id if moved else AgentIds.default_for(_agent, hub.holders, hub.new_key())
	_claimed = _agent.agent_id
	if hub.holders.has(wanted):
		if not AgentIds.is_leaving(hub.holders[wanted]):
			return false
		hub.holders[wanted]._depart()
	if id and id != wanted:
		state.reset()
	id = wanted
	hub.holders[id] = _agent
	hub.restarted.connect(_attach)
	hub.replaced.connect(_on_replaced)
	is_attached = true
	return true


func _attach(is_news := false) -> void:
	state.revision = 0
	var call := send("attach", _attachment.merged({"held": not _agent.can_process()}))
	mirror(call)
	if is_news:
		call.then(_on_attached)


func _on_attached(call: Call) -> void:
	report_failure(call)
	_reported.clear()
	report_faults([] if call.error else call.result.faults)


func _on_replaced(agents: Dictionary) -> void:
	if agents.has(id):
		_show_persona(agents[id].persona)
		state.edits.forget()
		state.confirm(agents[id])


func _on_mirrored(call: Call) -> void:
	if not call.error and is_instance_valid(_agent):
		_show_persona(call.result.persona)


func _show_persona(properties: Dictionary) -> void:
	if properties or _adopted:
		_authored = authored_persona()
		_adopted = ForbocPersona._from(properties) if properties else null
		_agent.persona = _adopted if _adopted else _authored


func position() -> Variant:
	var node := _agent.get_parent()
	while node and node is not Node2D and node is not Node3D:
		node = node.get_parent()
	return node.global_position if node and node.is_inside_tree() else null
