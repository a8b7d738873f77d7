@tool
extends VBoxContainer
## Says what went wrong with a request to the core, with a button to where it can be mended.

signal models_wanted

const Core := preload("../core.gd")
const Kit := preload("kit.gd")
const Prose := preload("prose.gd")
const NO_RUNTIME := "ForbocAI needs a working runtime. Click Set Up to install one."

var _words := Prose.new()
var _button := Kit.button("Set Up", "Tools", models_wanted.emit)


func _init() -> void:
	_button.size_flags_horizontal = Control.SIZE_SHRINK_BEGIN
	Kit.add(self, [_words, _button])
	say("")


func say(message: String, tone := "dim", to_models := false) -> void:
	visible = not message.is_empty()
	_words.say(message, tone)
	_button.visible = to_models


## Shows why [param call] failed, or which models it had to do without.
func explain(call: Core.Call) -> void:
	var problems: Array = call.result.get("problems", []) if call.result is Dictionary else []
	if call.error in Core.NO_RUNTIME:
		say(NO_RUNTIME, "warning", true)
	elif call.error:
		say(call.error_message, "error")
	elif problems:
		var causes := problems.map(func(problem: Dictionary) -> String: return problem.message)
		var remedy := "Until you download or choose one in Models, agents make do without."
		say(" ".join(causes + [remedy]), "warning", true)
	else:
		say("")
