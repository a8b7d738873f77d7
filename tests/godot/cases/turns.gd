extends "case.gd"


func test_a_real_model_acts_streams_and_remembers():
	setting("model", "smollm2-135m")
	setting("embedding_model", "all-minilm-l6-v2")
	var agent := guard()
	var seen := watch(agent)
	var chunks := []
	agent.dialogue_chunk.connect(chunks.append)
	var reply := await agent.process("May I pass the gate?", {"playerHasPass": true})
	equal(seen, ["thinking", "ALLOW_PASSAGE", "words", "responded"])
	equal([reply.error, Forboc.mode], ["", "model"])
	equal("".join(chunks), reply.dialogue)
	equal(agent.thoughts, [reply.thought])
	equal("<|im_start|>" in (await agent.process("Good evening.")).thought.prompt, true)
	equal(Forboc.usage().agents.guard.tokens > 0, true)
	await agent.remember("The player betrayed me", "experience", 0.9)
	equal((await agent.recall("trust issues", 1))[0].text, "The player betrayed me")
	var schema := {"type": "integer", "minimum": 1, "maximum": 6}
	var roll: ForbocCompletion = await Forboc.complete("Roll a die.", {"schema": schema})
	equal(int(roll.text) in range(1, 7), true)
	equal((await Forboc.list_models()).size(), 3)


func test_each_action_of_a_line_is_checked_after_the_game_has_done_the_last():
	setting("embedding_model", "all-minilm-l6-v2")
	var agent := guard()
	var item := ForbocParameter.new()
	item.name = "item"
	item.choices_from = "wares"
	var fields := {"when": "gold >= item.price", "effects": ["opened += 1"]}
	var buy := action("BUY", ["Sell me a {item}", "I'll buy the {item}"], fields)
	buy.parameters = [item]
	agent.actions = [buy]
	var wares := [{"id": "rope", "price": 5}, {"id": "lamp", "price": 5}, {"id": "axe", "price": 5}]
	var game := {"gold": 12, "wares": wares}
	agent.context_provider = func(): return game.duplicate()
	agent.action_decided.connect(func(done): game.gold -= 5 if done.type == "BUY" else 0)
	var seen := watch(agent)
	var reply := await agent.process("I'll buy a rope, a lamp and an axe.")
	equal(seen, ["thinking", "BUY", "BUY", "CONDITION_NOT_MET", "IDLE", "words", "responded"])
	equal(reply.actions.map(func(done): return done.payload.get("item")), ["rope", "lamp", null])
	equal([reply.action.payload.item, game.gold, agent.get_state().opened], ["rope", 2, 2])


func test_an_action_that_is_always_confirmed_waits_for_a_yes():
	var agent := guard()
	agent.actions[0].confirm = ForbocAction.Confirm.ALWAYS
	agent.actions[0].confirm_line = "Leaving for good?"
	agent.actions = agent.actions.duplicate()
	var reply := await agent.process("Let me through", {"playerHasPass": true})
	equal([reply.rejection.reason, reply.dialogue], ["UNSURE", "Leaving for good?"])
	equal((await agent.process("Yes", {"playerHasPass": true})).action.type, "ALLOW_PASSAGE")


func test_a_refusal_comes_with_its_reason():
	var agent := guard()
	var seen := watch(agent)
	var reply := await agent.process("Let me through")
	equal(seen, ["thinking", "CONDITION_NOT_MET", "IDLE", "words", "responded"])
	equal([reply.rejection.action.type, reply.error], ["ALLOW_PASSAGE", ""])
	equal(agent.get_state().opened, 0)


func test_state_keeps_integers_and_ranges():
	var agent := guard()
	agent.set_state({"big": 9007199254740993, "ratio": 2.0, "fear": 250, "nested": {"n": [3]}})
	equal(agent.get_state().big, 9007199254740993)
	var at_action := []
	agent.action_decided.connect(func(_done): at_action.append(agent.get_state().opened))
	await agent.process("Let me through", {"playerHasPass": true})
	var state := agent.get_state()
	equal([state.big, state.ratio, state.fear, state.opened], [9007199254740993, 2.0, 100, 1])
	equal(typeof(state.nested.n[0]), TYPE_INT)
	equal(at_action, [1])


func test_overlapping_lines_are_answered_in_order():
	var agent := guard()
	var first := begin(agent.process.bind("Hello"))
	var second := begin(agent.process.bind("Open the gate", {"playerHasPass": true}))
	await ended(second)
	equal([first.size(), first[0].dialogue, second[0].dialogue], [1, "First line.", "Second line."])


func test_two_merchants_cannot_sell_one_sword():
	var stock := {"swords": 1}
	var sales := []
	for id in ["left", "right"]:
		var agent := guard(id)
		agent.actions = [action("TRADE", ["Sell me the sword"], {"when": "swords > 0"})]
		agent.context_provider = func(): return stock
		agent.action_decided.connect(func(done): stock.swords -= int(done.type == "TRADE"))
		sales.append(begin(agent.process.bind("Sell me the sword")))
	var types := [(await ended(sales[0])).action.type, (await ended(sales[1])).action.type]
	types.sort()
	equal([types, stock.swords], [["IDLE", "TRADE"], 0])


func test_a_value_that_drifts_within_its_bounds_does_not_unsettle_a_turn():
	var agent := guard()
	agent.actions[0].when = "distance < 100"
	agent.context_provider = func(): return {"distance": randf(), "at": Vector2(randf(), 0)}
	equal((await agent.process("Let me through")).action.type, "ALLOW_PASSAGE")
	agent.actions[0].when = "distance < at.x + 100"
	equal((await agent.process("Let me through")).rejection.reason, "WORLD_KEEPS_CHANGING")


func test_state_set_while_a_turn_is_out_is_what_counts():
	var agent := guard()
	agent.actions[0].when = "awake"
	agent.set_state({"awake": true})
	await Forboc.until_loaded()
	get_tree().paused = true
	var turn := begin(agent.process.bind("Let me through"))
	await pause_for(0.5)
	agent.set_state({"awake": false})
	get_tree().paused = false
	equal((await ended(turn)).action.type, "IDLE")


func test_gdscript_rules_have_the_last_word():
	var agent := guard()
	var bridge := ForbocBridge.new()
	agent.add_child(bridge)
	var answers := ["BAG_FULL", {"valid": false, "correctedAction": {"type": "WAVE"}}, true, true]
	bridge.add_rule(func(_action, _context): return answers.pop_front())
	var outcomes := []
	for turn in 3:
		var reply := await agent.process("Let me through", {"playerHasPass": true})
		outcomes.append([reply.action.type, reply.rejection.reason if reply.rejection else ""])
	equal(outcomes, [["IDLE", "BAG_FULL"], ["WAVE", "RULE_FAILED"], ["ALLOW_PASSAGE", ""]])
	equal(agent.get_state().opened, 1)


func test_a_rule_that_errors_refuses():
	print("CASE ERRS ON PURPOSE")
	for rule: Callable in [func(_a, context): return context.missing.key, func(): return true]:
		var agent := guard("")
		agent.bridge = ForbocBridge.new()
		add_child(agent.bridge)
		agent.bridge.add_rule(rule)
		var reply := await agent.process("Let me through", {"playerHasPass": true})
		equal([reply.action.type, reply.rejection.reason], ["IDLE", "RULE_ERROR"])


func test_an_event_brings_an_action_and_a_line_only_if_a_law_reacts():
	var agent := guard()
	agent.laws = ForbocLaw.preset()
	var seen := watch(agent)
	equal((await agent.observe("A bird sang")).action.type, "IDLE")
	equal(seen, [])
	var event := {"data": {"eventType": "PLAYER_ATTACKED_NPC", "attackerId": "thief"}}
	var reply := await agent.observe(event, 0.9)
	equal([reply.action.type, reply.action.target], ["ATTACK", "thief"])
	equal(seen, ["ATTACK", "thinking", "words", "responded"])
	equal("A bird sang" in await texts(agent), true)


func test_each_half_of_a_turn_works_alone():
	var agent := guard()
	var seen := watch(agent)
	var trial := await agent.decide("Open the gate", {"playerHasPass": true})
	equal([trial.action.type, seen, await texts(agent)], ["ALLOW_PASSAGE", [], ""])
	equal(agent.get_state().opened, 0)
	equal((await agent.say("warn of wolves")).dialogue, "First line.")
	equal(seen, ["thinking", "words", "responded"])


func test_an_override_is_said_at_once_and_remembered():
	script_model([LONG_LINE])
	var agent := guard()
	var turn := begin(agent.process.bind("Hello"))
	await agent.dialogue_chunk
	var chunks := []
	agent.dialogue_chunk.connect(chunks.append)
	agent.override({"dialogue": "Follow me!"})
	equal([chunks, turn[0].error, turn[0].dialogue], [["Follow me!"], "overridden", "Follow me!"])
	equal('I said "Follow me!"' in await texts(agent), true)
	await pause_for(0.3)
	equal([chunks.size(), turn.size()], [1, 1])


func test_an_overridden_action_passes_no_rule():
	var agent := guard()
	var seen := watch(agent)
	agent.override({"action": {"type": "ALLOW_PASSAGE"}})
	equal(seen, ["ALLOW_PASSAGE", "responded"])
	await agent.thought_emitted
	equal(agent.get_state().opened, 1)
	equal(agent.override({"action": {}}).error, "invalid_input")


func test_cancelling_before_the_action_changes_nothing_and_after_it_stops_only_speech():
	script_model([LONG_LINE])
	var agent := guard()
	var early := begin(agent.process.bind("Let me through", {"playerHasPass": true}))
	agent.cancel()
	equal([early[0].error, await texts(agent), agent.get_state().opened], ["cancelled", "", 0])
	agent.action_decided.connect(func(_done): agent.cancel())
	var late := await agent.process("Let me through", {"playerHasPass": true})
	equal([late.error, late.action.type, late.dialogue], ["cancelled", "ALLOW_PASSAGE", ""])
	equal(["allow passage" in await texts(agent), agent.get_state().opened], [true, 1])


func test_pausing_holds_actions_words_the_clock_and_timeouts():
	script_model([LONG_LINE])
	setting("limits/timeout_ms", 2000)
	var agent := guard()
	var seen := watch(agent)
	var chunks := []
	agent.dialogue_chunk.connect(chunks.append)
	await Forboc.until_loaded()
	var turn := begin(agent.process.bind("Let me through", {"playerHasPass": true}))
	get_tree().paused = true
	var time: float = Forboc.game_time
	await pause_for(0.5)
	equal([seen, Forboc.game_time], [["thinking"], time])
	get_tree().paused = false
	await agent.dialogue_chunk
	get_tree().paused = true
	var shown := chunks.size()
	await pause_for(2.5)
	equal(chunks.size(), shown)
	get_tree().paused = false
	equal([(await ended(turn)).dialogue, turn[0].error], [LONG_LINE, ""])


func test_an_agent_that_always_processes_talks_while_the_tree_is_paused():
	var agent := guard()
	agent.process_mode = Node.PROCESS_MODE_ALWAYS
	get_tree().paused = true
	equal((await agent.process("Hello")).dialogue, "First line.")


func test_a_late_model_gives_the_fallback_line_and_the_action_stands():
	setting("limits/timeout_ms", 1)
	var agent := guard()
	agent.persona.fallback_lines = ["Hmph."]
	var reply := await agent.process("Let me through", {"playerHasPass": true})
	equal([reply.dialogue, reply.error, reply.action.type], ["Hmph.", "timeout", "ALLOW_PASSAGE"])
	equal("Hmph" in await texts(agent), false)


func test_the_token_limit_stops_speech_and_can_be_raised():
	var agent := guard()
	Forboc.token_limit = 5
	equal((await agent.process("Hello")).error, "token_limit")
	equal(Forboc.usage().tokens, 5)
	Forboc.token_limit = 0
	equal((await agent.process("Hello")).error, "")


func test_any_text_crosses_the_pipe_whole():
	var odd := 'Olé 🐉 "q" \\ [b]x[/b] \u0001 Object(Node)\tend'
	script_model([odd])
	var agent := guard()
	var reply := await agent.process(odd + "\n\v!", {"pad": "x".repeat(300000), "node": self})
	# Markup is taken out of a player's line.
	equal([reply.dialogue, reply.thought.input], [odd, odd.replace("[b]x[/b]", "x") + "\n !"])


func test_a_line_is_read_while_it_is_typed():
	var agent := guard()
	await Forboc.until_loaded()
	var line := "The wolves were loud last night."
	for count in line.length() + 1:
		agent.anticipate(line.left(count), {"speakerName": "Ada"})
	# The only sign of it is in the next turn's trace, and a busy machine may need longer.
	var steps := ""
	while "(new: 0," not in steps:
		await pause_for(0.5)
		steps = "\n".join((await agent.process(line, {"speakerName": "Ada"})).thought.steps)
		await pause_for(0.2)
		agent.anticipate(line, {"speakerName": "Ada"})
	equal(failures, [])
