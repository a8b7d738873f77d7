@tool
extends EditorPlugin
## Adds the Forboc autoload and the project settings.

const Settings := preload("link/settings.gd")
const AUTOLOAD := "Forboc"


func _enter_tree() -> void:
	Settings.register()


func _enable_plugin() -> void:
	var script: Script = get_script()
	add_autoload_singleton(AUTOLOAD, script.resource_path.get_base_dir() + "/link/forboc.gd")


func _disable_plugin() -> void:
	remove_autoload_singleton(AUTOLOAD)
