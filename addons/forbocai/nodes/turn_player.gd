extends RefCounted
## Plays one ForbocAgent's turns: commits what the core proposes, and emits the agent's signals.

const AgentLink := preload("agent_link.gd")
const Hub := preload("../link/hub.gd")
const StateEdits := preload("state_edits.gd")
const Turn := preload("turn.gd")

var _agent: Node
var _link: AgentLink
var _turns: Array[Turn] = []
var _fallbacks := 0
## Messages wait here while the agent is paused. Each is a turn, a method and its parameters.
var _held: Array[Array] = []


func _init(agent: Node, link: AgentLink) -> void:
	_agent = agent
	_link = link


func play(kind: String, params: Dictionary, context: Dictionary) -> ForbocResponse:
	var turn := Turn.new()
	turn.id = Hub.current.new_key() if Hub.current else ""
	turn.kind = kind
	turn.given = Hub.Wire.copy(context)
	params.merge({"turn": turn.id, "kind": kind, "context": _agent._context(turn.given)})
	turn.call = _link.request("turn", params)
	_turns.append(turn)
	if turn.call.done:
		_conclude(turn)
		return turn.response
	Hub.current.listeners[turn.id] = _receive.bind(turn)
	turn.call.then(_on_finished)
	if not _link.in_tree:
		# The event is taken in, but a node that has left cannot react.
		cancel()
	elif kind not in ["event", "trial"]:
		_start(turn)
	if not turn.is_over:
		await turn.ended
	return turn.response


func override(dialogue: String, action: ForbocAgentAction) -> ForbocResponse:
	var displaced := _turns.filter(func(turn: Turn) -> bool: return dialogue or not turn.committed)
	var order := {"dialogue": dialogue, "action": action.to_dict() if action else null}
	var key: String = Hub.current.new_key() if Hub.current else ""
	for turn: Turn in displaced:
		_withdraw(turn)
	var call := _link.request(
		"override", {"turn": key, "order": order, "context": _agent._context({})}
	)
	var response := ForbocResponse.new()
	response.dialogue = dialogue
	response.action = action if action else ForbocAgentAction.from_dict({"type": "SPEAK"})
	response.actions.append(response.action)
	_link.state.expect(call)
	call.then(_on_overridden.bind(response))
	if action:
		_agent.action_decided.emit(action)
	if dialogue:
		_agent.dialogue_chunk.emit(dialogue)
	_agent.responded.emit(response)
	for turn: Turn in displaced:
		turn.response.dialogue = dialogue
		if action and not turn.committed:
			turn.response.action = action
			turn.response.actions.assign([action])
		turn.response.error = "overridden"
		turn.response.error_message = "An override took this turn's place."
		turn.ended.emit()
	return response


func cancel() -> void:
	var turns := _turns.duplicate()
	for turn: Turn in turns:
		_withdraw(turn)
	for turn: Turn in turns:
		turn.response.error = "cancelled"
		turn.response.error_message = "The turn was cancelled."
		_announce(turn)


func is_idle() -> bool:
	return _turns.is_empty()


## Handles the messages that have waited, for as long as the agent is not paused.
func resume() -> void:
	while _held and _link.in_tree and _agent.can_process():
		var message: Array = _held.pop_front()
		var turn: Turn = message[0]
		if turn.is_over:
			continue
		match message[1]:
			"thinking":
				_start(turn)
			"propose":
				_consider(turn, message[2])
			"words":
				turn.response.dialogue += message[2].text
				_agent.dialogue_chunk.emit(message[2].text)
			"finished":
				_conclude(turn)


## Forgets a dead core's proposals. Its successor is asked again.
func drop_proposals() -> void:
	_held.assign(_held.filter(func(message: Array) -> bool: return message[1] != "propose"))


func _on_finished(call: AgentLink.Call) -> void:
	for turn: Turn in _turns.filter(func(each: Turn) -> bool: return each.call == call):
		_receive("finished", {}, turn)


func _on_overridden(call: AgentLink.Call, response: ForbocResponse) -> void:
	_link.report_failure(call)
	if not call.error and is_instance_valid(_agent):
		response.thought = call.result.thought
		_agent._think(response.thought)


func _receive(method: String, params: Dictionary, turn: Turn) -> void:
	if method == "words":
		turn.call.sends_left = 0
	_held.append([turn, method, params])
	resume()


func _start(turn: Turn) -> void:
	if not turn.started:
		turn.started = true
		_agent.thinking_started.emit()


## The second phase of an action. It all happens in one frame, so nothing changes in between.
func _consider(turn: Turn, proposal: Dictionary) -> void:
	var context: Dictionary = _agent._context(turn.given)
	if turn.is_over:
		return
	if turn.is_stale(proposal, context, _link.state.values):
		turn.call.params.context = context
		Hub.current.connection.notify("settle", {"turn": turn.id, "context": context})
		return
	var action := ForbocAgentAction.from_dict(proposal.action)
	var bridge: ForbocBridge = _agent._bridge()
	if proposal.judged and bridge and bridge._callables:
		var state := _link.state.typed().duplicate(true)
		var answer: Variant = bridge._answer(action, state.merged(context, true))
		if turn.is_over:
			return
		if answer is not bool:
			Hub.current.connection.notify("settle", {"turn": turn.id, "answer": answer})
			return
	var rejection := ForbocVerdict._from(proposal.rejection) if proposal.rejection else null
	# A core that died during a trial is asked again, and its successor starts from the first.
	turn.response.actions.resize(int(proposal.effects.step))
	turn.response.actions.append(action)
	turn.response.action = turn.response.actions[0]
	turn.response.rejection = rejection if rejection else turn.response.rejection
	if turn.kind == "trial":
		Hub.current.connection.notify("settle", {"turn": turn.id})
	else:
		_commit(turn, proposal, rejection)


func _commit(turn: Turn, proposal: Dictionary, rejection: ForbocVerdict) -> void:
	turn.committed = true
	turn.call.sends_left = 0
	var call := _link.send("commit", {"turn": turn.id, "effects": proposal.effects})
	# The game is about to act, so the effects must reach a core however many of them die.
	call.sends_left = 1000
	_link.state.expect(call, StateEdits.replacing(proposal.stateChanges))
	call.then(_link.report_failure)
	var changed := _link.state.update()
	if rejection:
		_agent.action_rejected.emit(rejection.action, rejection.reason)
	_agent.action_decided.emit(turn.response.actions[-1])
	if changed:
		_link.state.changed.emit()


func _conclude(turn: Turn) -> void:
	var response := turn.response
	var shown := response.dialogue
	_forget(turn)
	response.error = turn.call.error
	response.error_message = turn.call.error_message
	if not turn.call.error:
		var result: Dictionary = turn.call.result
		response.dialogue = result.dialogue
		response.thought = result.thought
		response.error = result.error if result.error else ""
		response.error_message = result.errorMessage
		if turn.kind == "instruction":
			response.action = ForbocAgentAction.from_dict(result.action)
			response.actions.assign([response.action])
	elif turn.call.error not in AgentLink.STOPS and turn.kind != "trial":
		if turn.started or turn.kind != "event":
			var lines: PackedStringArray = _agent.persona.fallback_lines if _agent.persona else []
			response.dialogue = tr(lines[_fallbacks % lines.size()]) if lines else "..."
			_fallbacks += 1
			_start(turn)
			if shown.is_empty():
				_agent.dialogue_chunk.emit(response.dialogue)
	if response.thought and turn.kind != "trial":
		_agent._think(response.thought)
	_link.report(response.error, response.error_message)
	_announce(turn)


func _announce(turn: Turn) -> void:
	if turn.started:
		_agent.responded.emit(turn.response)
	turn.ended.emit()


func _withdraw(turn: Turn) -> void:
	_forget(turn)
	if Hub.current:
		var call: AgentLink.Call = Hub.current.request(
			"cancel", {"turn": turn.id, "agent": _link.id}
		)
		call.supersedes = turn.call


func _forget(turn: Turn) -> void:
	turn.is_over = true
	_turns.erase(turn)
	if Hub.current:
		Hub.current.listeners.erase(turn.id)
