@tool
extends SceneTree
## Runs inside the editor, where the nodes are tools.


func _initialize() -> void:
	await create_timer(1.0).timeout
	var agent := ForbocAgent.new()
	root.add_child(agent)
	var found := {"bare": agent._get_configuration_warnings(), "laws": {}}
	found.laws.untouched = _reopened(agent).size()
	agent.laws = ForbocLaw.preset()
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
	found.ghost = _resaved_ghost()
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


## A ghost is no tool, so the editor holds its properties in a placeholder.
func _resaved_ghost() -> String:
	var text := """[gd_scene format=3]
[ext_resource type="Script" path="res://addons/forbocai/nodes/forboc_ghost.gd" id="1"]
[node name="Ghost" type="Node"]
script = ExtResource("1")
move_actions = PackedStringArray("west", "east", "north", "south")
buttons = PackedStringArray("kick")
"""
	FileAccess.open("user://ghost.tscn", FileAccess.WRITE).store_string(text)
	var ghost: Node = load("user://ghost.tscn").instantiate(PackedScene.GEN_EDIT_STATE_MAIN)
	var scene := PackedScene.new()
	scene.pack(ghost)
	ghost.free()
	ResourceSaver.save(scene, "user://resaved.tscn")
	return FileAccess.get_file_as_string("user://resaved.tscn")
