@tool
extends RefCounted
## What DirAccess lacks.


## Removes a folder and all in it. Links are removed, not followed.
static func remove(path: String) -> void:
	var folder := DirAccess.open(path) if DirAccess.dir_exists_absolute(path) else null
	if folder and not folder.is_link(path):
		folder.include_hidden = true
		for child in folder.get_directories():
			remove(path.path_join(child))
		for file in folder.get_files():
			folder.remove(file)
	if folder:
		DirAccess.remove_absolute(path)


## Makes a folder that the editor does not import from, and that Git ignores.
static func make_ignored(path: String) -> void:
	DirAccess.make_dir_recursive_absolute(path)
	for marker: Array in [[".gdignore", ""], [".gitignore", "*\n"]]:
		var file := FileAccess.open(path.path_join(marker[0]), FileAccess.WRITE)
		if file:
			file.store_string(marker[1])
