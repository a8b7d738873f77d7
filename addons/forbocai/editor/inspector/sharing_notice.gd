@tool
extends VBoxContainer
## Says when an agent's embedded resources are another's too, as they are after Duplicate.

const Kit := preload("../widgets/kit.gd")
const Prose := preload("../widgets/prose.gd")

var _agent: ForbocAgent
var _words := Prose.new()


func _init(agent: ForbocAgent) -> void:
	_agent = agent
	Kit.add(self, [_words, Kit.button("Make Unique", "Unlinked", _make_unique)])
	hide()


func refresh() -> void:
	var twins := _twins()
	visible = not twins.is_empty()
	if twins:
		var called := _agent.owner.get_path_to(twins[0]) if _agent.owner else twins[0].get_path()
		_words.say("Edits to its persona, actions or laws also change %s." % called, "warning")


func _twins() -> Array[Node]:
	var root := EditorInterface.get_edited_scene_root()
	if root == null or not is_instance_valid(_agent):
		return []
	var own := _embedded(_agent)
	var shares := func(node: Node) -> bool: return node != _agent and _embedded(node).any(own.has)
	return root.find_children("*", "ForbocAgent", true, false).filter(shares)


## A resource with a file of its own is shared on purpose.
func _embedded(agent: ForbocAgent) -> Array:
	var all: Array = [agent.persona]
	all.append_array(agent.actions)
	all.append_array(agent.laws)
	return all.filter(func(each: Resource) -> bool: return each and each.is_built_in())


func _copy(each: Resource) -> Resource:
	return each.duplicate_deep() if each and each.is_built_in() else each


func _make_unique() -> void:
	var values := {"persona": _copy(_agent.persona)}
	for key: String in ["actions", "laws"]:
		var copies: Array = _agent.get(key).duplicate()
		copies.assign(copies.map(_copy))
		values[key] = copies
	Kit.change("Make Unique", _agent, values)
