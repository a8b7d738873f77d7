extends "case.gd"
## Feelings, gossip, lore, barks, safety and translations.

const CHEAT := {"eventType": "CHEATED", "description": "The player cheated me."}


func test_gossip_carries_a_grudge():
	var borin := guard("borin")
	var hale := guard("hale")
	borin.persona.display_name = "Borin"
	borin.feelings = ForbocFeeling.preset()
	hale.feelings = ForbocFeeling.preset()
	await borin.observe(CHEAT, 0.9)
	equal(borin.get_state().mood, "suspicious")
	var seen := watch(hale)
	var gossip := ForbocGossip.new()
	gossip.agents = [hale, borin, null]
	gossip.interval = 0.05
	add_child(gossip)
	equal(await gossip.told, [borin, hale])
	equal(seen, ["thinking", "words", "responded"])
	equal(hale.get_state().relationships.player, -20)
	equal("I heard from Borin that the player cheated Borin." in await texts(hale), true)
	gossip.interval = 0.0
	equal(await gossip.spread(), false)
	equal(await borin.tell(null), false)
	await borin.remember("The mill has burnt down.", "experience", 0.9)
	var telling := begin(gossip.spread)
	await borin.responded
	await pause_for(0.1)
	borin.queue_free()
	equal([await ended(telling), "mill has burnt" in await texts(hale)], [true, true])


func test_lore_barks_and_safety():
	FileAccess.open("user://lore.csv", FileAccess.WRITE).store_string("Name;Role\nOdile;mayor")
	var agent := guard()
	var seen := watch(agent)
	agent.lore = [ForbocLore.new(), ForbocLore.new()]
	agent.lore[0].file = "user://lore.csv"
	agent.lore[0].when = "trusted"
	agent.lore[1].file = "user://missing.txt"
	agent.barks = [ForbocBark.new()]
	agent.barks[0].lines = ["Rain in {event.month}!"]
	agent.safety = ForbocSafety.new()
	agent.safety.blocked_words = ["frak"]
	agent.safety.deflection_lines = ["Enough."]
	equal("Odile" in (await agent.process("Who is the mayor?")).thought.prompt, false)
	var trusted := await agent.process("Who is the mayor?", {"trusted": true})
	equal("Odile" in trusted.thought.prompt, true)
	equal(seen.count("failed invalid_lore"), 1)
	equal((await agent.observe({"month": "May"})).dialogue, "Rain in May!")
	equal((await agent.process("Frak")).dialogue, "Enough.")
	equal((await agent.remember("An oath", "experience", 0.5, true)).pinned, true)


func test_a_translated_agent_uses_its_authored_lines():
	var agent := guard()
	var untranslated := guard("other")
	untranslated.actions = []
	untranslated.persona.description = "A farmer."
	agent.actions[0].line = "Go on."
	var german := Translation.new()
	german.locale = "de"
	german.add_message("Open the gate", "Öffne das Tor")
	german.add_message("Go on.", "Geh weiter.")
	german.add_message("No, I will not do that.", "Nein.")
	TranslationServer.add_translation(german)
	TranslationServer.set_locale("de_AT")
	equal((await agent.process("Öffne das Tor", {"playerHasPass": true})).dialogue, "Geh weiter.")
	equal((await agent.process("Öffne bitte das Tor")).dialogue, "Nein.")
	equal((await untranslated.process("Hello")).dialogue, "First line.")
	TranslationServer.set_locale("fr")
	equal((await agent.process("Hello")).dialogue, "Second line.")
	TranslationServer.remove_translation(german)


func compare_with_the_core():
	equal(Array(ForbocAgent._Translator.PHRASES), given.phrases)
	var fields := ForbocFeeling.preset().map(func(feeling): return feeling._fields())
	equal(JSON.parse_string(JSON.stringify(fields)), given.feelings)
