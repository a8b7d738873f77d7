@tool
extends Node
## Has the core review whatever ForbocAI object is in the inspector, each time that it changes.

## The object has changed, or its review has arrived.
signal updated

const Core := preload("../core.gd")
const POLL_SECONDS := 0.15

var core: Core
## The agent that the inspected object is, or is the Bridge of.
var agent: ForbocAgent
## The last finished request. It is null if there is none for this object.
var answer: Core.Call
## Goes up with each edit.
var revision := 0
## The findings for each resource. Those for the state are under "state".
var _findings := {}
var _asked := {}
var _subject := 0
var _waiting := false
var _until_poll := 0.0


## Returns the class of each list that is reviewed.
static func kinds() -> Dictionary[String, Script]:
	return {
		"actions": ForbocAction,
		"laws": ForbocLaw,
		"rules": ForbocRule,
		"feelings": ForbocFeeling,
		"lore": ForbocLore,
		"barks": ForbocBark,
	}


func _init(given: Core) -> void:
	core = given
	core.outdated.connect(func() -> void: _asked = {})
	EditorInterface.get_editor_undo_redo().version_changed.connect(_on_undone)


func _process(delta: float) -> void:
	_until_poll -= delta
	if _until_poll <= 0.0 and not _waiting:
		_until_poll = POLL_SECONDS
		_poll()


## Returns the findings on [param owner]: all of them, or those on one [param field].
func findings(owner: Variant, field := "*") -> Array:
	var found: Array = _findings.get(owner, [])
	return found.filter(func(each: Dictionary) -> bool: return field in ["*", each.field])


## Returns the keys that conditions read, and that neither the state nor the sample context has.
func missing_keys() -> Array:
	var keys := {}
	for found: Array in _findings.values():
		for finding: Dictionary in found:
			keys[finding.key] = true
	keys.erase("")
	return keys.keys()


func _on_undone() -> void:
	updated.emit()


func _poll() -> void:
	var subject := EditorInterface.get_inspector().get_edited_object()
	agent = _agent_of(subject)
	var lists := _lists_of(subject)
	if lists.is_empty():
		_asked = {}
		return
	if subject.get_instance_id() != _subject:
		_subject = subject.get_instance_id()
		_findings = {}
		_asked = {}
		answer = null
	var persona: ForbocPersona = agent.persona if agent else subject as ForbocPersona
	var params := {
		"lists": {},
		"persona": persona._fields() if persona else {},
		"state": agent.initial_state.duplicate(true) if agent else {},
		"context": agent.sample_context.duplicate(true) if agent else {},
		"mayLoad": not EditorInterface.is_playing_scene(),
	}
	for key: String in lists:
		params.lists[key] = lists[key].map(
			func(each: Resource) -> Dictionary:
				return {"fields": each._fields(), "enabled": each.enabled}
		)
	var asked := {
		"params": params, "resources": lists, "agent": agent._definition() if agent else {}
	}
	if asked != _asked:
		_asked = asked
		_waiting = true
		revision += 1
		core.ask("review", params).then(_on_reviewed.bind(lists))
		updated.emit()
		if subject is Node:
			subject.update_configuration_warnings()


func _agent_of(subject: Object) -> ForbocAgent:
	var root := EditorInterface.get_edited_scene_root()
	if subject is ForbocBridge and root:
		for node: Node in [root] + root.find_children("*", "ForbocAgent", true, false):
			if node is ForbocAgent and node._bridge() == subject:
				return node
	return subject as ForbocAgent


func _lists_of(subject: Object) -> Dictionary:
	var all: Array = [subject]
	var bridge: ForbocBridge = agent._bridge() if agent else subject as ForbocBridge
	if agent:
		for list: Array in [agent.actions, agent.laws, agent.feelings, agent.lore, agent.barks]:
			all.append_array(list)
	if bridge:
		all.append_array(bridge.rules)
	var lists := {}
	var ours: bool = agent or bridge or subject is ForbocPersona
	for key in kinds():
		lists[key] = all.filter(
			func(each: Object) -> bool: return is_instance_of(each, kinds()[key])
		)
		ours = ours or not lists[key].is_empty()
	return lists if ours else {}


func _on_reviewed(call: Core.Call, lists: Dictionary) -> void:
	_waiting = false
	# The core was restarted, and is about to be asked again.
	if call.error == "closed":
		return
	answer = call
	_findings = {}
	for finding: Dictionary in [] if call.error else call.result.findings:
		var on: Variant = "state" if finding.list == "state" else lists[finding.list][finding.index]
		# With no agent, nothing is known of the context.
		if agent or not (finding.key or finding.severity == "note"):
			_findings.get_or_add(on, []).append(finding)
	updated.emit()
