extends "case.gd"
## A game with a real Cloud Brain. test_cloud.py has published a law that forces ATTACK.

var changes := []


func _connect(speech := "off") -> void:
	setting("cloud/api_url", given.url)
	setting("cloud/api_key", given.key)
	setting("cloud/timeout_ms", 60000)
	setting("cloud/speech", speech)
	Forboc.cloud_changed.connect(func(service, status, _why): changes.append([service, status]))


func _forced(agent: ForbocAgent) -> String:
	agent.laws = ForbocLaw.preset()
	return (await agent.process("Hello", {"hp": 9, "place": Vector2.ONE})).action.type


func published_laws_run_until_credits_run_out():
	_connect()
	Forboc.credit_limit = 1
	equal(Forboc.cloud_status(), "idle")
	var agent := guard()
	var seen := watch(agent)
	equal([await _forced(agent), await _forced(agent)], ["ATTACK", "FLEE"])
	equal(Forboc.cloud_status(), "limit")
	if given.host == "child_process":
		kill_core()
		await until(func(): return "core_died" in failures)
		equal(await _forced(agent), "FLEE")
		await until(func(): return Forboc.cloud_status() == "limit")
	Forboc.credit_limit = 0
	equal([await _forced(agent), await _forced(agent)], ["ATTACK", "FLEE"])
	equal([changes[0], changes[-1]], [["laws", "online"], ["laws", "unpaid"]])
	var cloud := {"calls": 2, "tokens": 0, "promptTokens": 0, "credits": 2}
	equal([Forboc.usage().cloud, Forboc.usage().agents.guard.cloud], [cloud, cloud])
	equal(seen.filter(func(each): return each.begins_with("failed")), [])


func speech_needs_the_player_s_consent():
	_connect("chosen_agents")
	var agent := guard("talker")
	agent.cloud_speech = true
	equal((await agent.process("Hello")).dialogue, "First line.")
	Forboc.cloud_speech_consent = true
	equal((await guard("other").process("Hello")).dialogue, "Second line.")
	equal((await agent.process("Hello")).dialogue, "Cloud words.")
	await until(func(): return Forboc.usage().cloud.calls == 1)
	equal(Forboc.usage().cloud, {"calls": 1, "tokens": 11, "promptTokens": 70, "credits": 10})
	await until(func(): return Forboc.cloud_status("speech") == "online")
	Forboc.model_enabled = false
	equal("Sent the prompt" in str((await agent.process("Hello")).thought.steps), false)


func a_publish_key_is_refused():
	_connect()
	equal(await _forced(guard()), "FLEE")
	equal(
		[failures.duplicate(), changes],
		[Array(["invalid_key"], TYPE_STRING, "", null), [["laws", "refused"]]]
	)


func play_offline_and_wait():
	await guard().process("Hello")
	print("PLAYED")
	await pause_for(600)
