extends SceneTree
## Writes the definitions of agents to a file, for [code]forbocai check[/code].
##
## Its arguments are two paths: a JSON list of [scene, node] pairs to read, and the answer to
## write. Nothing enters the tree, so neither the game nor the core starts.

const Settings := preload("../link/settings.gd")
const Wire := preload("../link/wire.gd")

var _scenes: Dictionary[String, Node] = {}


func _initialize() -> void:
	quit()
	# The autoloads are waiting under the root, which enters the tree after this call.
	var autoloads := root.get_children()
	for autoload in autoloads:
		root.remove_child(autoload)
	var paths := OS.get_cmdline_user_args()
	var agents := []
	for place: Array in JSON.parse_string(FileAccess.get_file_as_string(paths[0])):
		agents.append(_describe(place[0], place[1]))
	var answer := {
		"agents": agents,
		"model": Settings.path("model"),
		"embeddingModel": Settings.path("embedding_model"),
		"threads": Settings.value("runtime/threads"),
		"contextTokens": Settings.value("runtime/context_tokens"),
	}
	FileAccess.open(paths[1], FileAccess.WRITE).store_buffer(Wire.encode(answer))
	for node: Node in _scenes.values() + autoloads:
		if is_instance_valid(node):
			node.free()


func _describe(scene: String, path: String) -> Dictionary:
	if not ResourceLoader.exists(scene):
		return {"problem": "scene_not_found"}
	if not _scenes.has(scene):
		var packed := load(scene) as PackedScene
		_scenes[scene] = packed.instantiate() if packed else null
	if _scenes[scene] == null:
		return {"problem": "damaged_scene"}
	var agent := _scenes[scene].get_node_or_null(path)
	if agent == null:
		return {"problem": "node_not_found"}
	# By method and not by class, so that this still runs if the agent's script does not compile.
	if not agent.has_method("_definition"):
		return {"problem": "not_an_agent"}
	return agent._definition()
