@tool
extends "hands.gd"
## The models page, and the plugin's own life.


func resident_mb() -> int:
	return status(cores()[0]).get_slice("VmRSS:", 1).get_slice("kB", 0).to_int() / 1024


func test_no_model_is_loaded_until_needed_and_it_is_freed_for_a_game():
	equal(cores(), [])
	await new_agent()
	await press(inspector(), "Write a Persona")
	await see(inspector(), " of 512 tokens")
	var idle := resident_mb()
	await press(inspector(), "Talk to This NPC")
	await say("My name is Ottoline")
	var loaded := resident_mb()
	equal(loaded > idle + 100, true)
	EditorInterface.play_custom_scene("res://npc.tscn")
	await until(func(): return resident_mb() < loaded - 100, "the memory to be freed")
	EditorInterface.stop_playing_scene()
	await tab("Talk")
	await say("Who am I?")
	await see(dock(), 'Traveller: "My name is Ottoline"')


func test_with_no_runtime_the_editor_says_what_to_click():
	var python := OS.get_environment("FORBOCAI_PYTHON")
	OS.unset_environment("FORBOCAI_PYTHON")
	await preset("Guard")
	await see(inspector(), "Click Set Up")
	await press(inspector(), "Set Up")
	await see(dock(), "(this machine)  Not installed")
	await shot("no_runtime")
	await press(dock(), "Choose Python")
	await pick_file(dock(), python)
	await see(await tab("Models"), "Apache-2.0 licence")
	await see(inspector(), " of 512 tokens")
	equal("Click Set Up" in reading(inspector()), false)


func test_disabling_and_enabling_leave_nothing_behind():
	await preset("Guard")
	var counts := []
	for turn in 3:
		await press(inspector(), "Talk to This NPC")
		await write(await find(dock(), "Say something", "LineEdit"), "Hello\n")
		equal(cores().size(), 1)
		EditorInterface.set_plugin_enabled("forbocai", false)
		await until(func(): return cores().is_empty() and dock() == null, "the plugin to go")
		await pause(1.0)
		equal("Talk to This NPC" in reading(inspector()), false)
		counts.append(Performance.get_monitor(Performance.OBJECT_ORPHAN_NODE_COUNT))
		EditorInterface.set_plugin_enabled("forbocai", true)
	equal(counts[2], counts[0])
	await see(inspector(), " of 512 tokens")


## The cache is empty, and the hub is a server of the test's own that sends slowly.
func download_time_and_delete():
	ProjectSettings.set_setting("forboc/model", "acme/tiny/model.gguf")
	await preset("Guard")
	await press(inspector(), "Talk to This NPC")
	await say("Let me through")
	await see(dock(), "Nobody goes through without a pass.")
	await see(dock(), "acme/tiny/model.gguf is not downloaded yet.")
	await shot("no_model")
	await press(dock(), "Set Up")
	var row := await _row("model.gguf")
	await press(dock(), "Test Speed")
	await see(dock(), "There is no model to time.")
	await press(row, "Download")
	await until(func(): return row._progress.value > 0 and not row._progress.indeterminate)
	await press(row, "Cancel")
	await find(row, "Download", "Button")
	equal("Cancel" in reading(row) or "cancelled" in reading(row), false)
	DirAccess.copy_absolute(given.model, given.cache.path_join(given.model.get_file()))
	await press(row, "Download")
	await shot("downloading")
	await find(row, "Delete", "Button")
	await tab("Talk")
	await say("Hello")
	await see(dock(), "Raw output")
	await tab("Models")
	row = await _row("smollm2-135m")
	await press(dock(), "Test Speed")
	await see(row, "Measured: first word in")
	await see(dock(), "Estimated")
	equal(reading(dock()).count("Recommended for this machine"), 1)
	await shot("models")
	await press(row, "Delete")
	await key(KEY_ENTER)
	await find(row, "Download", "Button")
	await press(dock(), "Choose a File")
	await pick_file(dock(), given.model)
	await find(dock(), given.model.get_file(), "CheckBox")
	equal(given.model in FileAccess.get_file_as_string("res://project.godot"), true)
	await press(dock(), "smollm2-360m")
	equal(ProjectSettings.get_setting("forboc/model"), "smollm2-360m")


func _row(model: String) -> Control:
	return (await find(dock(), model, "CheckBox")).get_parent().get_parent()
