extends "case.gd"
## Does what test_playthroughs.py says, a line at a time. No frame passes unless a step waits.

var _agents: Dictionary[String, ForbocAgent] = {}
var _read: Dictionary[String, Dictionary] = {}
## What has been seen since the last answer.
var _actions := []
var _saved := []


class Body:
	extends Node

	var last_words := ""

	func _exit_tree() -> void:
		if last_words:
			get_child(0).remember(last_words)


## An agent may still act in the frame in which the game quits.
func _exit_tree() -> void:
	_answer(null)


func obey():
	setting("autosave", true)
	setting("model", "")
	var step := _next_step()
	while step and step[0] != "quit":
		_answer(await Callable(self, "_" + step[0]).callv(step.slice(1)))
		step = _next_step()


func _answer(result: Variant) -> void:
	var news := {"result": result, "actions": _actions, "saved": _saved, "failures": failures}
	print("DONE ", JSON.stringify(news))
	for list: Array in [_actions, _saved, failures]:
		list.clear()


func _next_step() -> Array:
	var line := OS.read_string_from_stdin()
	return str_to_var(line) if line else []


func _spawn(who: String) -> void:
	var agent := ForbocAgent.new()
	agent.agent_id = "" if who.begins_with("copy") else who
	agent.persistent = who != "passer"
	agent.initial_state = {"gold": 0, "grudge": 0, "paid": 0, "rewarded": false, "quests": {}}
	agent.actions = [
		action("PAY", ["Pay me"], {"effects": ["paid += 1"]}),
		action("REWARD", [], {"when": "not rewarded", "effects": ["rewarded = true"]}),
	]
	var law := ForbocLaw.new()
	law.when = 'event.eventType == "BLOW" and grudge == 0'
	law.action = "PAY"
	agent.laws = [law]
	var feeling := ForbocFeeling.new()
	feeling.when = 'event.eventType == "BLOW"'
	feeling.effects = ["grudge += 1"]
	agent.feelings = [feeling]
	agent.action_decided.connect(func(done): _actions.append([who, done.type]))
	agent.failed.connect(func(code, _message): failures.append(code))
	var body := Body.new()
	body.add_child(agent)
	add_child(body)
	_agents[who] = agent


func _leave(who: String, last_words: String) -> void:
	var body: Body = _agents[who].get_parent()
	_agents.erase(who)
	body.last_words = last_words
	body.free()


func _choose(who: String, type: String, awaited: bool) -> void:
	if awaited:
		await _agents[who].choose(type)
	else:
		_agents[who].choose(type)


func _strike(who: String, note: String) -> void:
	_agents[who].observe({"eventType": "BLOW", "description": note})


func _interrupt(who: String, how: String) -> void:
	_agents[who].callv(how, [{"dialogue": "Ow"}] if how == "override" else [])


func _remember(who: String, note: String) -> void:
	_agents[who].remember(note)


func _set_entry(who: String, key: int, value: int) -> void:
	_agents[who].set_state({"quests": {key: Vector2i(value, 1)}})


func _read_state(who: String) -> void:
	_read[who] = _agents[who].get_state()


func _write_back(who: String, gold: int) -> void:
	_read[who].gold = gold
	_agents[who].set_state(_read[who])


func _delete(who: String) -> void:
	Forboc.delete_agent(_agents[who].get_id() if _agents.has(who) else who)


func _save(slot: String) -> void:
	var save := func() -> void:
		if await Forboc.save_slot("user://" + slot):
			_saved.append(slot)
	save.call()


func _load(slot: String) -> void:
	Forboc.load_slot("user://" + slot)


func _new_game() -> void:
	Forboc.new_game()


func _wait(frames: int) -> void:
	for frame in frames:
		await get_tree().process_frame


func _kill_core() -> void:
	# Or the wait before each restart would double.
	Forboc._hub.connection._delay = 0.0
	kill_core()


## Waits for an answer to every call, and returns each agent's state and notes.
func _look() -> Dictionary:
	var hub: Node = Forboc._hub
	await hub.request("ping", {}).wait()
	await until(func(): return hub.backlog.is_empty() and hub.connection._pending.is_empty())
	var minds := {}
	for who in _agents:
		var memories := await _agents[who].recall("crate", 1000, 0.0)
		var notes := memories.filter(func(each): return each.type != "conversation")
		var mind := _agents[who].get_state()
		mind.notes = notes.map(func(each): return each.text)
		mind.notes.sort()
		var quests: Dictionary = mind.quests
		mind.quests = {}
		for key: Variant in quests:
			mind.quests[var_to_str(key)] = var_to_str(quests[key])
		minds[who] = mind
	return minds
