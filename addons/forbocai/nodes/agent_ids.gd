extends RefCounted
## Default agent ids, which are the same in every run of a game.


## Returns an id made of the scene's file and the node's path. Nodes that would get the same one,
## such as copies spawned from one scene, are numbered in the order that they arrive.
static func default_for(agent: Node, holders: Dictionary[String, Node]) -> String:
	var parts := PackedStringArray()
	var node := agent
	while node.get_parent().get_parent():
		parts.insert(0, _stable_name(node))
		node = node.get_parent()
	var top := node.scene_file_path if node.scene_file_path else _stable_name(node)
	var base := "%s:%s" % [top.trim_prefix("res://"), "/".join(parts)]
	var id := base
	var number := 1
	while holders.has(id) and not is_leaving(holders[id]):
		number += 1
		id = "%s#%d" % [base, number]
	return id


## Whether [param node] goes at the end of this frame, so that another may take its id.
static func is_leaving(node: Node) -> bool:
	while node and not node.is_queued_for_deletion():
		node = node.get_parent()
	return node != null


## Godot numbers nameless nodes differently from run to run.
static func _stable_name(node: Node) -> String:
	if not node.name.begins_with("@"):
		return node.name
	return node.scene_file_path.get_file() if node.scene_file_path else node.get_class()
