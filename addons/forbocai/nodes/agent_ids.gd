extends RefCounted
## Default agent ids. One that tells its character apart is the same in every run of a game.

## Marks the id of a copy. forbocai_py/host/session.py knows it too.
const COPY := "#@"


## Returns an id made of the scene's file and the node's path. A spawned copy has no path of its
## own, so it gets [param unique] as well, and no other node ever has its mind.
static func default_for(agent: Node, holders: Dictionary[String, Node], unique: String) -> String:
	var parts := PackedStringArray()
	var node := agent
	var copied := _is_spawned_copy(node, agent)
	while node.get_parent().get_parent():
		parts.insert(0, _stable_name(node))
		node = node.get_parent()
		copied = copied or _is_spawned_copy(node, agent)
	var top := node.scene_file_path if node.scene_file_path else _stable_name(node)
	var id := "%s:%s" % [top.trim_prefix("res://"), "/".join(parts)]
	var taken := holders.has(id) and not is_leaving(holders[id])
	return id + COPY + unique if copied or taken else id


## Whether [param node] goes at the end of this frame, so that another may take its id.
static func is_leaving(node: Node) -> bool:
	while node and not node.is_queued_for_deletion():
		node = node.get_parent()
	return node != null


## Whether a script added [param node] as one character among others like it, and not as a level.
static func _is_spawned_copy(node: Node, agent: Node) -> bool:
	if node.owner or node == node.get_tree().current_scene or _is_autoload(node):
		return false
	if node == agent and node.scene_file_path.is_empty():
		# A body may make its own agent.
		return not _is_body(node.get_parent())
	var is_character := node == agent or node == agent.get_parent() or _is_body(node)
	return (is_character or _has_twin(node)) and not _was_named(node)


static func _is_autoload(node: Node) -> bool:
	var is_top := node.get_parent().get_parent() == null
	return is_top and ProjectSettings.has_setting("autoload/" + node.name)


static func _is_body(node: Node) -> bool:
	return node.is_class("CollisionObject2D") or node.is_class("CollisionObject3D")


static func _has_twin(node: Node) -> bool:
	if node.scene_file_path.is_empty():
		return false
	for other in node.get_parent().get_children():
		if other != node and other.scene_file_path == node.scene_file_path:
			if not is_leaving(other):
				return true
	return false


## Whether the game gave a scene's instance a name. Godot gives the scene's own, or numbers it.
static func _was_named(node: Node) -> bool:
	if node.name.begins_with("@") or not ResourceLoader.exists(node.scene_file_path):
		return false
	var scene: PackedScene = load(node.scene_file_path)
	var own := str(scene.get_state().get_node_name(0))
	return str(node.name).rstrip("0123456789") != own.rstrip("0123456789")


## Godot numbers nameless nodes differently from run to run.
static func _stable_name(node: Node) -> String:
	if not node.name.begins_with("@"):
		return node.name
	return node.scene_file_path.get_file() if node.scene_file_path else node.get_class()
