extends "bench.gd"
## Four agents trade while turns are cancelled and overridden and the core is killed.
##
## The game keeps its own ledger, and in the end each agent's state and memories must match it.
## One core plays the second half alone, so that its growth shows.

const KILLS := 5
const LONGEST_CALL_SECONDS := 180

var _random := RandomNumberGenerator.new()
var _turns := 0
var _played := 0
var _endings: Dictionary[String, int] = {}
var _sold: Dictionary[ForbocAgent, int] = {}
var _notes: Dictionary[ForbocAgent, int] = {}
var _advanced_at := 0


func _process(_delta: float) -> void:
	if Time.get_ticks_msec() - _advanced_at > LONGEST_CALL_SECONDS * 1000:
		check(false, "every call returns")
		get_tree().quit(1)


func _play() -> void:
	Engine.max_fps = 240
	_turns = given.turns.to_int()
	_random.seed = 1
	if not given.has("model"):
		FileAccess.open("user://lines.txt", FileAccess.WRITE).store_string("Aye.\nSo be it.")
		setting("model", "user://lines.txt")
	var agents: Array[ForbocAgent] = []
	for number in 4:
		agents.append(_trader(number))
	await rest()
	var sizes: Array[Dictionary] = []
	for quarter in range(1, 5):
		await together(agents, _trade.bind(_turns * quarter / 4))
		await rest()
		sizes.append(_sizes())
	print("\n== Soak of %d turns ==\n%s" % [_played, _endings])
	for key: String in sizes[0]:
		print("%-28s %s" % [key, sizes.map(func(each: Dictionary) -> int: return each[key])])
	for agent in agents:
		await _audit(agent)
	check(Forboc._hub.listeners.is_empty(), "no turn is left over")
	for key: String in ["core's open files", "game's objects"]:
		check(sizes[3][key] <= sizes[1][key] + 4, key + " do not grow")
	print("Sales: %s. Notes: %s." % [_sold.values(), _notes.values()])


func _trader(number: int) -> ForbocAgent:
	var action := ForbocAction.new()
	action.type = "SELL"
	action.examples = ["Sell me a rope", "I want to buy a rope"]
	action.effects = ["sold += 1"]
	var agent := ForbocAgent.new()
	agent.agent_id = "trader-%d" % number
	agent.persona = ForbocPersona.new()
	agent.persona.description = "A gruff merchant."
	agent.initial_state = {"sold": 0}
	agent.actions = [action]
	_sold[agent] = 0
	_notes[agent] = 0
	agent.action_decided.connect(_on_action.bind(agent))
	add_child(agent)
	return agent


func _on_action(action: ForbocAgentAction, agent: ForbocAgent) -> void:
	_sold[agent] += int(action.type == "SELL")


func _trade(agent: ForbocAgent, until: int) -> void:
	while _played < until:
		_played += 1
		var number := _played
		var delay := _random.randf() * (1.0 if given.has("model") else 0.06)
		var roll := _random.randf()
		if number % (_turns / 2 / (KILLS + 1)) == 0 and number < _turns * 0.45:
			get_tree().create_timer(delay).timeout.connect(_kill)
		elif roll < 0.1:
			get_tree().create_timer(delay).timeout.connect(agent.cancel)
		elif roll < 0.2:
			var order := {"dialogue": "Sold!", "action": {"type": "SELL"}}
			get_tree().create_timer(delay).timeout.connect(agent.override.bind(order))
		var reply := await agent.process("Sell me a rope" if number % 2 else LINES[number % 5])
		_count(reply.error if reply.error else "said")
		check(reply.error in ["", "cancelled", "overridden", "core_died"], "a turn ends well")
		if (
			number % 10 == 0
			and await agent.remember("Crate %d came in." % number, "note", 0.5, true)
		):
			_notes[agent] += 1
		_advanced_at = Time.get_ticks_msec()
	await get_tree().create_timer(1.1).timeout


func _kill() -> void:
	await Forboc.until_loaded()
	_count("kills")
	Forboc._hub.connection.host.kill()


func _count(ending: String) -> void:
	_endings[ending] = _endings.get(ending, 0) + 1


func _audit(agent: ForbocAgent) -> void:
	await agent.until_ready()
	var sold: int = agent.get_state().sold
	check(sold == _sold[agent], "the game saw %d sales, and the agent %d" % [_sold[agent], sold])
	var memories := await agent.recall("crate", 10_000, 0.0)
	var notes := memories.filter(func(memory: Dictionary) -> bool: return memory.type == "note")
	check(notes.size() == _notes[agent], "%d of %d notes are kept" % [notes.size(), _notes[agent]])


func _sizes() -> Dictionary:
	return {
		"core's memory, KB": core_status("VmRSS"),
		"core's threads": core_status("Threads"),
		"core's open files": DirAccess.get_files_at(core_folder() + "fd").size(),
		"game's memory, KB": OS.get_static_memory_usage() / 1024,
		"game's objects": int(Performance.get_monitor(Performance.OBJECT_COUNT)),
	}
