extends Node
## Starts one case. Its arguments are the script, the function and a JSON dictionary.


func _ready() -> void:
	var arguments := OS.get_cmdline_user_args()
	var case: Node = load("res://%s.gd" % arguments[0]).new()
	case.name = "Case"
	case.given = JSON.parse_string(arguments[2])
	case.function = arguments[1]
	# Beside the current scene, so that a case may change scenes.
	get_tree().root.add_child.call_deferred(case)
