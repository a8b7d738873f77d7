@tool
extends VBoxContainer
## Talks to an agent of the edited scene, on a scratch memory. Each line uses its latest edits.

signal models_wanted

const Conversation := preload("conversation.gd")
const Core := preload("../core.gd")
const Kit := preload("../widgets/kit.gd")
const Lessons := preload("lessons.gd")
const Notice := preload("../widgets/notice.gd")
const TurnView := preload("../widgets/turn_view.gd")
const EVENT := 1

var _core: Core
var _agent: ForbocAgent
## The turns of each agent, by its key.
var _talks: Dictionary[String, Array] = {}
var _pending := {}
var _count := 0
var _conversation := Conversation.new()
var _kind := OptionButton.new()
var _field := Kit.field("Say something")
var _restart := Kit.button("", "Reload", _start_again, "Start again, with a fresh memory and state")
var _notice := Notice.new()
var _view := TurnView.new("Click a reply to see why it came out as it did.")
var _lessons: Lessons


func _init(core: Core) -> void:
	_core = core
	_lessons = Lessons.new(core)
	_kind.add_item("Say")
	_kind.add_item("Event")
	_kind.tooltip_text = "Say a line as the player, or have the agent observe an event."
	_kind.item_selected.connect(_refresh.unbind(1))
	_field.max_length = 1000
	_field.text_submitted.connect(_send)
	_conversation.picked.connect(_select)
	_notice.models_wanted.connect(models_wanted.emit)
	core.notified.connect(_on_notified)
	var talk := Kit.column([_conversation, _notice, Kit.row([_kind, _field, _restart])])
	add_child(Kit.split(talk, Kit.column([Kit.fill(_view), _lessons])))
	_refresh()


func _process(_delta: float) -> void:
	if _field.editable != _has_agent():
		_refresh()


func talk_to(agent: ForbocAgent) -> void:
	_agent = agent
	_select(_turns().back() if _turns() else {})
	_refresh()
	_field.edit.call_deferred()
	_notice.say("Loading the model...")
	_core.ask("prepare", _params()).then(_notice.explain)


## An agent whose scene is closed, or is not the one in view, cannot be talked to.
func _has_agent() -> bool:
	return is_instance_valid(_agent) and _agent.is_inside_tree()


func _key() -> String:
	return str(_agent.get_instance_id())


func _turns() -> Array:
	return _talks.get_or_add(_key(), []) if _has_agent() else []


func _params() -> Dictionary:
	return _agent._definition().merged(
		{"agent": _key(), "context": _agent.sample_context.duplicate(true)}
	)


func _send(line: String) -> void:
	if line.strip_edges().is_empty() or _pending or not _has_agent():
		return
	_count += 1
	_pending = {"turn": str(_count), "line": line, "event": _kind.selected == EVENT}
	_core.ask("talk", _params().merged(_pending)).then(_on_answered)
	_turns().append(_pending)
	if _turns().size() > Conversation.MOST_TURNS:
		_turns().pop_front()
	_field.clear()
	_select(_pending)
	_refresh()


func _on_notified(method: String, params: Dictionary) -> void:
	if method == "trace" and params.turn == _pending.get("turn"):
		_pending.merge(params, true)
		_select(_view.turn)


func _on_answered(call: Core.Call) -> void:
	_notice.explain(call)
	_pending.done = true
	if not call.error:
		_pending.case = call.result.case
	_pending = {}
	_select(_view.turn)


func _start_again() -> void:
	_core.ask("restart", {"agent": _key()})
	_turns().clear()
	talk_to(_agent)


func _select(turn: Dictionary) -> void:
	var agent := _agent if _has_agent() else null
	_view.show_turn(turn)
	_lessons.offer(agent, turn)
	_conversation.show_turns(agent, _turns(), turn)


func _refresh() -> void:
	_field.editable = _has_agent()
	_restart.disabled = not _has_agent()
	var event := _kind.selected == EVENT
	_field.placeholder_text = "An event, such as PLAYER_ATTACKED_NPC" if event else "Say something"
	_select(_view.turn if _has_agent() else {})
