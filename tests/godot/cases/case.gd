extends Node
## What cases share. They start on a scripted model, matching by words, before the core is up.

const LONG_LINE := (
	"This line is long on purpose, so that a case has time to step in while it is being spoken,"
	+ " whether to pause, to cancel, to override, to load a save or to end the core altogether."
)

var given := {}
var function := ""
## The codes of Forboc.failed.
var failures: Array[String] = []
var _passed := true


func _ready() -> void:
	script_model(["First line.", "Second line.", "Third line."])
	setting("runtime/host", given.get("host", "child_process"))
	setting("embedding_model", "")
	setting("limits/timeout_ms", 60000)
	Forboc.failed.connect(func(code, _message): failures.append(code))
	await call(function)
	print("CASE PASSED" if _passed else "CASE FAILED")
	get_tree().quit()


func setting(key: String, value: Variant) -> void:
	ProjectSettings.set_setting("forboc/" + key, value)


func script_model(lines: Array) -> void:
	FileAccess.open("user://script.txt", FileAccess.WRITE).store_string("\n".join(lines))
	setting("model", "user://script.txt")


func equal(actual: Variant, expected: Variant) -> void:
	if typeof(actual) != typeof(expected) or actual != expected:
		_passed = false
		printerr("Expected %s, and got %s" % [var_to_str(expected), var_to_str(actual)])
		push_warning("See the backtrace")


func action(type: String, examples: Array, fields := {}) -> ForbocAction:
	var made := ForbocAction.new()
	made.type = type
	made.examples = examples
	for key in fields:
		made.set(key, fields[key])
	return made


func guard(id := "guard", parent: Node = self) -> ForbocAgent:
	var agent := ForbocAgent.new()
	agent.agent_id = id
	agent.persona = ForbocPersona.new()
	agent.persona.display_name = "Hale"
	agent.persona.description = "A stern guard."
	agent.initial_state = {"opened": 0}
	var fields := {"when": "playerHasPass", "effects": ["opened += 1"]}
	agent.actions = [action("ALLOW_PASSAGE", ["Let me through", "Open the gate"], fields)]
	parent.add_child(agent)
	return agent


## Returns a list that gains the name of each signal that the agent emits, without repeats of
## dialogue_chunk and without state_changed.
func watch(agent: ForbocAgent) -> Array:
	var seen := []
	agent.thinking_started.connect(func(): seen.append("thinking"))
	agent.action_decided.connect(func(done): seen.append(done.type))
	agent.action_rejected.connect(func(_action, reason): seen.append(reason))
	agent.responded.connect(func(_response): seen.append("responded"))
	agent.failed.connect(func(code, _message): seen.append("failed " + code))
	agent.dialogue_chunk.connect(
		func(_text):
			if seen.is_empty() or seen.back() != "words":
				seen.append("words")
	)
	return seen


## Starts an awaited call, and returns a list that gains its result each time that it ends.
func begin(callable: Callable) -> Array:
	var results := []
	(func(): results.append(await callable.call())).call()
	return results


func until(holds: Callable) -> void:
	while not holds.call():
		await get_tree().process_frame


func ended(results: Array) -> Variant:
	await until(func(): return not results.is_empty())
	return results[0]


func pause_for(seconds: float) -> void:
	await get_tree().create_timer(seconds).timeout


func texts(agent: ForbocAgent) -> String:
	var memories := await agent.recall("anything", 100, 0.0)
	return "\n".join(memories.map(func(memory): return memory.text))


func kill_core() -> void:
	var host = Forboc._hub.connection.host
	host.kill()
	# Or a call that follows could reach the core before its end does.
	if host._killer.is_started():
		host._killer.wait_to_finish()
