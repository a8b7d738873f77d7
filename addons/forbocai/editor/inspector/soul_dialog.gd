@tool
extends ConfirmationDialog
## Previews a Soul, and then imports it into an agent or exports it from one.

## [param message] says what was done, or why not.
signal ended(message: String, tone: String)

const Core := preload("../core.gd")
const Kit := preload("../widgets/kit.gd")
const Prose := preload("../widgets/prose.gd")
const SoulFiles := preload("../../link/soul_files.gd")
const FOLDER := "res://souls"
const SHOWN_CHARS := 400
const SIGNATURES: Dictionary[String, Array] = {
	"valid": ["Valid, by ", "success"],
	"unsigned": ["Unsigned", "warning"],
	"tampered": ["Changed since it was signed by ", "error"],
}

var _core: Core
var _agent: ForbocAgent
var _importing: bool
var _asked: Core.Call
var _preview := Prose.new()
var _source := Kit.field("A file, or a CID")
var _talked := CheckBox.new()
var _signed := CheckBox.new()


func _init(core: Core, agent: ForbocAgent, importing: bool) -> void:
	_core = core
	_agent = agent
	_importing = importing
	title = "Import a Soul" if importing else "Export a Soul"
	ok_button_text = "Import" if importing else "Export..."
	dialog_hide_on_ok = false
	get_ok_button().disabled = true
	_talked.text = "Include what was said in Talk"
	_signed.text = "Sign it with my key"
	_signed.button_pressed = true
	_source.text_submitted.connect(_read)
	_source.text_changed.connect(func(_text: String) -> void: _ask(null, "Press Enter to see it."))
	_talked.toggled.connect(_read.bind("").unbind(1))
	var filter := "*.soul,*.json,*.car;Soul"
	var browse := Kit.pick_file.bind(self, "Choose a Soul", filter, _read, "", true)
	var choosing := Kit.row([_source, Kit.button("Browse...", "Load", browse)])
	var options := Kit.column([_talked, _signed])
	choosing.visible = importing
	options.visible = not importing
	add_child(Kit.column([choosing, Kit.scrolling(_preview), options]))
	confirmed.connect(_confirm)
	canceled.connect(queue_free)


func _ready() -> void:
	popup_centered(Vector2(Kit.scaled(560), Kit.scaled(320)))
	_read("")


func _read(source: String) -> void:
	_source.text = source
	if not _importing:
		_ask(_core.ask("export_soul", _export_params("")), "Gathering the Soul...")
	elif source.strip_edges():
		var params := {"source": SoulFiles.source(source), "policy": SoulFiles.with_ipfs({})}
		_ask(_core.ask("preview_soul", params), "Reading the Soul...")
	else:
		_ask(
			null, "Choose a Soul's file, or paste its CID. Nothing changes until you click Import."
		)


func _ask(call: Core.Call, meanwhile: String) -> void:
	_asked = call
	get_ok_button().disabled = true
	_preview.say(meanwhile)
	if call:
		call.then(_on_previewed)


func _on_previewed(call: Core.Call) -> void:
	if call == _asked and call.error:
		_preview.say(call.error_message, "error")
	elif call == _asked:
		get_ok_button().disabled = call.result.signature == "tampered"
		_preview.write(_describe.bind(call.result))


func _describe(soul: Dictionary) -> void:
	var state := PackedStringArray()
	for key: String in soul.state:
		if JSON.stringify(soul.state[key]) not in ["[]", "{}"]:
			state.append("%s: %s" % [key, JSON.stringify(soul.state[key])])
	_preview.put(_short(soul.displayName if soul.displayName else soul.id) + "\n", "accent", "bold")
	_preview.put(_short(soul.persona) + "\n")
	if _importing:
		var signature: Array = SIGNATURES[soul.signature]
		_line("Signature", signature[0] + soul.signer, signature[1])
	_line("Memories", "%d (exchanges of talk: %d)" % [soul.memories, soul.conversations])
	_line("State", ", ".join(state))
	var effect := "It replaces this agent's persona and initial state. Actions and laws stay."
	var sharing := "Whoever gets the file can read all of it. Actions, laws and lore stay here."
	_preview.put("\n\n" + " ".join(soul.notes + [effect if _importing else sharing]), "dim")


func _line(label: String, text: String, tone := "font") -> void:
	_preview.put("\n%s  " % label, "dim", "bold")
	_preview.put(_short(text), tone)


func _short(text: String) -> String:
	return (
		text.left(SHOWN_CHARS).replace("\n", " ") + ("..." if text.length() > SHOWN_CHARS else "")
	)


func _confirm() -> void:
	var soul: Dictionary = _asked.result
	var called: String = (soul.displayName if soul.displayName else "character").left(40)
	called = called.validate_filename().to_snake_case().lstrip(".")
	if not _importing:
		Kit.pick_file(self, title, "*.soul,*.car;Soul", _export, called + ".soul", true)
		return
	var path := FOLDER.path_join(called + ".soul")
	var number := 1
	while FileAccess.file_exists(path):
		number += 1
		path = FOLDER.path_join("%s_%d.soul" % [called, number])
	_ask(null, "Importing...")
	var params := {"path": ProjectSettings.globalize_path(path), "state": _agent.initial_state}
	_core.ask("keep_soul", params.duplicate(true)).then(_on_kept.bind(path))


func _export_params(path: String) -> Dictionary:
	var fields := {
		"agent": str(_agent.get_instance_id()),
		"id": _agent.agent_id if _agent.agent_id else str(_agent.get_parent().name),
		"talked": _talked.button_pressed,
		"path": path,
		"options": {"sign": _signed.button_pressed, "conversations": _talked.button_pressed},
	}
	return _agent._definition().merged(fields)


func _export(path: String) -> void:
	_ask(null, "Exporting...")
	var params := _export_params(ProjectSettings.globalize_path(path))
	_core.ask("export_soul", params).then(_on_exported.bind(path))


func _on_exported(call: Core.Call, path: String) -> void:
	var by: String = "" if call.error else call.result.signer
	_end(call, "Exported %s%s." % [path, ", signed by " + by if by else ""])


func _on_kept(call: Core.Call, path: String) -> void:
	if not call.error:
		var persona := ForbocPersona._from(call.result.persona)
		persona.starting_soul = path
		Kit.change(title, _agent, {"persona": persona, "initial_state": call.result.state})
		EditorInterface.get_resource_filesystem().scan()
	_end(call, "Imported. A new game starts with the memories in %s." % path)


func _end(call: Core.Call, success: String) -> void:
	ended.emit(call.error_message if call.error else success, "error" if call.error else "dim")
	queue_free()
