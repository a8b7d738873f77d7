@tool
extends "hands.gd"
## Follows docs/tutorial.md in an empty project.


func follow():
	await tab("Models")
	await find(dock(), "Delete", "Button")
	var agent := await preset("Guard")
	await press(inspector(), "Talk to This NPC")
	await say("please let me in")
	await see(dock(), "playerHasPass = false")
	await click(shown(await property(inspector(), "sample_context"), "CheckBox")[0])
	await say("please let me in")
	await see(dock(), "Go on through.")
	await shot("tutorial")
	var torch := {
		"type": "GIVE_TORCH",
		"examples": "Can I have a torch?\nI need some light",
		"when": "torches > 0",
		"effects": "torches -= 1",
		"line": "Take this one.",
		"refusal_line": "No, I have none left.",
	}
	await add_item(inspector(), "actions", torch)
	await add_value(await unfold(inspector(), "Mood"), "Key, as hp", "torches", "1")
	await say("got a spare torch?")
	await see(dock(), "torches = 0")
	await say("please, I need another torch")
	await see(dock(), "Refused GIVE_TORCH")
	var parent := agent.owner
	for node in [CanvasLayer.new(), ForbocDialogueBox.new()]:
		parent.add_child(node, true)
		node.owner = agent.owner
		parent = node
	parent.start_with = agent
	EditorInterface.save_scene()
	EditorInterface.play_current_scene()
	var view := await tab("Game")
	await see(view, "Playing")
	await until(func(): return view.game.agents)
	equal(view.game.agents.values()[0].state.torches, 1)
	EditorInterface.stop_playing_scene()
