extends "case.gd"
## A call that returned has happened, whatever follows it.

const CHEAT := {"eventType": "CHEATED", "description": "The player cheated me."}
const BLOW := {"eventType": "PLAYER_ATTACKED_NPC", "description": "The player hit me."}


class Body:
	extends Node

	func _exit_tree() -> void:
		var agent: ForbocAgent = get_child(0)
		agent.set_state({"opened": 7})
		agent.remember("I went home.")
		agent.observe(CHEAT)


func _feeler(id: String, parent: Node = self) -> ForbocAgent:
	var agent := guard(id, parent)
	agent.feelings = ForbocFeeling.preset()
	var law := ForbocLaw.new()
	law.when = 'event.eventType == "PLAYER_ATTACKED_NPC" and fear < 10'
	law.action = "ATTACK"
	agent.laws = [law]
	return agent


func _liking(agent: ForbocAgent) -> int:
	await agent.until_ready()
	return agent.get_state().relationships.get("player", 0)


func test_events_are_felt_whatever_ends_their_turn():
	for ending in ["free", "cancel", "override"]:
		var agent := _feeler(ending)
		agent.process("Hello")
		agent.observe(BLOW)
		agent.observe(CHEAT)
		agent.callv(ending, [{"dialogue": "Thief!"}] if ending == "override" else [])
		equal(
			[ending, await _liking(_feeler(ending) if ending == "free" else agent)], [ending, -70]
		)


func test_a_law_reads_the_state_as_it_was_before_the_events_own_feelings():
	var agent := _feeler("guard")
	var reply := await agent.observe(BLOW)
	equal([reply.action.type, agent.get_state().fear, await _liking(agent)], ["ATTACK", 25, -30])
	equal((await agent.observe(BLOW)).action.type, "IDLE")


func test_a_save_and_a_change_of_state_come_after_the_events_before_them():
	var agent := _feeler("guard")
	agent.observe(BLOW)
	agent.observe(CHEAT)
	agent.set_state({"fear": 3})
	await Forboc.restore(await Forboc.snapshot())
	equal([await _liking(agent), agent.get_state().fear], [-70, 3])
	equal((await texts(agent)).count("The player"), 2)


func test_a_parent_can_write_to_its_agent_as_both_leave():
	for id in ["at once", "later"]:
		var body := Body.new()
		add_child(body)
		var agent := _feeler(id, body)
		if id == "later":
			await agent.until_ready()
		body.free()
		agent = _feeler(id)
		equal([await _liking(agent), agent.get_state().opened], [-40, 7])
		equal("I went home." in await texts(agent), true)


func test_a_save_that_is_sent_again_does_not_take_a_later_moment():
	var agent := guard()
	await agent.until_ready()
	var save := begin(Forboc.save_slot.bind("user://slot.minds"))
	var params: Dictionary = Forboc._hub.connection._pending.values()[-1].params
	await ended(save)
	await agent.remember("Later")
	var again = Forboc._hub.request("save", params.duplicate())
	await again.wait()
	await Forboc.load_slot("user://slot.minds")
	equal([again.error, await texts(agent)], ["core_died", ""])


func test_the_last_calls_of_a_freed_agent_reach_the_next_core():
	var agent := _feeler("guard")
	await agent.until_ready()
	kill_core()
	agent.observe(CHEAT)
	agent.set_state({"opened": 2})
	agent.free()
	agent = _feeler("guard")
	equal([await _liking(agent), agent.get_state().opened], [-40, 2])


func test_the_players_turn_passes_a_crowds_events_and_none_is_lost():
	var crowd := range(40).map(func(number): return _feeler("villager %d" % number))
	var partner := guard()
	await crowd[-1].until_ready()
	await partner.process("Hello")
	var events := crowd.map(func(agent): return begin(agent.observe.bind(CHEAT)))
	var turn := begin(partner.process.bind("Hello"))
	var sent: Array = Forboc._hub.connection._pending.values()
	var kinds := sent.map(func(each): return each.params.get("kind"))
	equal([kinds.count("event") <= 1, kinds.count("line")], [true, 1])
	for each in events + [turn]:
		equal((await ended(each)).error, "")
	equal(crowd.all(func(agent): return agent.get_state().relationships.player == -40), true)


func test_a_passer_by_is_in_no_save():
	var agent := guard()
	await agent.remember("I saw a giraffe.")
	agent.persistent = false
	var bytes: PackedByteArray = await Forboc.snapshot()
	await Forboc.restore(bytes)
	equal(await texts(agent), "")


func test_starting_memories_of_a_new_game_have_the_games_time():
	var agent := guard()
	agent.persona.starting_memories = ["Born here"]
	await agent.until_ready()
	Forboc.game_time = 500.0
	await Forboc.new_game()
	equal((await agent.recall("born"))[0].timestamp, 0.0)


func test_until_loaded_waits_for_the_last_switch_of_the_model():
	await Forboc.until_loaded()
	for last in [false, true]:
		for enabled in [last, not last, last]:
			Forboc.model_enabled = enabled
		equal(await Forboc.until_loaded(), "model" if last else "legacy")
