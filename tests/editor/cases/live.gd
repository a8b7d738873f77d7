@tool
extends "hands.gd"
## The dock, while a game plays.


func play(scene: String) -> Control:
	EditorInterface.play_custom_scene(scene)
	var view := await tab("Game")
	await see(view, "Playing")
	return view


func test_the_demo_s_turns_are_shown_and_stay_after_it_stops():
	var view := await play("res://demo_project/visit/visit.tscn")
	await see(view, "Borin | What do you sell? | SHOW_WARES")
	await see(view, "Borin | I'll take a gate pass. | TRADE")
	await shot("turns")
	await press(view, "Hold this view")
	var list: Tree = shown(view, "Tree")[0]
	var held := rows(list).size()
	await until(func(): return view.game.turns.size() > held)
	equal(rows(list).size(), held)
	await press(view, "Hold this view")
	await see(view, "Sell me the sword. | Refused TRADE")
	EditorInterface.stop_playing_scene()
	await see(view, "Stopped")
	await write(await find(view, "Filter", "LineEdit"), "MY MOTHER")
	equal(rows(list), ["Hale | Please open the gate, my mother is ill! | Refused ALLOW_PASSAGE"])
	await click(list, list.get_item_area_rect(list.get_root().get_child(0)).get_center())
	var parts := ["CONDITION_NOT_MET", "playerHasPass = false", "Law  No pass", "Recalled\n0."]
	for text in parts + ["Aim  written line", "speak"]:
		await see(view, text)
	await shot("turn")
	await press(view, "Copy the selected")
	equal(JSON.parse_string(DisplayServer.clipboard_get()).rejection.reason, "CONDITION_NOT_MET")
	await write(await find(view, "Filter", "LineEdit"), "good day to you")
	await click(list, list.get_item_area_rect(list.get_root().get_child(0)).get_center())
	for text in ["Raw output", "<|im_start|>system\nYou are Hale"]:
		await see(view, text)
	await write(await find(view, "Filter", "LineEdit"), "")
	await choose(shown(view, "OptionButton")[0], "Hale")
	await press(view, "Save the matching")
	await pick_file(view, ProjectSettings.globalize_path("user://turns.json"))
	var saved = JSON.parse_string(FileAccess.get_file_as_string("user://turns.json"))
	var lines = saved.filter(func(turn): return turn.kind == "line")
	equal([lines.size(), saved.all(func(turn): return turn.agent == "hale")], [4, true])
	await choose(shown(view, "OptionButton")[0], "All agents")
	await press(view, "Usage")
	await see(view, "Hale | 1 | ")
	await see(view, "Cloud (paid) | 0 | 0 | 0")
	await shot("usage")


func test_memory_state_and_the_game_master_reach_the_game():
	var view := await play("res://demo_project/town.tscn")
	await choose(shown(view, "OptionButton")[0], "Borin")
	await press(view, "Memory")
	await see(view, "gate pass, and I sell them. | knowledge, pinned, importance 0.70")
	var text := await find(view, "A new memory", "LineEdit")
	await write(text, "A [i]wolf[/i] ate my hat")
	await press(view, "Add")
	await see(view, "A [i]wolf[/i] ate my hat | experience")
	await write(await find(view, "Search", "LineEdit"), "wild animals and clothing")
	var list: Tree = shown(view, "Tree")[0]
	await until(func(): return not view._pages[1]._waiting and "score 0." in rows(list)[0])
	await shot("memory")
	await click(list, list.get_item_area_rect(list.get_root().get_child(0)).get_center())
	equal(text.text, "A [i]wolf[/i] ate my hat")
	await write(text, "A bear ate my coat")
	await press(view, "Save")
	await until(func(): return "bear" in words(list) and "wolf" not in words(list))
	await click(list, list.get_item_area_rect(list.get_root().get_child(0)).get_center())
	await press(view, "Forget")
	await until(func(): return "bear" not in words(list))
	await press(view, "State")
	await add_value(view, "New key", "fear", "250")
	await until(func(): return view.game.agents.borin.state.fear == 100)
	await add_value(view, "New key", "mood", "peckish")
	await see(view, "Invalid state (mood")
	await shot("live_state")
	await press(view, "Game Master")
	await write(await find(view, "A line", "LineEdit"), "Fresh rope!\n")
	await choose(shown(view, "MenuButton")[0], "CHANGE_COIN")
	await press(view, "Do It Now")
	await until(func(): return view.game.agents.borin.state.cheated)
	await shot("master")
	await press(view, "State")
	await press(view, "Reset Agent")
	await until(func(): return not view.game.agents.borin.state.cheated)
	await press(view, "Usage")
	await write(shown(view, "SpinBox")[0], "1\n")
	await until(func(): return view.game.limits.tokens == 1)
	await press(view, "Game Master")
	await press(view, "Say It in Own Words")
	await press(view, "Turns")
	await see(view, "(override) Fresh rope! | SPEAK")
	await see(view, "(instruction) Fresh rope! | SPEAK, token_limit")
	EditorInterface.stop_playing_scene()
	await see(view, "Stopped")
	await press(view, "Game Master")
	await press(view, "Do It Now")
	await see(view, "The game has stopped.")


func test_raw_output_is_shown_as_it_streams():
	FileAccess.open("res://lines.txt", FileAccess.WRITE).store_string("word ".repeat(400) + "end")
	ProjectSettings.set_setting("forboc/model", "res://lines.txt")
	ProjectSettings.save()
	var view := await play("res://demo_project/visit/visit.tscn")
	await see(view, "Raw output  word word")
	equal("word end" in reading(view), false)
	EditorInterface.stop_playing_scene()


func test_ten_thousand_turns_leave_a_thousand():
	var view := await play("res://demo_project/town.tscn")
	view.game.ask("override", {"agent": "hale", "order": {"dialogue": "Halt"}})
	await see(view, "(override) Halt")
	var sample: Dictionary = view.game.turns.values()[0]
	var objects := []
	for batch in 50:
		var copy := func(n): return sample.merged({"turn": "%d.%d" % [batch, n]}, true)
		view.game.take_news({"traces": range(200).map(copy)})
		await frames(1)
		objects.append(Performance.get_monitor(Performance.OBJECT_COUNT))
	equal([view.game.turns.size(), rows(shown(view, "Tree")[0]).size()], [1000, 100])
	await press(view, "Hold this view")
	equal(rows(shown(view, "Tree")[0]).size(), 1000)
	equal(objects[-1] < objects[10] + 500, true)
	EditorInterface.stop_playing_scene()


func test_each_running_instance_has_its_own_view():
	var view := await play("res://demo_project/town.tscn")
	var port = EditorInterface.get_editor_settings().get_setting("network/debug/remote_port")
	var project := ProjectSettings.globalize_path("res://")
	var address := "tcp://127.0.0.1:%d" % port
	var other := OS.create_instance(["--headless", "--path", project, "--remote-debug", address])
	await until(func(): return dock()._views.size() == 2)
	var second := await tab("Game 2")
	await see(second, "Playing")
	second.game.ask("override", {"agent": "hale", "order": {"dialogue": "Only here"}})
	await see(second, "Only here")
	equal(view.game.turns.size(), 0)
	OS.kill(other)
	EditorInterface.stop_playing_scene()


func test_the_plugin_can_be_reloaded_while_a_game_plays():
	await play("res://demo_project/town.tscn")
	await until(func(): return dock()._views.values()[0].game.mode == "model")
	EditorInterface.set_plugin_enabled("forbocai", false)
	await pause(1.0)
	EditorInterface.set_plugin_enabled("forbocai", true)
	await until(dock)
	var view := await tab("Game")
	await until(func(): return view.game.agents.has("hale") and view.game.mode == "model")
	EditorInterface.stop_playing_scene()
