extends "case.gd"


func test_a_dead_core_is_restarted_with_its_agents_and_counts():
	script_model([LONG_LINE])
	var agent := guard()
	await agent.remember("Acknowledged")
	var turn := begin(agent.process.bind("Let me through", {"playerHasPass": true}))
	await agent.dialogue_chunk
	kill_core()
	await ended(turn)
	equal([turn[0].error, turn[0].dialogue], ["core_died", "..."])
	equal([turn[0].action.type, failures], ["ALLOW_PASSAGE", ["core_died"]])
	equal((await agent.process("Hello")).error, "")
	equal(["Acknowledged" in await texts(agent), agent.get_state().opened], [true, 1])
	var tokens: int = Forboc.usage().tokens
	kill_core()
	await agent.process("Hello")
	equal([Forboc.usage().tokens, turn.size()], [tokens * 2, 1])


func test_effects_apply_once_if_the_core_dies_as_the_game_acts():
	var agent := guard()
	var seen := watch(agent)
	for delay in [0, 30]:
		var strike := func(_done):
			OS.delay_msec(delay)
			kill_core()
		agent.action_decided.connect(strike, CONNECT_ONE_SHOT)
		await agent.process("Let me through", {"playerHasPass": true})
		await texts(agent)
	equal([seen.count("ALLOW_PASSAGE"), agent.get_state().opened], [2, 2])


func test_calls_that_a_dead_core_never_answered_are_sent_again_and_stored_once():
	var agent := guard()
	agent.laws = ForbocLaw.preset()
	await Forboc.until_loaded()
	get_tree().paused = true
	var turn := begin(agent.process.bind("Let me through", {"playerHasPass": true}))
	var event := begin(agent.observe.bind({"eventType": "PLAYER_ATTACKED_NPC"}))
	await pause_for(0.5)
	kill_core()
	await Forboc.mode_changed
	get_tree().paused = false
	equal([(await ended(turn)).action.type, agent.get_state().opened], ["ALLOW_PASSAGE", 1])
	equal((await ended(event)).action.type, "ATTACK")
	equal((await texts(agent)).count("Player attacked"), 1)


func child_that_freezes_is_replaced():
	var agent := guard()
	await Forboc.until_loaded()
	Forboc._hub.connection.frozen_seconds = 3.0
	OS.execute("sh", ["-c", "kill -STOP %d" % Forboc._hub.connection.host.pid])
	var turn := begin(agent.process.bind("Hello", {"pad": "x".repeat(300000)}))
	await Forboc.mode_changed
	Forboc._hub.connection.frozen_seconds = 60.0
	equal([(await ended(turn)).dialogue, failures], ["First line.", ["core_died"]])


func child_with_no_python_is_reported_and_calls_still_end():
	OS.set_environment("FORBOCAI_PYTHON", "/no/such/python")
	var reply := await guard().process("Hello")
	equal([reply.error, reply.dialogue, Forboc.mode], ["runtime_missing", "...", "unavailable"])
	equal([await Forboc.new_game(), failures[0]], [false, "runtime_missing"])


func child_that_never_starts_is_given_up_on():
	OS.set_environment("FORBOCAI_PYTHON", "/bin/false")
	var agent := guard()
	equal((await agent.process("Hello")).error, "core_died")
	equal(await Forboc.until_loaded(), "unavailable")
	equal((await agent.process("Hello")).error, "core_unavailable")


func test_a_bad_model_leaves_the_game_playing_in_legacy_rules():
	FileAccess.open("user://bad.gguf", FileAccess.WRITE).store_string("not a model")
	setting("model", "user://bad.gguf")
	var agent := guard()
	agent.actions[0].line = "In you go."
	var reply := await agent.process("Let me through", {"playerHasPass": true})
	equal([reply.dialogue, reply.action.type, reply.error], ["In you go.", "ALLOW_PASSAGE", ""])
	equal([await Forboc.until_loaded(), failures], ["legacy", ["invalid_model"]])
	equal((await Forboc.complete("Hello")).error, "no_model")


func test_a_bad_setting_is_named():
	setting("runtime/context_tokens", 3)
	equal(await Forboc.until_loaded(), "unavailable")
	equal("contextTokens" in (await guard().process("Hello")).error_message, true)


func test_a_bad_condition_is_reported_and_refuses_until_it_is_mended():
	var agent := guard()
	var seen := watch(agent)
	agent.actions[0].when = "playerHasPass = true"
	var reply := await agent.process("Let me through", {"playerHasPass": true})
	equal([seen.count("failed invalid_condition"), reply.rejection.reason], [1, "RULE_ERROR"])
	equal((await agent.process("Hello")).error, "")
	agent.actions[0].when = "playerHasPass == true"
	reply = await agent.process("Let me through", {"playerHasPass": true})
	equal(reply.action.type, "ALLOW_PASSAGE")


func test_bad_input_gets_an_error_and_the_next_turn_works():
	var agent := guard()
	var seen := watch(agent)
	equal((await agent.process("a".repeat(1001))).error, "input_too_long")
	equal((await agent.process("  ")).error, "invalid_input")
	equal((await agent.process("Hi", {"far": NAN})).error, "invalid_input")
	equal((await agent.process("Hi", {"pad": "x".repeat(17000000)})).error, "input_too_long")
	equal((await agent.observe(12)).error, "invalid_input")
	equal(await agent.remember("Too weighty", "experience", 7.0), {})
	equal((await Forboc.complete("Hi", {"maxTokens": 3})).error, "invalid_input")
	agent.set_state({"mood": "peckish"})
	equal((await agent.process("Hello")).error, "")
	equal([seen.count("failed invalid_state"), agent.get_state().mood], [1, "neutral"])


func child_that_dies_on_the_graphics_card_comes_back_on_the_processor():
	setting("model", "smollm2-135m")
	setting("runtime/gpu_layers", 99)
	equal([await Forboc.until_loaded(), Forboc.gpu, failures], ["model", "", ["gpu_unavailable"]])
	Forboc._hub.gpu = "A card whose driver is about to crash"
	kill_core()
	await Forboc.mode_changed
	equal([await Forboc.until_loaded(), Forboc.gpu], ["model", ""])
	equal(failures, ["gpu_unavailable", "core_died", "gpu_unavailable"])
