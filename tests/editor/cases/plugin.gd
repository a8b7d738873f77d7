@tool
extends EditorPlugin


func _ready() -> void:
	var arguments := OS.get_cmdline_user_args()
	if arguments:
		var case: Node = load("res://addons/cases/%s.gd" % arguments[0]).new()
		add_child(case)
		case.run(arguments[1], JSON.parse_string(arguments[2]))
