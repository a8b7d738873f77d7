@tool
extends EditorInspectorPlugin
## Chooses the panel for each property of ForbocAI's nodes and resources.

signal talk_wanted(agent: ForbocAgent)
signal models_wanted

const AgentHeader := preload("agent_header.gd")
const ContextProperty := preload("context_property.gd")
const DraftDialog := preload("draft_dialog.gd")
const Kit := preload("../widgets/kit.gd")
const ListProperty := preload("list_property.gd")
const PersonaProperty := preload("persona_property.gd")
const Reviewer := preload("reviewer.gd")
const StateProperty := preload("state_property.gd")
const Tester := preload("tester.gd")
const TextProperty := preload("text_property.gd")
const TokenMeter := preload("token_meter.gd")
## The text fields of each class, and what each says while it is empty.
const HINTS: Dictionary[StringName, Dictionary] = {
	&"ForbocPersona":
	{
		"description": "A gruff merchant who trusts nobody.",
		"sample_lines": "How they talk, one to a line",
		"starting_memories": "What they know, one to a line",
		"fallback_lines": "Said when the model is late",
	},
	&"ForbocAction":
	{
		"examples": "How players ask, one to a line",
		"when": "Always, or: gold >= 5",
		"hidden_when": "Never, or: stage > 0",
		"effects": "None, or: gold += 5",
		"line": "How the reply starts",
		"refusal_line": "How a refusal starts",
		"confirm_line": "How it asks first",
		"haggle": "No, or: max(offer, price * 0.8)",
	},
	&"ForbocLaw":
	{
		"when": "Always, or: hp < 15",
		"directive": "What the model is told",
		"target": "None, or: speaker",
		"allowed_actions": "All, or one type to a line",
		"line": "How the reply starts",
	},
	&"ForbocRule":
	{
		"actions": "All, or one type to a line",
		"require": "not inCombat",
		"amount": "item.price * amount",
		"refusal_line": "How a refusal starts",
	},
	&"ForbocFeeling":
	{
		"when": 'Always, or: event.eventType == "GIFT"',
		"examples": "None, or lines that stir it",
		"effects": "relationships[speaker] += 10",
	},
	&"ForbocLore": {"text": "Facts, one to a line", "when": "Always, or for a secret: stage >= 2"},
	&"ForbocBark":
	{
		"when": 'event.eventType == "RAIN"',
		"lines": "Said in turn, one to a line",
		"directive": "With no lines, what the model is told",
	},
	&"ForbocSafety":
	{
		"deflection_lines": "I will not talk about that.",
		"blocked_words": "One to a line",
		"allowed_words": "One to a line",
		"blocked_examples": "Lines to deflect",
		"allowed_examples": "Lines to let through",
	},
	&"ForbocParameter": {"choices": "Any, or one to a line"},
}
## The text fields that a larger model can draft.
const DRAFTED: PackedStringArray = ["line", "refusal_line", "text"]
## What a resource shows only when it has the inspector to itself.
const PLUMBING: PackedStringArray = [
	"enabled", "resource_local_to_scene", "resource_path", "resource_name", "script"
]

var _reviewer: Reviewer


func _init(reviewer: Reviewer) -> void:
	_reviewer = reviewer


func _can_handle(object: Object) -> bool:
	return object is ForbocAgent or object is ForbocBridge or _class_of(object) in HINTS


func _parse_begin(object: Object) -> void:
	if object is ForbocAgent:
		var header := AgentHeader.new(_reviewer, object)
		header.talk_wanted.connect(talk_wanted.emit)
		header.models_wanted.connect(models_wanted.emit)
		add_custom_control(header)


func _parse_property(
	object: Object,
	_type: Variant.Type,
	name: String,
	_hint: PropertyHint,
	_hint_text: String,
	_usage: int,
	_wide: bool
) -> bool:
	var inspected := EditorInterface.get_inspector().get_edited_object()
	if object is Resource and object != inspected and name in PLUMBING:
		return true
	if (
		(object is ForbocAgent and name == "bridge")
		or (object is ForbocBridge and name == "strict_mode")
	):
		var tester := Tester.new(_reviewer)
		tester.models_wanted.connect(models_wanted.emit)
		add_custom_control(tester)
	elif object is ForbocPersona and name == "starting_memories":
		if object == inspected or inspected is ForbocAgent:
			add_custom_control(TokenMeter.new(_reviewer))
	var editor := _editor_for(object, name)
	if editor:
		add_property_editor(name, editor)
	return editor != null


func _editor_for(object: Object, name: String) -> EditorProperty:
	var hints: Dictionary = HINTS.get(_class_of(object), {})
	var kinds := Reviewer.kinds().merged({"parameters": ForbocParameter})
	if name in hints:
		var field := TextProperty.new(_reviewer, name, hints[name])
		if name in DRAFTED:
			field.offer_drafts(object is ForbocLore)
			field.draft_wanted.connect(_draft.bind(object, name))
		return field
	if name in kinds:
		return ListProperty.new(_reviewer, kinds[name])
	match name:
		"persona":
			return PersonaProperty.new()
		"initial_state":
			return StateProperty.new(_reviewer)
		"sample_context":
			return ContextProperty.new(_reviewer)
	return null


## The dialog is not the field's child, as the inspector may be rebuilt at any time.
func _draft(parts: PackedStringArray, resource: Resource, field: String) -> void:
	var dialog := DraftDialog.new(_reviewer, resource, field, parts)
	dialog.models_wanted.connect(models_wanted.emit)
	EditorInterface.popup_dialog_centered(dialog, Vector2(Kit.scaled(620), Kit.scaled(360)))


func _class_of(object: Object) -> StringName:
	var script: Script = object.get_script()
	while script and script.get_global_name() not in HINTS:
		script = script.get_base_script()
	return script.get_global_name() if script else &""
