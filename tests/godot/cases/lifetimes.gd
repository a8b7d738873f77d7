extends "case.gd"


func _villager(root: Node) -> PackedScene:
	var agent := guard("", root)
	agent.name = "Agent"
	agent.owner = root
	root.name = "Villager"
	var scene := PackedScene.new()
	scene.pack(root)
	root.free()
	return scene


func test_calls_end_once_when_their_node_is_freed():
	script_model([LONG_LINE])
	for way in ["free", "queue_free"]:
		var agent := guard(way)
		var calls := [begin(agent.process.bind("Hello")), begin(agent.process.bind("Again"))]
		await agent.dialogue_chunk
		await get_tree().process_frame
		var others := [begin(agent.recall.bind("x")), begin(agent.remember.bind("Kept"))]
		agent.call(way)
		await pause_for(0.3)
		equal((calls + others).map(func(results): return results.size()), [1, 1, 1, 1])
		equal([calls[0][0].error, calls[1][0].error], ["cancelled", "cancelled"])
		equal("Kept" in await texts(guard(way)), true)


func test_a_call_outside_the_tree_ends_with_an_error():
	var agent := ForbocAgent.new()
	agent.set_state({"gold": 3})
	equal((await agent.process("Hello")).error, "not_in_tree")
	add_child(agent)
	equal((await agent.process("Hello")).error, "")
	equal(agent.get_state().gold, 3)


func test_spawned_copies_never_get_anothers_mind_and_leave_none_behind():
	for scene: PackedScene in [_villager(Node2D.new()), _villager(Node3D.new())]:
		var ids := {}
		for count in [3, 1, 1]:
			for index in count:
				add_child(scene.instantiate())
			for villager in get_children():
				var agent: ForbocAgent = villager.get_node("Agent")
				ids[agent.get_id()] = true
				equal(await texts(agent), "")
				await agent.remember("Mine")
			await Forboc.restore(await Forboc.snapshot())
			equal(await texts(get_child(0).get_node("Agent")), "Mine")
			for villager in get_children():
				villager.free()
		equal(ids.size(), 5)
		equal(await texts(guard(ids.keys()[0])), "")
		get_child(0).free()


func test_a_copy_that_the_game_names_and_a_level_that_it_adds_keep_their_minds():
	ResourceSaver.save(_villager(Node2D.new()), "user://villager.tscn")
	var villagers: PackedScene = load("user://villager.tscn")
	var level := Node.new()
	level.name = "Level"
	level.add_child(villagers.instantiate())
	level.get_child(0).owner = level
	var levels := PackedScene.new()
	levels.pack(level)
	level.free()
	for visit in 2:
		var named: Node = villagers.instantiate()
		named.name = "Bob"
		add_child(named)
		add_child(levels.instantiate())
		for path in ["Bob/Agent", "Level/Villager/Agent"]:
			equal(await texts(get_node(path)), path.repeat(visit))
			await get_node(path).remember(path)
		for child in get_children():
			child.free()


func test_an_agent_outlives_a_change_of_scene():
	var scene := _villager(Node3D.new())
	var found := []
	for visit in 2:
		get_tree().change_scene_to_packed(scene)
		await get_tree().scene_changed
		var agent: ForbocAgent = get_tree().current_scene.get_node("Agent")
		await agent.process("Let me through", {"playerHasPass": true})
		found.append(agent.get_state().opened)
	equal(found, [1, 2])


func test_an_agent_that_is_not_persistent_goes_with_its_node_but_survives_a_move():
	var agent := guard()
	agent.persistent = false
	await agent.remember("A passing thought")
	agent.reparent(get_tree().root)
	equal(await texts(agent), "A passing thought")
	agent.free()
	equal(await texts(guard()), "")


func test_a_duplicate_id_is_refused_until_it_is_changed():
	var first := guard()
	var second := guard()
	equal((await first.process("Hello")).error, "")
	equal((await second.process("Hello")).error, "duplicate_agent_id")
	second.agent_id = "other"
	equal((await second.process("Hello")).error, "")


func test_a_replacement_may_take_the_id_of_a_node_that_is_being_freed():
	var old := guard()
	await old.remember("Before")
	old.queue_free()
	equal(await texts(guard()), "Before")


func test_memories_fade_with_the_distance_that_a_3d_parent_has_moved():
	var body := Node3D.new()
	add_child(body)
	var agent := guard("walker", body)
	agent.memory = ForbocMemoryConfig.new()
	agent.memory.decay = "distance"
	await agent.remember("The well is dry")
	equal((await agent.recall("dry well")).size(), 1)
	body.position.z = 500.0
	equal((await agent.recall("dry well")).size(), 0)


func test_until_ready_waits_for_the_saved_state():
	var first := guard()
	first.set_state({"opened": 3})
	first.free()
	var second := guard()
	equal(await second.until_ready(), true)
	equal(second.get_state().opened, 3)


func test_a_condition_that_fails_while_playing_is_reported_once():
	var agent := guard()
	agent.laws = ForbocLaw.preset()
	var seen := watch(agent)
	for turn in 2:
		await agent.process("Hello", {"hp": "five"})
	equal(seen.count("failed condition_failed"), 1)
