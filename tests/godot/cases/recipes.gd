extends "case.gd"
## Uses the files that test_recipes.py takes out of docs/recipes.md.


func keep_shop():
	setting("model", "")
	setting("embedding_model", "all-minilm-l6-v2")
	var shop := _with_agent("merchant")
	shop.set_script(_recipe("shop"))
	add_child(shop)
	equal(
		(await shop.agent.process("Anything for sale?")).dialogue, "For sale today: apple, shield."
	)
	await shop.agent.process("I would like two apples")
	for line in ["I would like two apples", "I would like a shield", "I would like a torch"]:
		equal([line, (await shop.agent.process(line)).rejection != null], [line, true])
	equal([shop.player_gold, shop.stock.apple, shop.stock.shield], [6, 1, 1])
	equal([shop.player_bag.keys(), shop.player_bag.apple], [["apple"], 2])


func save():
	setting("autosave", false)
	var agent := guard()
	await agent.process("Let me through", {"playerHasPass": true})
	await agent.remember("Before the save")
	equal(await _recipe("save_file").write("user://slot.json", {"level": "docks"}), true)
	equal(await _recipe("save_file").write("user://no/folder.json", {}), false)
	await agent.remember("After the save")


func load_in_another_run():
	setting("autosave", false)
	var agent := guard()
	var whole := FileAccess.get_file_as_string("user://slot.json")
	for damaged in [whole.left(200), "[]", '{"game": {}, "minds": "AAAA"}']:
		FileAccess.open("user://bad.json", FileAccess.WRITE).store_string(damaged)
		equal(await _recipe("save_file").read("user://bad.json"), null)
	equal(await _recipe("save_file").read("user://missing.json"), null)
	equal([await texts(agent), agent.get_state().opened], ["", 0])
	equal(await _recipe("save_file").read("user://slot.json"), {"level": "docks"})
	var known := await texts(agent)
	equal(["Before" in known, "After" in known, agent.get_state().opened], [true, false, 1])


func spawn_villagers():
	var village: Node = _recipe("village").new()
	var model := _with_agent("companion")
	village.villager_scene = PackedScene.new()
	village.villager_scene.pack(model)
	model.free()
	add_child(village)
	var spawn := func(who, trade, id): return village.spawn(who, trade, id).get_node("Agent")
	var people := [["Ada", "baker", "baker"], ["Bo", "smith", "smith"], ["Cy", "fool", ""]]
	var agents := people.map(spawn.callv)
	for index in people.size():
		await agents[index].remember("Secret of " + people[index][0])
	var prompt: String = (await agents[0].process("Hello")).thought.prompt
	equal(["Ada" in prompt, "baker" in prompt, "smith" in prompt], [true, true, false])
	for villager in village.get_children():
		villager.free()
	people.reverse()
	var secrets := []
	for person in people:
		var known := Array((await texts(spawn.callv(person))).split("\n"))
		secrets.append(known.filter(func(text): return text.begins_with("Secret")))
	equal(secrets, [[], ["Secret of Bo"], ["Secret of Ada"]])


func _recipe(file: String) -> GDScript:
	return load(given.folder.path_join(file + ".gd"))


func _with_agent(preset: String) -> Node:
	var parent := Node.new()
	var agent: Node = load("res://addons/forbocai/editor/presets/%s.tscn" % preset).instantiate()
	agent.name = "Agent"
	parent.add_child(agent)
	agent.owner = parent
	return parent
