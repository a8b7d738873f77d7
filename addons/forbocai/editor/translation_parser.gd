@tool
extends EditorTranslationParserPlugin
## Gives Godot's translation template the text of every agent in the project.
##
## It answers for dialogue.forboc, as a parser for scenes would replace Godot's own.

const Finder := preload("finder.gd")
const Translator := preload("../nodes/translator.gd")


func _get_recognized_extensions() -> PackedStringArray:
	return ["forboc"]


func _parse_file(_path: String) -> Array[PackedStringArray]:
	var notes := {}
	for phrase in Translator.PHRASES:
		notes[phrase] = "Said where no line is written"
	var resources: Array[Resource] = []
	resources.assign(ForbocLaw.preset())
	resources.append_array(
		_resources_under(EditorInterface.get_resource_filesystem().get_filesystem())
	)
	for resource in resources:
		var texts := Translator.texts(resource._fields())
		if resource is ForbocPersona and resource.display_name:
			texts.append(resource.display_name)
		for text in texts:
			notes[text] = "Keep what is in braces" if "{" in text else ""
	var entries: Array[PackedStringArray] = []
	for text: String in notes:
		entries.append(PackedStringArray([text, "", "", notes[text]]))
	return entries


func _resources_under(folder: EditorFileSystemDirectory) -> Array[Resource]:
	var found: Array[Resource] = []
	var addon := (get_script() as Script).resource_path.get_base_dir().get_base_dir()
	if folder.get_path().trim_suffix("/") == addon:
		return found
	for index in folder.get_file_count():
		found.append_array(Finder.resources_in(folder.get_file_path(index)))
	for index in folder.get_subdir_count():
		found.append_array(_resources_under(folder.get_subdir(index)))
	return found
