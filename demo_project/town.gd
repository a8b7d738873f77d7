extends Node2D
## The town of Harrowgate.

const Player := preload("res://demo_project/actors/player.gd")
const Npc := preload("res://demo_project/actors/npc.gd")
const Merchant := preload("res://demo_project/actors/merchant.gd")
const Guard := preload("res://demo_project/actors/guard.gd")
const Companion := preload("res://demo_project/actors/companion.gd")
const Innkeeper := preload("res://demo_project/actors/innkeeper.gd")
const Gate := preload("res://demo_project/props/gate.gd")
const Hud := preload("res://demo_project/ui/hud.gd")
const Options := preload("res://demo_project/options.gd")
const Saves := preload("res://demo_project/saves.gd")
const STATUS: Dictionary[String, String] = {
	"loading": "The townsfolk are waking up...",
	"legacy": "Legacy Rules: no language model",
	"unavailable": "The core cannot run",
}

var npcs: Array[Npc] = []

@onready var player: Player = $Player
@onready var merchant: Merchant = $Merchant
@onready var guard: Guard = $Guard
@onready var companion: Companion = $Companion
@onready var innkeeper: Innkeeper = $Innkeeper
@onready var gate: Gate = $Gate
@onready var hud: Hud = $Hud
@onready var dialogue: ForbocDialogueBox = $Overlay/DialogueBox
@onready var gossip: ForbocGossip = $Gossip
@onready var saves: Saves = $Saves


func _ready() -> void:
	Options.apply()
	npcs = [merchant, guard, companion, innkeeper]
	for npc in npcs:
		npc.player = player
	guard.gate = gate
	merchant.is_fighting = func() -> bool: return companion.stance == Companion.Stance.FIGHTING
	hud.watch(player)
	innkeeper.announced.connect(hud.notify)
	innkeeper.agent.state_changed.connect(_show_quest.unbind(1))
	_show_quest()
	gate.passed.connect(hud.notify.bind("You have left Harrowgate"))
	player.talk_requested.connect(talk_to)
	dialogue.closed.connect(_on_dialogue_closed)
	Forboc.mode_changed.connect(_show_mode)
	Forboc.model_progress.connect(_show_progress)
	Forboc.failed.connect(_show_failure)
	_show_mode(Forboc.mode)
	saves.watch(self)


## Opens the dialogue box on [param npc].
func talk_to(npc: Npc) -> void:
	dialogue.open(npc.agent)
	gossip.set_process(false)
	npc.in_conversation = true
	npc.show_words("")
	player.controls_enabled = false


## Returns the game's own share of a save. The agents' share is Forboc's to keep.
func to_dict() -> Dictionary:
	var actors := {}
	for actor: Player.Actor in [player, merchant, guard, companion, innkeeper]:
		actors[actor.name] = {"hp": actor.hp, "x": actor.position.x, "y": actor.position.y}
	return {
		"actors": actors,
		"bag": player.inventory.to_dict(),
		"stall": merchant.inventory.to_dict(),
		"gate_open": gate.is_open,
	}


## Puts the town as [method to_dict] found it. Anyone whom the save lacks is left unhurt.
func load_dict(data: Dictionary) -> void:
	dialogue.close()
	companion.stay()
	for actor: Player.Actor in [player, merchant, guard, companion, innkeeper]:
		var saved: Dictionary = data.actors.get(actor.name, {})
		actor.hp = int(saved.get("hp", actor.max_hp))
		if saved:
			actor.position = Vector2(saved.x, saved.y)
	player.inventory.load_dict(data.bag)
	merchant.inventory.load_dict(data.stall)
	gate.is_open = data.gate_open


func _on_dialogue_closed() -> void:
	gossip.set_process(true)
	player.controls_enabled = true
	for npc in npcs:
		npc.in_conversation = false


func _show_quest() -> void:
	hud.set_quest(innkeeper.journal())


func _show_mode(mode: String) -> void:
	hud.set_status(STATUS.get(mode, ""))


func _show_progress(model: String, stage: String, done: int, total: int) -> void:
	if stage == "download":
		hud.set_status("Downloading %s: %d of %d MB" % [model, done / 1e6, total / 1e6])
	else:
		_show_mode(Forboc.mode)


func _show_failure(_code: String, message: String) -> void:
	hud.notify(message.left(140))
