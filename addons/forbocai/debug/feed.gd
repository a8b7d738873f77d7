extends Node
## Tells the editor's dock what the agents think, and carries out its orders.
##
## It exists only in a debug build that the editor is attached to.

const Channel := preload("channel.gd")
const Hub := preload("../link/hub.gd")
## The debugger drops messages when too many wait, so news goes in batches.
const BATCH_MSEC := 80
const MOST_TRACES := 200
const MEMORIES_SHOWN := 200

var _traces: Array[Dictionary] = []
var _told := {}
var _told_at := 0
var _agents := {}
var _heard := true

@onready var _hub: Hub = get_parent()


func _enter_tree() -> void:
	EngineDebugger.register_message_capture(Channel.PREFIX, _on_message)


func _exit_tree() -> void:
	EngineDebugger.unregister_message_capture(Channel.PREFIX)
	_tell()


func _process(_delta: float) -> void:
	if Time.get_ticks_msec() - _told_at >= BATCH_MSEC:
		_tell()


func trace(news: Dictionary) -> void:
	_traces.append(news)
	if _traces.size() >= MOST_TRACES:
		_tell()


func _tell() -> void:
	_told_at = Time.get_ticks_msec()
	if not _heard:
		_traces = []
		_told = {}
		_agents = {}
		return
	var news := {}
	var present := {
		"mode": _hub.mode,
		"usage": _hub.usage.counts,
		"limits": {"tokens": _hub.usage.limit("tokens"), "credits": _hub.usage.limit("credits")},
		"cloud": _hub.cloud,
	}
	for key: String in present:
		if _told.get(key) != present[key]:
			news[key] = present[key]
	_told.merge(news.duplicate(true), true)
	var agents := _changed_agents()
	if agents:
		news.agents = agents
	if _traces:
		news.traces = _traces
		_traces = []
	if news:
		EngineDebugger.send_message(Channel.NEWS, [news])


## Returns each agent that is new or whose state has changed, and null for each that has left.
func _changed_agents() -> Dictionary:
	var changed := {}
	for id: String in _agents.keys():
		if not _hub.holders.has(id):
			_agents.erase(id)
			changed[id] = null
	for id: String in _hub.holders:
		var agent: ForbocAgent = _hub.holders[id]
		# The mirror makes a new dictionary for each change.
		var state: Dictionary = agent._link.state.values
		if not is_same(_agents.get(id), state):
			_agents[id] = state
			var called := agent.persona.display_name if agent.persona else ""
			var types := agent._fields_of(agent.actions).map(
				func(fields: Dictionary) -> String: return fields.type
			)
			changed[id] = {"name": called, "state": state, "actions": types}
	return changed


func _on_message(_message: String, data: Array) -> bool:
	# Messages may arrive in the middle of other work.
	_obey.call_deferred(data[0], data[1], data[2])
	return true


func _obey(number: int, command: String, given: Dictionary) -> void:
	var agent: ForbocAgent = _hub.holders.get(given.get("agent", ""))
	var answer := [number, "", null]
	if command == "listen":
		_heard = given.on
	elif command == "limit":
		_hub.set_limit(given.kind, given.most)
	elif agent == null:
		answer[1] = "That agent is no longer in the scene."
	elif command == "override":
		answer[1] = agent.override(given.order).error_message
	elif command == "reset":
		_hub.get_parent().delete_agent(given.agent)
	elif command == "say":
		answer[1] = (await agent.say(given.text)).error_message
	else:
		var call := _request(agent, command, given)
		await call.wait()
		answer = [number, call.error_message, call.result]
	if _heard:
		EngineDebugger.send_message(Channel.ANSWER, answer)


## Passes on set_state, remember, memories, recall, revise or forget.
func _request(agent: ForbocAgent, method: String, params: Dictionary) -> Hub.Call:
	if method == "set_state":
		return agent._link.set_plain_state(params.state)
	return agent._link.request(method, params.merged({"limit": MEMORIES_SHOWN}))
