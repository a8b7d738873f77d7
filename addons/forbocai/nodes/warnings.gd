@tool
extends RefCounted
## The mistakes of set-up that the editor marks on a node.

const NOT_IN_TREE := (
	"The node is not in the scene tree, or the Forboc autoload is missing."
	+ " Add the node to the tree, and enable the plugin in Project Settings > Plugins."
)


static func for_agent(agent: Node) -> PackedStringArray:
	var warnings := _for_project()
	var persona: ForbocPersona = agent.persona
	if persona == null or persona.description.strip_edges().is_empty():
		warnings.append("The model does not know who this is. Give Persona a Description.")
	var types := PackedStringArray()
	for action: ForbocAction in agent.actions:
		if action == null or action.type.strip_edges().is_empty():
			warnings.append("One of the Actions is empty. Give it a Type, or remove it.")
			continue
		if action.type in types:
			warnings.append("Two Actions have the type %s. Rename or merge them." % action.type)
		if action.examples.is_empty() and action.description.is_empty():
			warnings.append("Players cannot ask for %s. Give it some Examples." % action.type)
		types.append(action.type)
	for list: String in ["laws", "feelings", "lore", "barks"]:
		if null in agent.get(list):
			warnings.append(
				"An entry of %s is empty. Fill it in, or remove it." % list.capitalize()
			)
	if agent.agent_id and agent.owner:
		for other: Node in agent.owner.find_children("*", "ForbocAgent", true, false):
			if other != agent and other.agent_id == agent.agent_id:
				warnings.append("Another agent has this Agent ID. Change it, or leave it empty.")
				break
	return warnings


static func for_rules(rules: Array[ForbocRule]) -> PackedStringArray:
	var warnings := _for_project()
	for rule in rules:
		if rule == null or (rule.kind == "condition" and rule.require.strip_edges().is_empty()):
			warnings.append("One of the Rules checks nothing. Fill in Require, or remove it.")
		elif rule.kind == "resources" and rule.key.is_empty():
			warnings.append("A resources rule names no resource. Fill in its Key.")
	return warnings


static func _for_project() -> PackedStringArray:
	if ProjectSettings.has_setting("autoload/Forboc"):
		return []
	return ["The Forboc autoload is missing. Enable the plugin in Project Settings > Plugins."]
