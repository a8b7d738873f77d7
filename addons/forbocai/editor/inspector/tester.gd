@tool
extends FoldableContainer
## Shows what the inspected agent would decide for a sample line, as it is typed.

signal models_wanted

const Core := preload("../core.gd")
const Kit := preload("../widgets/kit.gd")
const Notice := preload("../widgets/notice.gd")
const Reviewer := preload("reviewer.gd")
const StateProperty := preload("state_property.gd")
const TurnText := preload("../widgets/turn_text.gd")
const ValuesEditor := preload("../widgets/values_editor.gd")

var _reviewer: Reviewer
var _line := Kit.field("A line that a player might say")
var _what_if := ValuesEditor.new("What if", "Value")
var _notice := Notice.new()
var _result := TurnText.new()
var _asked := []
var _waiting := false


func _init(reviewer: Reviewer) -> void:
	_reviewer = reviewer
	Kit.indent(self)
	title = "Try a Line"
	_line.max_length = 1000
	_what_if.tooltip_text = "Values for this test alone, over the state and Sample Context."
	add_child(Kit.column([_line, _what_if, _notice, _result]))
	_line.text_changed.connect(_run.unbind(1))
	_what_if.edited.connect(_run.unbind(1))
	_notice.models_wanted.connect(models_wanted.emit)
	reviewer.updated.connect(_run)


func _run() -> void:
	var agent := _reviewer.agent
	var asked := [_line.text.strip_edges(), _what_if.values.duplicate(true), _reviewer.revision]
	if _waiting or asked == _asked:
		return
	_asked = asked
	if asked[0].is_empty() or not is_instance_valid(agent):
		_result.show_turn({}, false)
		_notice.say("Put this Bridge under a ForbocAgent to try it." if asked[0] else "")
		return
	var params := agent._definition()
	params.merge({"line": asked[0], "context": agent.sample_context.duplicate(true)})
	for key: String in asked[1]:
		var in_state := key in agent.initial_state or key in StateProperty.DEFAULTS
		var values: Dictionary = params.context
		if in_state and key not in params.context:
			values = params.spec.initialState
		values[key] = asked[1][key]
	_waiting = true
	_reviewer.core.ask("test", params).then(_on_tested)


func _on_tested(call: Core.Call) -> void:
	_waiting = false
	_notice.explain(call)
	_result.show_turn({} if call.error else call.result, false)
	_run()
