extends "case.gd"


func test_loading_forgets_what_came_later_and_cancels_pending_turns():
	script_model([LONG_LINE])
	var agent := guard()
	var away := guard("away")
	await away.remember("Off stage")
	away.free()
	await agent.remember("Before")
	Forboc.game_time = 100.0
	equal(await Forboc.save_slot("user://mes parties/été.save"), true)
	await agent.remember("After")
	Forboc.game_time = 900.0
	var turn := begin(agent.process.bind("Let me through", {"playerHasPass": true}))
	await agent.dialogue_chunk
	equal(await Forboc.load_slot("user://mes parties/été.save"), true)
	equal([turn[0].error, agent.get_state().opened], ["cancelled", 0])
	equal(Forboc.game_time >= 100.0 and Forboc.game_time < 200.0, true)
	await pause_for(0.3)
	equal([await texts(agent), await texts(guard("away"))], ["Before", "Off stage"])


func test_a_snapshot_survives_a_new_game():
	var agent := guard()
	agent.persona.starting_memories = ["Born here"]
	agent.set_state({"opened": 7})
	Forboc.game_time = 500.0
	await agent.remember("Old life")
	var bytes: PackedByteArray = await Forboc.snapshot()
	equal(await Forboc.new_game(), true)
	equal([agent.get_state().opened, await texts(agent)], [0, "Born here"])
	equal(Forboc.game_time < 100.0, true)
	equal(await Forboc.restore(bytes), true)
	equal([agent.get_state().opened, "Old life" in await texts(agent)], [7, true])


func test_a_damaged_or_missing_save_changes_nothing():
	var agent := guard()
	await agent.remember("Safe")
	var cut: PackedByteArray = (await Forboc.snapshot()).slice(0, 200)
	FileAccess.open("user://cut.save", FileAccess.WRITE).store_buffer(cut)
	equal(await Forboc.load_slot("user://cut.save"), false)
	equal(await Forboc.restore(PackedByteArray()), false)
	equal(await Forboc.load_slot("user://none.save"), false)
	equal(failures, ["damaged_save", "damaged_save", "save_not_found"] as Array[String])
	equal(FileAccess.get_file_as_bytes("user://cut.save"), cut)
	equal([await texts(agent), (await agent.process("Hello")).error], ["Safe", ""])


func test_deleting_an_agent_leaves_the_others():
	var agents := [guard("one"), guard("two")]
	for agent in agents:
		await agent.remember("Mine")
	equal(await Forboc.delete_agent("one"), true)
	equal([await texts(agents[0]), await texts(agents[1])], ["", "Mine"])


func test_a_save_that_is_not_awaited_holds_its_moment_and_can_be_loaded_at_once():
	var agent := guard()
	await agent.remember("Before")
	Forboc.save_slot("user://quick.minds")
	agent.remember("After")
	equal(await Forboc.load_slot("user://quick.minds"), true)
	equal([await texts(agent), failures], ["Before", []])
