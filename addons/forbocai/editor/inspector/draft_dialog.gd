@tool
extends AcceptDialog
## Shows a larger model's drafts for one field. Only Keep changes the field.

signal models_wanted

const Core := preload("../core.gd")
const Kit := preload("../widgets/kit.gd")
const Notice := preload("../widgets/notice.gd")
const Prose := preload("../widgets/prose.gd")
const Reviewer := preload("reviewer.gd")
const NONE := "No new draft was good enough. Click Draft More, or write a plainer start."

var _core: Core
var _resource: Resource
var _field: String
var _params: Dictionary
## The field's text before and after the part that a draft replaces.
var _around: PackedStringArray
var _asked: Core.Call
var _offered: PackedStringArray = []
## How many drafts there were when the last request began.
var _earlier := 0
var _drafts := VBoxContainer.new()
var _notice := Notice.new()
var _progress := ProgressBar.new()
var _stop := Kit.button("Stop", "Stop", _on_stop, "Stop drafting, and keep these drafts in view.")
var _more := Kit.button("Draft More", "Reload", _draft)


## [param parts] is the field's text: what stays before, what is redrafted, and what stays after.
func _init(reviewer: Reviewer, resource: Resource, field: String, parts: PackedStringArray) -> void:
	_core = reviewer.core
	_resource = resource
	_field = field
	_around = [parts[0], parts[2]]
	_params = _request(reviewer.agent, parts[1])
	title = "Draft " + ("Lore" if resource is ForbocLore else field.capitalize())
	ok_button_text = "Close"
	auto_translate_mode = Node.AUTO_TRANSLATE_MODE_DISABLED
	var now := Prose.new()
	now.write(_describe.bind(now, parts[1]))
	_progress.show_percentage = false
	_progress.size_flags_vertical = Control.SIZE_SHRINK_CENTER
	_drafts.add_theme_constant_override("separation", int(Kit.scaled(8)))
	_notice.models_wanted.connect(models_wanted.emit)
	_notice.models_wanted.connect(_close)
	var controls := Kit.row([Kit.wide(_progress), _stop, _more])
	var body := Kit.column([now, HSeparator.new(), _drafts, _notice])
	add_child(Kit.column([Kit.scrolling(body), controls]))
	_core.notified.connect(_on_notified)
	confirmed.connect(_close)
	canceled.connect(_close)


func _ready() -> void:
	_draft()


func _request(agent: ForbocAgent, text: String) -> Dictionary:
	var kinds := Reviewer.kinds()
	var is_kind := func(key: String) -> bool: return is_instance_of(_resource, kinds[key])
	return {
		"kind": kinds.keys().filter(is_kind)[0],
		"field": _field,
		"text": text,
		"fields": {} if _resource is ForbocLore else _resource._fields(),
		"language": Core.Settings.value("languages/authored"),
		"persona": agent.persona._fields() if agent and agent.persona else {},
		"safety": agent.safety._fields() if agent and agent.safety else {},
		"state": agent.initial_state.duplicate(true) if agent else {},
		"context": agent.sample_context.duplicate(true) if agent else {},
	}


func _describe(prose: Prose, text: String) -> void:
	if text.strip_edges():
		prose.put("Keep replaces  ", "dim", "bold")
		prose.put(text.left(600))
	else:
		prose.put("The field is empty. Drafts are better if you write a rough one first.", "dim")
	if _params.kind != "lore" and _params.persona.is_empty():
		prose.put("\nFor drafts in a character's voice, draft from an agent with a persona.", "dim")


func _draft() -> void:
	_earlier = _offered.size()
	_progress.indeterminate = true
	_notice.say("Starting...")
	var request := "%d-%d" % [get_instance_id(), Time.get_ticks_usec()]
	_wait_for(_core.ask("draft", _params.merged({"request": request})))
	_asked.then(_on_done)


func _wait_for(call: Core.Call) -> void:
	_asked = call
	_progress.visible = call != null
	_stop.visible = call != null
	_more.visible = call == null


func _on_notified(method: String, params: Dictionary) -> void:
	if _asked == null or params.get("request") != _asked.params.request:
		return
	match method:
		"draft_loading":
			_notice.say("Loading %s..." % params.model)
		"draft_writing":
			_notice.say("Writing. This can take a minute, but you need not wait for every draft.")
			_progress.indeterminate = false
			_progress.max_value = params.wanted + 1
			_progress.value = 1
		"drafted":
			_progress.value += 1
			_offer(params.text)


func _offer(text: String) -> void:
	if text in _offered:
		return
	_offered.append(text)
	var edit := TextEdit.new()
	edit.text = text
	edit.accessibility_name = "Draft %d" % _offered.size()
	edit.wrap_mode = TextEdit.LINE_WRAPPING_BOUNDARY
	edit.scroll_fit_content_height = true
	edit.tab_input_mode = false
	var keep := Kit.button("Keep", "ImportCheck", _keep.bind(edit), "Put this in the field.")
	keep.size_flags_vertical = Control.SIZE_SHRINK_CENTER
	edit.text_changed.connect(func() -> void: keep.disabled = edit.text.strip_edges().is_empty())
	_drafts.add_child(Kit.row([Kit.wide(edit), keep]))


func _on_done(call: Core.Call) -> void:
	if call != _asked:
		return
	_wait_for(null)
	if call.error == "model_not_cached":
		_notice.say(call.error_message, "warning", true)
		_more.hide()
	elif call.error and call.error != "cancelled":
		_notice.explain(call)
	elif _offered.size() == _earlier and not call.error:
		_notice.say(NONE, "warning")
	else:
		_rest()


func _rest() -> void:
	var advice := "A model can get things wrong. Read a draft and edit it before you keep it."
	_notice.say(advice if _offered else "Stopped.")


func _on_stop() -> void:
	if _asked:
		_core.ask("stop_draft", {"request": _asked.params.request})
		_wait_for(null)
		_rest()


func _keep(edit: TextEdit) -> void:
	var text := _around[0] + edit.text.strip_edges() + _around[1]
	_close()
	Kit.change("Keep a Draft", _resource, {_field: text})


func _close() -> void:
	_on_stop()
	hide()
	queue_free()
