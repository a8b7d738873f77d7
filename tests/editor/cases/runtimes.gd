@tool
extends "hands.gd"
## The Runtimes page, and the in-process host in the editor.


func _try(source: String, sha256: String, said: String) -> void:
	await write(await find(dock(), "The URL or path", "LineEdit"), source)
	await write(await find(dock(), "Its SHA-256", "LineEdit"), sha256)
	await press(dock(), "Install")
	await see(dock(), said)


func install():
	await preset("Guard")
	await press(inspector(), "Set Up")
	var sha256 := FileAccess.get_sha256(given.archive)
	await _try(given.url + "b.zip", "", "SHA-256 is needed")
	await _try(given.url + "b.zip", sha256, "does not match its SHA-256")
	await _try(given.url + "c.zip", sha256, "HTTP 404")
	await _try(given.url + "a.zip", "", "Downloading")
	await see(dock(), "Release %s is installed" % _version())
	await see(inspector(), " of 512 tokens")
	await shot("runtime_installed")
	var faults := {
		"newer": "release 9.0 speaks protocol 99",
		"damaged": "damaged at core/file",
		"escaping": "damaged at ../file",
	}
	for fault in faults:
		var path: String = given.folder.path_join(fault + ".zip")
		await _try(path, " sha256:" + FileAccess.get_sha256(path).to_upper(), faults[fault])
	await shot("runtime_refused")
	await _try('"%s"' % given.archive, "", "Installed. Models are")
	await press(inspector(), "Talk to This NPC")
	await say("Good evening")
	await see(dock(), "Raw output")


func reload_in_process():
	ProjectSettings.set_setting("forboc/runtime/host", "in_process")
	await preset("Guard")
	for turn in 3:
		await press(inspector(), "Talk to This NPC")
		await say("Hello")
		await see(dock(), "Raw output")
		equal(cores(), [])
		await write(await find(dock(), "Say something", "LineEdit"), "Tell me more\n")
		EditorInterface.set_plugin_enabled("forbocai", false)
		await until(func(): return dock() == null, "the plugin to go")
		for extension in GDExtensionManager.get_loaded_extensions():
			equal(GDExtensionManager.unload_extension(extension), GDExtensionManager.LOAD_STATUS_OK)
		EditorInterface.set_plugin_enabled("forbocai", true)
	await press(inspector(), "Talk to This NPC")
	await say("Hello")
	# The editor unloads the extensions that it does not know of whenever it scans the project.
	FileAccess.open("res://new.gd", FileAccess.WRITE).store_string("extends Node\n")
	EditorInterface.get_resource_filesystem().scan()
	await pause(1.0)
	await until(func(): return not EditorInterface.get_resource_filesystem().is_scanning())
	await say("Thank you, friend")
	await see(dock(), 'Traveller: "Hello"')


func _version() -> String:
	return given.archive.get_file().get_slice("-", 1)
