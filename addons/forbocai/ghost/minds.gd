extends RefCounted
## Talks to the level's agents, and holds game time still while they think.

const Space := preload("space.gd")
const Stage := preload("stage.gd")

var _stage: Stage
var _forboc: Node
var _agents: Array[Node] = []


func _init(stage: Stage) -> void:
	_stage = stage


## Keeps the core from starting until the level wants it.
func hold() -> void:
	_forboc = _stage.tree.root.get_node_or_null("Forboc")
	if _forboc:
		_forboc._hub.ready.connect(_forboc._hub.set_process.bind(false))


func wait() -> void:
	if _forboc == null:
		return
	var hub: Node = _forboc._hub
	if not hub.is_processing():
		hub.set_process(hub.connection._pending or _forboc.mode_changed.has_connections())
	while hub.is_processing() and (hub.mode == "loading" or _is_thinking(hub)):
		if _stage.is_late():
			return
		hub._process(0.0)
		OS.delay_usec(200)


## Returns each agent's path, place, definitions, state and context.
func describe() -> Array:
	await _stage.tick()
	_agents = _stage.nodes().filter(func(node: Node) -> bool: return node.has_method("_definition"))
	var found := []
	for agent in _agents:
		var place: Variant = agent._link.position()
		var about := {
			"path": str(_stage.level.get_path_to(agent)),
			"position": [] if place == null else Array(Space.listed(Space.raised(place))),
			"flat": place is Vector2,
			"state": agent._link.get_plain_state(),
			"context": agent._context({}),
			"sample": agent.sample_context,
			"mode": _forboc.mode if _forboc else "unavailable",
		}
		found.append(about.merged(agent._definition()))
	return found


## Says a line to an agent. [param how] is "decide", "imagine" for a turn that the game does not
## hear of, or "play".
func talk(index: int, line: String, state: Variant, context: Dictionary, how: String) -> Variant:
	if not is_instance_valid(_agents[index]):
		return null
	var agent := _agents[index]
	var replies := []
	var mode := agent.process_mode
	agent.process_mode = Node.PROCESS_MODE_ALWAYS
	agent.set_block_signals(how != "play")
	if state != null:
		agent._link.set_plain_state(state)
	var ask := func() -> void:
		replies.append(await agent.call("decide" if how == "decide" else "process", line, context))
	ask.call()
	wait()
	if is_instance_valid(agent):
		agent.set_block_signals(false)
		agent.process_mode = mode
	return _plain(replies[0]) if replies else null


func _plain(reply: RefCounted) -> Dictionary:
	var refusal: RefCounted = reply.rejection
	return {
		"action": reply.action.type,
		"refused": refusal.action.type if refusal and refusal.action else "",
		"reason": refusal.reason if refusal else "",
		"dialogue": reply.dialogue,
		"error": reply.error,
		"errorMessage": reply.error_message,
		"deflected": reply.thought.get("deflected", ""),
		"faults": reply.thought.get("faults", []),
	}


## A paused agent's turn does not end until the game goes on.
func _is_thinking(hub: Node) -> bool:
	for call: RefCounted in hub.connection._pending.values():
		var agent: Node = hub.holders.get(call.params.get("agent", ""))
		if call.method != "ping" and (agent == null or agent.can_process()):
			return true
	return not hub.backlog.is_empty()
