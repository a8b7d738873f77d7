extends SceneTree
## Writes the laws of every agent in the project's scenes to a file, in each of its languages.
##
## Its argument is the path to write. Nothing enters the tree, so the game does not start.

const Settings := preload("../link/settings.gd")
const Wire := preload("../link/wire.gd")

var _addon := (Wire as Script).resource_path.get_base_dir().get_base_dir()
var _answer := {"agents": [], "damaged": []}
## Whether each file, or one that it depends on, is of the addon.
var _concerned: Dictionary[String, bool] = {}


func _initialize() -> void:
	quit()
	# The autoloads are waiting under the root, which enters the tree after this call.
	var autoloads := root.get_children()
	for autoload in autoloads:
		root.remove_child(autoload)
	_search("res://")
	_answer.apiUrl = Settings.publishing_url()
	var path := OS.get_cmdline_user_args()[0]
	FileAccess.open(path, FileAccess.WRITE).store_buffer(Wire.encode(_answer))
	for autoload in autoloads:
		autoload.free()


func _search(folder: String) -> void:
	if folder == _addon or FileAccess.file_exists(folder.path_join(".gdignore")):
		return
	for file in DirAccess.get_files_at(folder):
		if file.get_extension() in ["tscn", "scn"] and _concerns(folder.path_join(file)):
			_read(folder.path_join(file))
	for child in DirAccess.get_directories_at(folder):
		_search(folder.path_join(child))


func _concerns(path: String) -> bool:
	if not _concerned.has(path):
		_concerned[path] = path.begins_with(_addon + "/")
		if path.get_extension() in ["tscn", "scn", "tres", "res"]:
			for dependency in ResourceLoader.get_dependencies(path):
				var uid := ResourceUID.text_to_id(dependency.get_slice("::", 0))
				var file := dependency.split("::")[-1]
				if _concerns(ResourceUID.get_id_path(uid) if ResourceUID.has_id(uid) else file):
					_concerned[path] = true
	return _concerned[path]


func _read(path: String) -> void:
	var packed := load(path) as PackedScene
	var scene := packed.instantiate() if packed else null
	if scene == null:
		_answer.damaged.append(path)
		return
	for node: Node in [scene] + scene.find_children("*", "", true, false):
		if node is ForbocAgent:
			_answer.agents.append(_describe(node, "%s in %s" % [scene.get_path_to(node), path]))
	scene.free()


func _describe(agent: ForbocAgent, place: String) -> Dictionary:
	var names := [
		agent.law_set, agent.agent_id, agent.persona.display_name if agent.persona else ""
	]
	var laws := {}
	var locales := TranslationServer.get_loaded_locales()
	for locale: String in [Settings.value("languages/authored")] + Array(locales):
		TranslationServer.set_locale(locale)
		var spec: Dictionary = agent._definition().spec
		laws.get_or_add(spec.locale, spec.laws)
	return {"place": place, "names": names, "laws": laws}
