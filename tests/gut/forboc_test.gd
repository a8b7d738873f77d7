extends GutTest
## Gives each test script a core of its own, on the scripted model, with nothing saved.

const SETTINGS := {
	"forboc/model": "res://tests/gut/lines.txt",
	"forboc/embedding_model": "",
	"forboc/autosave": false,
	"forboc/limits/timeout_ms": 60000,
}

var forboc: Node


func before_all():
	for key in SETTINGS:
		ProjectSettings.set_setting(key, SETTINGS[key])
	if is_instance_valid(Forboc._hub):
		Forboc._hub.free()
	forboc = preload("res://addons/forbocai/link/forboc.gd").new()
	get_tree().root.add_child(forboc)
	await forboc.until_loaded()


func after_all():
	forboc.free()


func after_each():
	await forboc.new_game()


func make_guard() -> ForbocAgent:
	var action := ForbocAction.new()
	action.type = "ALLOW_PASSAGE"
	action.examples = ["Let me through"]
	action.when = "playerHasPass"
	action.effects = ["opened += 1"]
	var agent := ForbocAgent.new()
	agent.initial_state = {"opened": 0}
	agent.actions = [action]
	add_child_autofree(agent)
	watch_signals(agent)
	return agent
