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


func linger():
	script_model([LONG_LINE])
	var agent := guard()
	await agent.remember("A visit")
	agent.process("Hello")
	await agent.dialogue_chunk
	print("CORE ", Forboc._hub.connection.host.pid)
	await pause_for(0.5 if given.ending == "quit" else 600.0)


func show_preset():
	print("LAWS ", JSON.stringify(ForbocLaw.preset().map(func(law): return law._fields())))
