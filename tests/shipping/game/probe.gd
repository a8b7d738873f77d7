extends Node
## An autoload that talks to Hale, writes what happened as JSON, and quits.

var found := {"failures": [], "modes": [], "stages": [], "replies": []}


func _ready() -> void:
	var given: Dictionary = JSON.parse_string(OS.get_cmdline_user_args()[0].uri_decode())
	for key in given.get("settings", {}):
		ProjectSettings.set_setting("forboc/" + key, given.settings[key])
	Forboc.failed.connect(func(code, message): found.failures.append([code, message]))
	Forboc.mode_changed.connect(func(mode): found.modes.append(mode))
	Forboc.model_progress.connect(func(_model, stage, _done, _total): found.stages.append(stage))
	await get_tree().process_frame
	var agent: ForbocAgent = Forboc._hub.holders.hale
	agent.dialogue_chunk.connect(func(_text): found.get_or_add("first_word", _now()))
	for line in given.lines:
		if line.begins_with("SOUL "):
			var report := await agent.merge_soul(line.trim_prefix("SOUL "))
			found.replies.append([report.signature, report.added, report.error])
			continue
		if line.begins_with("BALANCE "):
			var economy := ForbocEconomy.new()
			economy.wallet = line.trim_prefix("BALANCE ")
			var balance := await economy.balance()
			found.replies.append([balance.fai, balance.error])
			continue
		if line == "WAIT":
			while Forboc.mode != "model" and found.failures.is_empty():
				await get_tree().process_frame
			continue
		var reply := await agent.process(line)
		var raw: String = reply.thought.get("rawOutput", "")
		found.replies.append([reply.action.type, reply.dialogue, reply.error, raw])
	await Forboc.until_loaded()
	found.memories = (await agent.recall("name", 100, 0.0)).map(func(memory): return memory.text)
	found.child = Forboc._hub.connection.host != null and "pid" in Forboc._hub.connection.host
	FileAccess.open(given.report, FileAccess.WRITE).store_string(JSON.stringify(found))
	get_tree().quit()


func _now() -> float:
	return Time.get_unix_time_from_system()
