extends Node
## What the benchmarks in a real game share. Each overrides [method _play].

const GUARD := preload("res://addons/forbocai/editor/presets/guard.tscn")
const LINES: PackedStringArray = [
	"I saw Petra down at the market.",
	"My boat needs a new rope.",
	"Somebody stole a lantern last night.",
	"That goat has been at the barrel again.",
	"I lost my cloak near the shrine.",
]

## The arguments after [code]--[/code], each given as [code]--name=value[/code].
var given: Dictionary[String, String] = {}
var passed := true


func _ready() -> void:
	for argument in OS.get_cmdline_user_args():
		given[argument.get_slice("=", 0).trim_prefix("--")] = argument.get_slice("=", 1)
	Engine.max_fps = 60
	setting("limits/timeout_ms", 120_000)
	if given.has("model"):
		setting("model", given.model)
	await _play()
	get_tree().quit(0 if passed else 1)


func setting(key: String, value: Variant) -> void:
	ProjectSettings.set_setting("forboc/" + key, value)


func check(holds: bool, claim: String) -> void:
	passed = passed and holds
	if not holds:
		printerr("FAILED: ", claim)


## Returns guards who each have a persona of their own.
func guards(count: int) -> Array[ForbocAgent]:
	var made: Array[ForbocAgent] = []
	for number in count:
		var guard: ForbocAgent = GUARD.instantiate()
		guard.agent_id = "npc-%d" % number
		guard.persona = guard.persona.duplicate()
		guard.persona.display_name = "Hale %d" % number
		guard.context_provider = func() -> Dictionary: return guard.sample_context
		add_child(guard)
		made.append(guard)
	return made


## Calls [param work] for all of [param agents] at once, and waits for them all.
func together(agents: Array[ForbocAgent], work: Callable) -> void:
	var left: Array[ForbocAgent] = agents.duplicate()
	var run := func(agent: ForbocAgent) -> void:
		await work.call(agent)
		left.erase(agent)
	for agent in agents:
		run.call(agent)
	while left:
		await get_tree().process_frame


## Waits until the models are loaded and the core has nothing left to prepare.
func rest() -> void:
	check(await Forboc.until_loaded() == "model", "the model loads")
	var before := -100
	while _core_ticks() - before > 3:
		before = _core_ticks()
		await get_tree().create_timer(0.3).timeout


## Returns a number from Linux's status of the core, such as VmRSS in kilobytes.
func core_status(key: String) -> int:
	return _core_file("status").get_slice(key + ":", 1).get_slice("\n", 0).to_int()


func core_folder() -> String:
	return "/proc/%d/" % Forboc._hub.connection.host.pid


func percentile(values: Array, share: float) -> float:
	var sorted := values.duplicate()
	sorted.sort()
	return sorted[ceili(sorted.size() * share) - 1]


func row(label: String, values: Array) -> void:
	var at := [0.5, 0.95, 0.99, 1.0].map(
		func(share: float) -> float: return percentile(values, share)
	)
	var form := "%-36s %5d  median %8.1f  p95 %8.1f  p99 %8.1f  worst %8.1f"
	print(form % ([label, values.size()] + at))


func _play() -> void:
	check(false, "the benchmark has something to play")


func _core_ticks() -> int:
	var fields := _core_file("stat").get_slice(") ", 1).split(" ")
	return fields[11].to_int() + fields[12].to_int()


func _core_file(file: String) -> String:
	return (
		FileAccess
		. open(core_folder() + file, FileAccess.READ)
		. get_buffer(8192)
		. get_string_from_utf8()
	)
