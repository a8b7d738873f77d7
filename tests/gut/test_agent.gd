extends "res://tests/gut/forboc_test.gd"


func test_a_pass_opens_the_gate():
	var guard := make_guard()
	var reply := await guard.process("Let me through", {"playerHasPass": true})
	assert_eq(reply.action.type, "ALLOW_PASSAGE")
	assert_eq(reply.dialogue, "Very well, traveller.")
	assert_eq(guard.get_state().opened, 1)
	for name in ["thinking_started", "action_decided", "thought_emitted", "responded"]:
		assert_signal_emit_count(guard, name, 1)
	assert_signal_not_emitted(guard, "failed")


func test_no_pass_is_refused():
	var guard := make_guard()
	var reply := await guard.process("Let me through")
	assert_eq(reply.action.type, "IDLE")
	assert_eq(get_signal_parameters(guard, "action_rejected")[1], "CONDITION_NOT_MET")


func test_the_provider_lends_the_context():
	var guard := make_guard()
	guard.context_provider = func(): return {"playerHasPass": true}
	var suggestion: Dictionary = (await guard.suggestions())[0]
	assert_eq(
		(await guard.choose(suggestion.type, suggestion.payload)).action.type, "ALLOW_PASSAGE"
	)


func test_a_hurt_agent_flees_from_an_event():
	var guard := make_guard()
	guard.laws = ForbocLaw.preset()
	guard.set_state({"hp": 12})
	assert_eq((await guard.observe("The player drew a sword", 0.8)).action.type, "FLEE")


func test_an_override_is_immediate():
	var guard := make_guard()
	guard.override({"dialogue": "Follow me!"})
	assert_signal_emitted_with_parameters(guard, "dialogue_chunk", ["Follow me!"])


func test_a_restored_snapshot_forgets_later_memories():
	var guard := make_guard()
	await guard.remember("A wolf howled")
	var snapshot: PackedByteArray = await forboc.snapshot()
	await guard.remember("A wolf came")
	assert_eq((await guard.recall("wolf")).size(), 2)
	assert_true(await forboc.restore(snapshot))
	assert_eq((await guard.recall("wolf")).size(), 1)
