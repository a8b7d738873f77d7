@tool
extends EditorPlugin


func _ready() -> void:
	var arguments := OS.get_cmdline_user_args()
	if arguments:
		var script: Script = load("res://addons/cases/%s.gd" % arguments[0])
		if not script.can_instantiate():
			OS.kill(OS.get_process_id())
		var case: Node = script.new()
		add_child(case)
		case.run(arguments[1], JSON.parse_string(arguments[2]))
