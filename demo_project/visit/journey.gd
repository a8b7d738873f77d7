extends Node
## A scripted journey, on the real model: Wren is told something in the town, asked about it in the
## forest, and asked about the forest when she is back. The game exits with 1 if she has forgotten.

const Journey := preload("res://demo_project/journey.gd")
const Options := preload("res://demo_project/options.gd")
const Transcript := preload("res://demo_project/visit/transcript.gd")

var transcript := Transcript.new()


func _init() -> void:
	ProjectSettings.set_setting("forboc/autosave", false)
	Options.apply()


func _ready() -> void:
	# This node stays while the scenes change.
	get_tree().current_scene = null
	get_tree().change_scene_to_file.call_deferred(Journey.TOWN)
	var town := await _arrival("The town")
	var mode: String = await Forboc.until_loaded()
	transcript.check(mode == "model", "the model is loaded")
	if mode != "model":
		get_tree().quit(1)
		return
	town.talk_to(town.companion)
	await _say(town.dialogue, "My sister is called Isolde.", "SPEAK")
	town.get_node("Journey").set_out()
	var glade := await _arrival("The forest")
	await glade.met
	transcript.check(glade.dialogue.agent.persona.display_name == "Wren", "she is Wren")
	await _ask(glade.dialogue, "What is my sister called?", "Isolde")
	await _ask(glade.dialogue, "Who gave you your bow?", "grandmother")
	await _say(glade.dialogue, "Follow me.", "FOLLOW")
	await _say(glade.dialogue, "My horse is called Thistle.", "SPEAK")
	glade.go_home()
	town = await _arrival("The town again")
	while FileAccess.file_exists(Journey.HOMEWARD):
		await get_tree().process_frame
	town.talk_to(town.companion)
	await _ask(town.dialogue, "What is my horse called?", "Thistle")
	print("\n%d turns, %d failures" % [transcript.turns.size(), transcript.failures])
	get_tree().quit(1 if transcript.failures else 0)


func _arrival(title: String) -> Node:
	await get_tree().scene_changed
	print("\n== %s ==" % title)
	return get_tree().current_scene


func _say(box: ForbocDialogueBox, line: String, expected: String) -> ForbocResponse:
	box.agent.anticipate(line)
	await get_tree().create_timer(2.0).timeout
	return await transcript.record(box.agent, "You: " + line, expected, box.submit.bind(line))


func _ask(box: ForbocDialogueBox, question: String, fact: String) -> void:
	var reply := await _say(box, question, "SPEAK")
	transcript.check(fact in reply.dialogue, "the reply has: " + fact)
