extends "res://demo_project/actors/npc.gd"
## Hale, who keeps the gate.

const Gate := preload("res://demo_project/props/gate.gd")

## The gate that he keeps, set by the town.
var gate: Gate


func _facts() -> Dictionary:
	return {"playerHasPass": player.inventory.count("pass") > 0}


func _act(action: ForbocAgentAction) -> void:
	match action.type:
		"ALLOW_PASSAGE":
			gate.open()
		"ATTACK":
			strike(player)
