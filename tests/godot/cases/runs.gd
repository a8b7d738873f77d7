extends "case.gd"
## Runs that test_runs.py strings together.


func live_a_little():
	setting("autosave", given.get("autosave", true))
	var agent := guard()
	var passer_by := guard("passer-by")
	passer_by.persistent = false
	var found := {
		"memories": (await agent.recall("visit")).size(),
		"passer_by": (await passer_by.recall("visit")).size(),
		"visits": agent.get_state().opened,
		"time": Forboc.game_time,
		"failures": failures,
	}
	print("FOUND ", JSON.stringify(found))
	await passer_by.remember("A visit")
	# These are not awaited: quitting must not lose them.
	Forboc.game_time += 5000.0
	agent.set_state({"opened": found.visits + 1})
	agent.remember("A visit")


## It quits in its first frame, before there is a core.
func write_and_quit():
	setting("autosave", true)
	var agent := guard()
	for number in 300:
		agent.remember("Crate %d came in" % number)
	agent.export_soul("user://last.soul")


func count_memories():
	if given.has("autosave"):
		setting("autosave", given.autosave)
	print("COUNT ", (await guard().recall("crate", 1000, 0.0)).size())


## Python makes the disk full while the rewards are asked for.
func ask_for_a_reward_on_a_full_disk():
	var agent := guard()
	agent.actions[0].when = "opened == 0"
	var seen := watch(agent)
	await agent.until_ready()
	for stage in ["full", "free"]:
		print("CORE ", Forboc._hub.connection.host.pid)
		await until(FileAccess.file_exists.bind(given.folder.path_join(stage)))
		for turn in 3:
			await agent.choose("ALLOW_PASSAGE")
	equal([seen.count("ALLOW_PASSAGE"), agent.get_state().opened], [1, 1])


func linger():
	setting("autosave", true)
	script_model([LONG_LINE])
	var agent := guard()
	await agent.remember("A visit")
	agent.process("Hello")
	await agent.dialogue_chunk
	print("CORE ", Forboc._hub.connection.host.pid)
	await pause_for(0.5 if given.ending == "quit" else 600.0)


func show_preset():
	print("LAWS ", JSON.stringify(ForbocLaw.preset().map(func(law): return law._fields())))
