extends "bench.gd"
## Ten agents talk without a pause on the default timeout, while ten more try to bark.

const SECONDS := 60

var _endings: Dictionary[String, int] = {}
var _lines_by_agent: Dictionary[String, int] = {}
var _until := 0


func _play() -> void:
	setting("limits/timeout_ms", 2000)
	var agents := guards(20)
	var bark := ForbocBark.new()
	bark.directive = "Remark on the noise"
	bark.cooldown = 0.0
	for agent: ForbocAgent in agents.slice(10):
		agent.barks = [bark]
	for agent: ForbocAgent in agents.slice(0, 10):
		agent.anticipate()
		await rest()
	_until = Time.get_ticks_msec() + SECONDS * 1000
	await together(agents, _go_on)
	print("\n== Overload for %d s ==\n%s" % [SECONDS, _endings])
	print("The model's lines, by agent: ", _lines_by_agent.values())
	check(not _lines_by_agent.values().has(0), "nobody starves")


func _go_on(agent: ForbocAgent) -> void:
	while Time.get_ticks_msec() < _until:
		var reply: ForbocResponse
		if agent.barks:
			await get_tree().create_timer(5.0).timeout
			reply = await agent.observe("A cart rattles by")
		else:
			reply = await agent.process(LINES[randi() % LINES.size()])
			var spoke: bool = not reply.error and reply.thought.rawOutput != ""
			_lines_by_agent[agent.agent_id] = _lines_by_agent.get(agent.agent_id, 0) + int(spoke)
		var ending := (
			"%s: %s" % ["bark" if agent.barks else "talk", reply.error if reply.error else "said"]
		)
		_endings[ending] = _endings.get(ending, 0) + 1
