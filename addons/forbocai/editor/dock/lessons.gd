@tool
extends VBoxContainer
## One-click uses of an exchange: add its line to an action's examples, or keep it as a case.

const Core := preload("../core.gd")
const Kit := preload("../widgets/kit.gd")
const Notice := preload("../widgets/notice.gd")
## The likeliest actions get a button each, and the rest a menu.
const MOST_BUTTONS := 3

var _core: Core
var _agent: ForbocAgent
var _turn := {}
var _offered := []
var _buttons := HFlowContainer.new()
var _notice := Notice.new()


func _init(core: Core) -> void:
	_core = core
	Kit.add(self, [_notice, _buttons])


func offer(agent: ForbocAgent, turn: Dictionary) -> void:
	visible = agent != null and turn.has("case") and not turn.event
	var types := []
	for action: ForbocAction in agent.actions if visible else []:
		if action and action.enabled and action.type not in ["", "SPEAK"]:
			types.append(action.type)
	if is_same(turn, _turn) and _offered == [visible, types]:
		return
	_agent = agent
	_turn = turn
	_offered = [visible, types]
	_notice.say("")
	Kit.clear(_buttons)
	if not visible:
		return
	var tip := "Save this line and its outcome, for forbocai check to replay."
	_buttons.add_child(Kit.button("Keep as Test", "Save", _keep, tip))
	var verdict: Variant = turn.thought.verdict
	var read_as: String = verdict.action.type if verdict else "SPEAK"
	var scores := {"SPEAK": INF}
	for candidate: Dictionary in turn.thought.candidates:
		scores.get_or_add(candidate.type, candidate.score)
	types = (types + ["SPEAK"]).filter(func(type: String) -> bool: return type != read_as)
	types.sort_custom(
		func(a: String, b: String) -> bool: return scores.get(a, 0) > scores.get(b, 0)
	)
	if types:
		_buttons.add_child(Kit.label("Misread? It meant"))
	for type: String in types.slice(0, MOST_BUTTONS):
		var title := "Small Talk" if type == "SPEAK" else type.left(24)
		tip = "Add this line to the examples of %s." % type
		_buttons.add_child(Kit.button(title, "", _teach.bind(type), tip))
	var rest := types.slice(MOST_BUTTONS)
	if rest:
		var teach := func(index: int) -> void: _teach(rest[index])
		_buttons.add_child(Kit.menu("Other", "GuiOptionArrow", rest, teach))


func _teach(type: String) -> void:
	var line: String = _turn.line.strip_edges()
	var found := _agent.actions.filter(
		func(action: ForbocAction) -> bool: return action and action.enabled and action.type == type
	)
	if found and line not in found[0].examples:
		var examples: PackedStringArray = found[0].examples + PackedStringArray([line])
		Kit.change("Add an Example", found[0], {"examples": examples})
	elif found.is_empty():
		var action := ForbocAction.new()
		action.type = type
		action.examples = [line]
		var actions := _agent.actions.duplicate()
		actions.append(action)
		Kit.change("Add an Example", _agent, {"actions": actions})
	_notice.say("Added to the examples of %s. Say it again to check." % type, "success")


func _keep() -> void:
	var root := EditorInterface.get_edited_scene_root()
	if root.scene_file_path.is_empty():
		_notice.say("Save the scene first, so that the test can find this agent.", "warning")
		return
	var place := {"scene": root.scene_file_path, "node": str(root.get_path_to(_agent))}
	var params := {
		"project": ProjectSettings.globalize_path("res://"), "case": place.merged(_turn.case)
	}
	_core.ask("keep_case", params).then(_on_kept)


func _on_kept(call: Core.Call) -> void:
	_notice.explain(call)
	if not call.error:
		_notice.say("Kept in %s" % ProjectSettings.localize_path(call.result), "success")
