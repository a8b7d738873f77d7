extends "res://demo_project/actors/npc.gd"
## Marta, who keeps the inn and wants a lantern. Her actions' effects move the quest on, in the
## [code]stage[/code] key of her state, and the game exchanges the goods.

## Emitted with a short message for the player when something comes of her quest.
signal announced(text: String)

## The values of [code]stage[/code].
enum Stage { NOT_OFFERED, OFFERED, ACCEPTED, DONE }

const WANTED := "lantern"
const REWARD := 25
const JOURNAL: Dictionary[int, String] = {
	Stage.NOT_OFFERED: "Ask Marta at the inn for work",
	Stage.OFFERED: "Marta awaits your answer",
	Stage.ACCEPTED: "Bring Marta a lantern",
	Stage.DONE: "Done: Marta has her lantern",
}


## Returns how far the quest has come, as a [enum Stage].
func stage() -> int:
	return int(agent.get_state().get("stage", Stage.NOT_OFFERED))


## Returns the quest's stage in words.
func journal() -> String:
	return JOURNAL.get(stage(), "")


func _facts() -> Dictionary:
	return {"playerHasLantern": player.inventory.count(WANTED) > 0, "reward": REWARD}


func _act(action: ForbocAgentAction) -> void:
	match action.type:
		"OFFER_QUEST":
			announced.emit("Quest offered: a lantern, for %d gold" % REWARD)
		"ACCEPT_QUEST":
			announced.emit("Quest accepted")
		"DECLINE_QUEST":
			announced.emit("Quest declined")
		"QUEST_HINT":
			announced.emit("Hint: Borin's stall is across the square")
		"TURN_IN":
			if player.inventory.remove(WANTED):
				player.inventory.gold += REWARD
				announced.emit("Quest done: %d gold" % REWARD)
		"ATTACK":
			strike(player)
