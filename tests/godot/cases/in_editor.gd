@tool
extends SceneTree
## Runs inside the editor, where the nodes are tools.


func _initialize() -> void:
	await create_timer(1.0).timeout
	var agent := ForbocAgent.new()
	root.add_child(agent)
	var found := {"bare": agent._get_configuration_warnings(), "laws": {}}
	found.laws.untouched = _reopened(agent).size()
	agent.laws[0].when = "hp < 30"
	found.laws.edited = _reopened(agent)[0].when
	agent.laws = []
	found.laws.emptied = _reopened(agent).size()
	agent.persona = ForbocPersona.new()
	agent.persona.description = "A guard."
	found.complete = agent._get_configuration_warnings()
	var action := ForbocAction.new()
	action.type = "WAVE"
	agent.actions = [action, action]
	found.faulty = agent._get_configuration_warnings()
	found.core = ForbocAgent._Hub.current != null
	found.setting = ProjectSettings.get_setting("forboc/model")
	print("EDITOR ", JSON.stringify(found))
	agent.free()
	quit()


func _reopened(agent: ForbocAgent) -> Array:
	var scene := PackedScene.new()
	scene.pack(agent)
	ResourceSaver.save(scene, "user://agent.tscn")
	scene = ResourceLoader.load("user://agent.tscn", "", ResourceLoader.CACHE_MODE_IGNORE)
	var copy: ForbocAgent = scene.instantiate()
	var laws := copy.laws
	copy.free()
	return laws
