extends "case.gd"
## The state takes what games have, and gives it back.

const CHEAT := {"eventType": "CHEATED", "description": "The player cheated me."}


func test_values_come_back_from_a_save_with_their_types():
	var names: Array[String] = ["Ann"]
	var given := {
		"home": Vector2(1.5, 2),
		"cell": Vector3i(1, 2, 3),
		"nowhere": Vector3.INF,
		"cloak": Color(0.25, 0.5, 1),
		"yard": Rect2(1, 2, 3, 4),
		"pose": Transform2D(0, Vector2(3, 4)),
		"route": PackedVector2Array([Vector2(1, 2)]),
		"posts": [Vector2i(4, 5), {"a/b": &"gate"}],
		"debts": {7: 1, 8: {Vector2i(1, 1): ^"Town/Well"}},
		"relationships": {42: 10},
		"names": names,
		"best": -INF,
		"aim": NAN,
		"plain": {"x": 1, "y": 2},
	}
	var agent := guard()
	agent.initial_state.start = Vector2(8, 9)
	agent.set_state(given)
	await Forboc.restore(await Forboc.snapshot())
	agent.free()
	agent = guard()
	agent.initial_state.start = Vector2.ZERO
	await agent.until_ready()
	given.start = Vector2(8, 9)
	for key in given:
		equal(var_to_str(agent.get_state()[key]), var_to_str(given[key]))
	agent.actions[0].when = "home.x == 1.5 and best < -1000"
	agent.actions[0].effects = ["home.y += 1", "cell = 5"]
	await agent.process("Let me through")
	agent.set_state({"start": {"x": 1, "y": 2}, "cloak": {"name": "red"}})
	await agent.until_ready()
	var state := agent.get_state()
	equal([state.home, state.cell], [Vector2(1.5, 3), 5])
	equal([state.start, state.cloak], [{"x": 1, "y": 2}, {"name": "red"}])


func test_a_change_to_one_entry_undoes_no_other():
	var agent := guard()
	agent.feelings = ForbocFeeling.preset()
	agent.set_state({"quests": {"mill": 1, "well": {"step": 1}}})
	agent.set_state({"quests": {"well": {"done": true}}})
	await agent.until_ready()
	var state := agent.get_state()
	var liked: Dictionary = agent.get_state().relationships
	await agent.observe(CHEAT)
	state.opened = 5
	state.quests.erase("mill")
	agent.set_state(state)
	liked.mira = 10
	agent.set_state({"relationships": liked})
	agent.observe(CHEAT)
	agent.set_state(agent.get_state().merged({"fear": 9}, true))
	await agent.until_ready()
	state = agent.get_state()
	equal([state.opened, state.fear, state.quests], [5, 9, {"well": {"step": 1, "done": true}}])
	equal(state.relationships, {"player": -80, "mira": 10})
	agent.set_state({"quests": {}, "relationships": {"ann": 1}})
	equal(agent.get_state().quests, {})
	agent.set_state(state)
	await agent.until_ready()
	equal(agent.get_state(), state)


func test_before_the_save_has_come_only_what_is_changed_is_set():
	for step in 3:
		var agent := guard()
		agent.initial_state = {"gold": 0, "post": "gate", "keys": 0}
		if step == 0:
			agent.set_state({"gold": 100, "keys": 2})
		elif step == 1:
			var state := agent.get_state()
			state.post = "tower"
			agent.set_state(state)
			agent.set_state({"keys": 0})
		else:
			await agent.until_ready()
			var saved := agent.get_state()
			equal([saved.gold, saved.post, saved["keys"]], [100, "tower", 0])
		agent.free()


func test_data_that_holds_itself_is_refused_wherever_it_is_given():
	var party := {"members": []}
	for each in ["Ann", "Bob"]:
		party.members.append({"name": each, "party": party})
	var agent := guard()
	var seen := watch(agent)
	await agent.process("Hello", party)
	await agent.choose("ALLOW_PASSAGE", party)
	await agent.observe(party)
	await agent.remember(party)
	agent.set_state(party)
	agent.context_provider = func(): return party
	await agent.suggestions()
	equal(seen.count("failed input_too_long"), 6)
	party.members.clear()
	equal((await agent.process("Hello")).error, "")


func test_infinity_is_a_distance_and_nan_is_named():
	var agent := guard()
	agent.actions[0].when = "enemy > 10"
	equal((await agent.process("Let me through", {"enemy": INF})).action.type, "ALLOW_PASSAGE")
	equal((await agent.process("Let me through", {"enemy": -INF})).action.type, "IDLE")
	var reply := await agent.process("Let me through", {"enemy": NAN})
	equal([reply.error, "'enemy'" in reply.error_message], ["invalid_input", true])
