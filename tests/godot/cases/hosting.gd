extends "case.gd"


func _status(field: String) -> int:
	var text := FileAccess.open("/proc/self/status", FileAccess.READ).get_buffer(4096)
	return text.get_string_from_utf8().get_slice(field + ":", 1).get_slice("\n", 0).to_int()


## Each tenth core loads the real models. Each is stopped at one of three stages of its life.
func start_and_stop_a_hundred_times():
	Forboc._hub.free()
	var counts := []
	for run in 100:
		setting("model", "smollm2-135m" if run % 10 == 0 else "user://script.txt")
		setting("embedding_model", "all-minilm-l6-v2" if run % 10 == 0 else "")
		var hub := ForbocAgent._Hub.new()
		add_child(hub)
		var agent := guard()
		await agent.remember("Run %d" % run)
		if run % 3 == 0:
			equal((await agent.process("Hello")).error, "")
		elif run % 3 == 1:
			agent.process("Hello")
			await agent.action_decided
		if run == 99:
			equal((await texts(agent)).count("Run ") > 0, true)
		await get_tree().process_frame
		agent.free()
		hub.free()
		if run in [29, 99]:
			await pause_for(1.0)
			var files := DirAccess.get_files_at("/proc/self/fd").size()
			counts.append([_status("Threads"), files, _status("VmRSS") / 1024])
	print(counts)
	equal([counts[1][0] <= counts[0][0], counts[1][1] <= counts[0][1]], [true, true])
	# One model that was never freed would be more than this.
	equal(counts[1][2] < counts[0][2] + 150, true)


func test_a_larger_model_that_is_not_there_leaves_the_usual_one():
	setting("larger_model", "user://absent.gguf")
	equal((await Forboc.complete("Hello")).text, "First line.")
	equal(failures, ["model_not_found"])


func test_the_host_is_the_one_that_was_chosen():
	await Forboc.until_loaded()
	equal("pid" in Forboc._hub.connection.host, given.host == "child_process")


func test_the_player_can_switch_the_model_off_and_on():
	Forboc.model_enabled = false
	var agent := guard()
	agent.persona.sample_lines = ["Move along."]
	equal(
		[await Forboc.until_loaded(), (await agent.process("Hi")).dialogue],
		["legacy", "Move along."]
	)
	Forboc.model_enabled = true
	await until(func(): return Forboc.mode == "model")
	equal((await agent.process("Hello")).dialogue, "First line.")
	var turn := begin(agent.process.bind("Let me through", {"playerHasPass": true}))
	await agent.action_decided
	Forboc.model_enabled = false
	equal((await ended(turn)).dialogue.is_empty(), false)
	await until(func(): return Forboc.mode == "legacy")
	kill_core()
	await Forboc.mode_changed
	equal([await Forboc.until_loaded(), agent.get_state().opened], ["legacy", 1])
