@tool
extends VBoxContainer
## Publishes the project's laws to its Cloud Brain, and goes back to earlier versions.

signal models_wanted

const Core := preload("../core.gd")
const Kit := preload("../widgets/kit.gd")
const Notice := preload("../widgets/notice.gd")
const Prose := preload("../widgets/prose.gd")
const Settings := preload("../../link/settings.gd")
const NO_SERVER := (
	"A Cloud Brain is a server of your own that changes agents' laws after your game has shipped."
	+ " It is optional. To use one, set Forboc > Cloud > API URL in the project settings."
)
const NO_KEY := "Paste the game's publish key. It is kept on this computer, outside the project."
const OWN_LAWS := "The laws that each game shipped with"

var _core: Core
var _url := ""
var _key := Kit.field("Publish key")
var _note := Kit.field("What has changed")
var _connect := Kit.button("", "Reload", _refresh, "Ask the server for its versions.")
var _publish := Kit.button("Publish", "MoveUp", _confirm_publishing, "Send every scene's laws.")
var _choose := Kit.button("Make Live", "History", _confirm_choice, "Roll back to this version.")
var _list := Kit.table(["Version", "Published", "Law Sets", "Note"], [2, 3, 2, 8])
var _status := Prose.new()
var _notice := Notice.new()
var _question := ConfirmationDialog.new()
var _agreed := Callable()
var _bar: Control


func _init(core: Core) -> void:
	_core = core
	_key.secret = true
	_key.text_submitted.connect(_refresh.unbind(1))
	_note.max_length = 500
	for field: LineEdit in [_key, _note]:
		field.custom_minimum_size.x = Kit.scaled(160)
	_list.item_selected.connect(func() -> void: _set_busy(false))
	_notice.models_wanted.connect(models_wanted.emit)
	_question.confirmed.connect(func() -> void: _agreed.call())
	_bar = Kit.flow([_key, _connect, _note, _publish, _choose])
	Kit.add(self, [_bar, _notice, _status, _list, _question])
	visibility_changed.connect(_follow_settings)


func _enter_tree() -> void:
	ProjectSettings.settings_changed.connect(_on_settings_changed)


func _exit_tree() -> void:
	ProjectSettings.settings_changed.disconnect(_on_settings_changed)


func _on_settings_changed() -> void:
	if _url != Settings.publishing_url():
		_follow_settings()


func _follow_settings() -> void:
	if not is_visible_in_tree():
		return
	var url := Settings.publishing_url()
	# A key goes only to the address that it was given for.
	if url != _url:
		_url = url
		_key.text = FileAccess.get_file_as_string(_key_file())
	_refresh()


func _key_file() -> String:
	var folder := EditorInterface.get_editor_paths().get_config_dir().path_join("forbocai_keys")
	return folder.path_join((ProjectSettings.globalize_path("res://") + _url).sha256_text())


func _refresh() -> void:
	_bar.visible = not _url.is_empty()
	_list.hide()
	_notice.say("")
	_set_busy(false)
	if _url.is_empty() or _key.text.strip_edges().is_empty():
		_status.say(NO_KEY if _url else NO_SERVER)
	else:
		_ask({}, "Asking the server...")


func _confirm_publishing() -> void:
	_confirm("Publish", "Save all scenes, and give their laws to every player?", _send)


func _confirm_choice() -> void:
	var version: int = _list.get_selected().get_metadata(0)
	var laws := "version %d" % version if version else "the laws that their game shipped with"
	_confirm("Make Live", "Give every player %s?" % laws, _ask.bind({"version": version}, ""))


func _confirm(title: String, question: String, agreed: Callable) -> void:
	_agreed = agreed
	_question.title = title
	_question.ok_button_text = title
	_question.dialog_text = question
	_question.popup_centered()


func _send() -> void:
	EditorInterface.save_all_scenes()
	var project := ProjectSettings.globalize_path("res://")
	var params := {"project": project, "godot": OS.get_executable_path(), "note": _note.text}
	_ask(params, "Reading the scenes...")


func _ask(params: Dictionary, meanwhile: String) -> void:
	_set_busy(true)
	_status.say(meanwhile)
	params = params.merged({"apiUrl": _url, "key": _key.text})
	_core.ask("publishing", params).then(_on_answered.bind(params))


func _set_busy(busy: bool) -> void:
	_connect.disabled = busy
	_publish.disabled = busy
	_choose.disabled = busy or not _list.visible or _list.get_selected() == null


func _on_answered(call: Core.Call, asked: Dictionary) -> void:
	if asked.apiUrl != _url:
		return
	_notice.explain(call)
	_status.say("")
	if not call.error:
		_keep(asked.key)
		_note.text = "" if asked.has("note") else _note.text
		_status.show()
		_status.write(_write_standing.bind(call.result))
		_show_versions(call.result)
	_set_busy(false)


func _keep(key: String) -> void:
	DirAccess.make_dir_recursive_absolute(_key_file().get_base_dir())
	var file := FileAccess.open(_key_file(), FileAccess.WRITE)
	if file:
		if not OS.has_feature("windows"):
			var private := FileAccess.UNIX_READ_OWNER | FileAccess.UNIX_WRITE_OWNER
			FileAccess.set_unix_permissions(_key_file(), private)
		file.store_string(key)


func _write_standing(account: Dictionary) -> void:
	_status.put(account.standing + " ")
	_status.put(" ".join(account.notes), "warning")


func _show_versions(account: Dictionary) -> void:
	_list.clear()
	_list.show()
	var root := _list.create_item()
	var zone: int = Time.get_time_zone_from_system().bias * 60
	for version: Dictionary in account.versions + [{"version": 0, "note": OWN_LAWS}]:
		var item := _list.create_item(root)
		var live: bool = version.version == account.live
		item.set_metadata(0, version.version)
		item.set_text(0, "%d%s" % [version.version, " (live)" if live else ""])
		item.set_text(3, version.note)
		if live:
			item.set_custom_color(0, Kit.color("success"))
		if version.version:
			var when := Time.get_datetime_string_from_unix_time(version.publishedAt + zone, true)
			item.set_text(1, when.left(-3))
			item.set_text(2, str(version.sets))
