@tool
extends VBoxContainer
## One-click uses of an exchange: add a part of its line to an action's examples, or keep
## it as a case.

const Core := preload("../core.gd")
const Kit := preload("../widgets/kit.gd")
const Notice := preload("../widgets/notice.gd")
## The likeliest actions get a button each, and the rest a menu.
const MOST_BUTTONS := 3
const MOST_PARTS := 5
const QUOTED_LETTERS := 28

var _core: Core
var _agent: ForbocAgent
var _turn := {}
var _offered := []
var _rows := VBoxContainer.new()
var _notice := Notice.new()


func _init(core: Core) -> void:
	_core = core
	Kit.add(self, [_notice, _rows])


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
	Kit.clear(_rows)
	if not visible:
		return
	var tip := "Save this line and its outcome, for forbocai check to replay."
	var row := HFlowContainer.new()
	row.add_child(Kit.button("Keep as Test", "Save", _keep, tip))
	_rows.add_child(row)
	var scores := {"SPEAK": INF}
	for candidate: Dictionary in turn.thought.candidates:
		scores.get_or_add(candidate.type, candidate.score)
	types = types + ["SPEAK"]
	types.sort_custom(
		func(a: String, b: String) -> bool: return scores.get(a, 0) > scores.get(b, 0)
	)
	var parts: Array = turn.thought.parts
	if parts.size() < 2 or parts.size() > MOST_PARTS:
		var verdict: Variant = turn.thought.verdict
		var asked := [verdict.action] if verdict else []
		var whole := {"text": turn.line.strip_edges(), "actions": asked}
		whole.sure = parts.all(func(part: Dictionary) -> bool: return part.sure)
		_add_lessons(row, "Misread? It meant", whole, types)
		return
	row.add_child(Kit.label("Misread? Click what the part meant."))
	for part: Dictionary in parts:
		var cut: bool = part.text.length() > QUOTED_LETTERS
		row = HFlowContainer.new()
		_rows.add_child(row)
		_add_lessons(
			row, '"%s%s"' % [part.text.left(QUOTED_LETTERS), "..." if cut else ""], part, types
		)


## Offers each of [param types] but the one that [param part] was surely read as.
func _add_lessons(row: Control, title: String, part: Dictionary, types: Array) -> void:
	var read_as: String = part.actions[0].type if part.actions else "SPEAK"
	var others := types.filter(func(type: String) -> bool: return type != read_as or not part.sure)
	if others:
		row.add_child(Kit.label(title))
	for type: String in others.slice(0, MOST_BUTTONS):
		var caption := "Small Talk" if type == "SPEAK" else type.left(24)
		var tip := 'Add "%s" to the examples of %s.' % [part.text, type]
		row.add_child(Kit.button(caption, "", _teach.bind(type, part.text), tip))
	var rest := others.slice(MOST_BUTTONS)
	if rest:
		var teach := func(index: int) -> void: _teach(rest[index], part.text)
		row.add_child(Kit.menu("Other", "GuiOptionArrow", rest, teach))


func _teach(type: String, line: String) -> void:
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
