extends "case.gd"
## Plays a conversation from test_presets.py with one of the editor's presets.

const FOLDER := "res://addons/forbocai/editor/presets/"


func converse():
	setting("model", "")
	setting("embedding_model", "all-minilm-l6-v2")
	var agent: ForbocAgent = load(FOLDER + given.preset + ".tscn").instantiate()
	agent.failed.connect(func(code, _message): failures.append(code))
	add_child(agent)
	for step in given.steps:
		var context: Dictionary = agent.sample_context if step.context == null else step.context
		agent.context_provider = func(): return context
		var reply: ForbocResponse
		if step.line is String:
			reply = await agent.process(step.line)
		else:
			reply = await agent.observe(step.line)
		var outcome := "no " + reply.rejection.action.type if reply.rejection else reply.action.type
		equal([step.line, outcome], [step.line, step.outcome])
		equal(reply.dialogue.left(step.start.length()), step.start)
		for action in agent.actions:
			equal(step.line is String and step.line in action.examples, false)
	for key in given.state:
		equal(JSON.parse_string(JSON.stringify(agent.get_state()[key])), given.state[key])
	equal(failures, [] as Array[String])
