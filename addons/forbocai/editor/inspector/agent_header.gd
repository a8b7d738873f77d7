@tool
extends VBoxContainer
## The buttons at the top of an agent's inspector: Talk, presets, cards and Souls.

signal talk_wanted(agent: ForbocAgent)
signal models_wanted

const Core := preload("../core.gd")
const Kit := preload("../widgets/kit.gd")
const Notice := preload("../widgets/notice.gd")
const Reviewer := preload("reviewer.gd")
const SharingNotice := preload("sharing_notice.gd")
const SoulDialog := preload("soul_dialog.gd")
const PRESETS: PackedStringArray = ["Merchant", "Guard", "Companion", "Quest Giver"]

var _reviewer: Reviewer
var _agent: ForbocAgent
var _trouble := Notice.new()
var _news := Notice.new()


func _init(reviewer: Reviewer, agent: ForbocAgent) -> void:
	_reviewer = reviewer
	_agent = agent
	var filter := "*.json,*.png;Character card"
	var pick := Kit.pick_file.bind(self, "Import a Character Card", filter, _read_card, "", true)
	var presets := Kit.menu("Preset", "Duplicate", PRESETS, _apply_preset)
	presets.tooltip_text = "Replace this agent's persona, state, actions, laws and feelings."
	var buttons := [
		presets,
		Kit.button("Import Card...", "Load", pick),
		Kit.button("Import Soul", "", _open_soul_dialog.bind(true)),
		Kit.button("Export Soul", "", _open_soul_dialog.bind(false)),
	]
	var starts := Kit.flow(buttons.map(Kit.wide))
	var talk := Kit.button("Talk to This NPC", "Play", talk_wanted.emit.bind(agent))
	var sharing := SharingNotice.new(agent)
	reviewer.updated.connect(sharing.refresh)
	ready.connect(sharing.refresh)
	Kit.add(self, [talk, starts, sharing, _trouble, _news])
	for notice: Notice in [_trouble, _news]:
		notice.models_wanted.connect(models_wanted.emit)
	reviewer.updated.connect(_show_trouble)


func _show_trouble() -> void:
	if _reviewer.answer:
		_trouble.explain(_reviewer.answer)


func _apply_preset(index: int) -> void:
	var folder := (Core as Script).resource_path.get_base_dir()
	var scene: PackedScene = load("%s/presets/%s.tscn" % [folder, PRESETS[index].to_snake_case()])
	var preset: ForbocAgent = scene.instantiate()
	var values := {"persona": preset.persona.duplicate_deep(), "feelings": ForbocFeeling.preset()}
	for key: String in ["initial_state", "sample_context", "actions", "laws"]:
		values[key] = preset.get(key).duplicate_deep()
	preset.free()
	_news.say("")
	Kit.change("Apply the %s Preset" % PRESETS[index], _agent, values)


func _open_soul_dialog(importing: bool) -> void:
	var dialog := SoulDialog.new(_reviewer.core, _agent, importing)
	dialog.ended.connect(_news.say)
	add_child(dialog)


func _read_card(path: String) -> void:
	_news.say("Reading the card...")
	_reviewer.core.ask("card", {"path": ProjectSettings.globalize_path(path)}).then(_on_card_read)


func _on_card_read(call: Core.Call) -> void:
	if call.error:
		_news.explain(call)
		return
	var persona := ForbocPersona._from(call.result.persona)
	Kit.change("Import a Character Card", _agent, {"persona": persona})
	_news.say("\n".join(["Imported %s." % persona.display_name] + call.result.notes))
