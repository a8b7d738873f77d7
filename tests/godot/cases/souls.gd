extends "case.gd"

const FILE := "user://âmes/wren.soul"


func test_a_soul_replaces_an_agent_until_a_new_game():
	await _export_wren({"sign": true, "conversations": true})
	var agent := guard()
	await agent.remember("Old life")
	var looked: ForbocSoulReport = await Forboc.inspect_soul(FILE)
	equal([looked.display_name, looked.memories, looked.signature], ["Wren", 2, "valid"])
	var report := await agent.import_soul(FILE, {"trusted_signers": [looked.signer]})
	equal([report.error, report.added, agent.persona.display_name], ["", 2, "Wren"])
	equal([agent.get_state().speed, agent.get_state().opened], [1.0, 4])
	equal("Old life" in await texts(agent), false)
	var reply := await agent.process("Let me through", {"playerHasPass": true})
	equal([reply.action.type, "a ranger" in reply.thought.prompt], ["ALLOW_PASSAGE", true])
	var saved: PackedByteArray = await Forboc.snapshot()
	await Forboc.new_game()
	equal([agent.persona.display_name, await texts(agent)], ["Hale", ""])
	await Forboc.restore(saved)
	equal(agent.persona.display_name, "Wren")
	agent.free()
	agent = guard()
	await agent.until_ready()
	equal(agent.persona.display_name, "Wren")


func test_a_merge_by_cid_follows_its_rules_and_shows_progress():
	setting("embedding_model", "all-minilm-l6-v2")
	var soul := {"id": "odo", "version": "1", "createdAt": 0, "persona": "A chandler."}
	soul.state = {"opened": 10, "inventory": ["net", "crown"]}
	soul.memories = [{"text": "The player betrayed me", "timestamp": 0, "type": "experience"}]
	FileAccess.open("user://odo.json", FileAccess.WRITE).store_string(JSON.stringify(soul))
	var odo := guard("odo")
	var steps := []
	odo.soul_progress.connect(func(done, total): steps.append([done, total]))
	equal((await odo.import_soul("user://odo.json", {"dry_run": true})).changes, {})
	await odo.import_soul("user://odo.json", {"accept_state": ["*"]})
	equal(steps, [[1, 1]])
	var cid := (await odo.publish_soul()).cid
	var agent := guard()
	var options := {"rules": {"opened": "average"}, "accept_items": ["net"], "dry_run": true}
	var report := await agent.merge_soul(cid, options)
	equal([report.changes, agent.get_state().opened], [{"opened": 5, "inventory": ["net"]}, 0])
	options.dry_run = false
	report = await agent.merge_soul(cid, options)
	equal([report.refused_items, report.embedded], [PackedStringArray(["crown"]), 0])
	equal([agent.get_state().opened, agent.persona.display_name], [5, "Hale"])
	equal((await agent.recall("trust issues"))[0].metadata.soulOrigin.id, "odo")


func test_a_refused_soul_leaves_a_turn_running_and_a_good_one_ends_it():
	script_model([LONG_LINE.repeat(8)])
	await _export_wren({"sign": true})
	var text := FileAccess.get_file_as_string(FILE).replace("Wren", "Rook")
	FileAccess.open("user://forged.soul", FileAccess.WRITE).store_string(text)
	var agent := guard()
	var turn := begin(agent.process.bind("Hello"))
	await agent.dialogue_chunk
	agent.process_mode = Node.PROCESS_MODE_DISABLED
	equal((await agent.import_soul("user://forged.soul")).signature, "tampered")
	equal((await agent.import_soul("user://none.soul")).error, "soul_not_found")
	equal((await agent.import_soul(FILE, {"acept_items": []})).error, "invalid_input")
	setting("souls/trusted_signers", "Someone, SomeoneElse\n")
	equal((await agent.import_soul(FILE)).error, "untrusted_soul")
	equal([turn, agent.persona.display_name], [[], "Hale"])
	await agent.import_soul(FILE, {"trusted_signers": []})
	agent.process_mode = Node.PROCESS_MODE_INHERIT
	equal([(await ended(turn)).error, "Hello" in await texts(agent)], ["cancelled", false])


func test_a_starting_soul_is_there_in_each_new_game():
	await _export_wren({})
	var agent := guard()
	agent.persona.starting_soul = FILE
	equal(await texts(agent), "I love birds")
	await agent.remember("Later")
	await Forboc.new_game()
	equal([await texts(agent), agent.persona.display_name], ["I love birds", "Hale"])
	var lost := guard("lost")
	var seen := watch(lost)
	lost.persona.starting_soul = "user://none.soul"
	equal([await texts(lost), seen], ["", ["failed soul_not_found"]])


func child_import_outlasts_the_core():
	await _export_wren({})
	var agent := guard()
	await agent.until_ready()
	var importing := begin(agent.import_soul.bind(FILE))
	kill_core()
	equal([(await ended(importing)).error, agent.persona.display_name], ["", "Wren"])


func _export_wren(options: Dictionary) -> void:
	var wren := guard("wren")
	wren.persona.display_name = "Wren"
	wren.persona.description = "A ranger."
	wren.set_state({"opened": 4, "speed": 1.0})
	await wren.remember("I love birds")
	wren.override({"dialogue": "Good morning."})
	equal((await wren.export_soul(FILE, options)).error, "")
