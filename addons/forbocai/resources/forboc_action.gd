@tool
@icon("../icons/action.svg")
class_name ForbocAction
extends Resource
## Something that a [ForbocAgent] can do, how players ask for it, and when it is allowed.
##
## Conditions are written as in GDScript, such as [code]playerGold >= item.price[/code]. They read
## the action's parameters, the context and the agent's state.

## When the agent asks before it acts.
enum Confirm {
	WHEN_UNSURE,  ## When the action has consequences, and the line may have meant something else.
	ALWAYS,  ## Every time that a typed line asks for it.
	NEVER,  ## Not at all. The agent acts on its best reading.
}

## Turn it off to try the agent without this action.
@export var enabled := true
## The name that the game gets in [member ForbocAgentAction.type], such as "TRADE".
@export var type := ""
## What it does, in a few words.
@export var description := ""
## Ways that a player might ask for it. Five is a good number. [code]{item}[/code] stands for the
## parameter of that name. The first is offered as a suggestion.
@export var examples: PackedStringArray
## The values that it takes from the player's line.
@export var parameters: Array[ForbocParameter] = []
## The agent refuses unless this holds. Leave it empty to always allow the action.
@export var when := ""
## While this holds, the agent acts as if the action did not exist. A law can still force it.
@export var hidden_when := ""
## How it changes the agent's state, such as [code]gold += item.price[/code].
@export var effects: PackedStringArray
## What the agent says when it does this. It may hold values, as in
## [code]That will be {price} gold.[/code]
@export_multiline var line := ""
## What it says when [member when] does not hold.
@export_multiline var refusal_line := ""
## Whether [member line] is said alone even by an agent with [member ForbocAgent.adds_to_lines].
@export var exact := false
## When the agent asks first. Asking is a rejection with the reason "UNSURE", and a yes then acts.
@export var confirm := Confirm.WHEN_UNSURE
## How the agent asks, as in [code]The {item} for {price} gold, then?[/code] If this is empty, the
## question is made from the examples.
@export_multiline var confirm_line := ""
## The sum that the agent settles for when a player names an [code]offer[/code] of their own, as in
## [code]max(offer, price * 0.8)[/code]. The offer itself accepts it, another sum counters it, and
## [code]null[/code] refuses it. An agreed sum is the payload's [code]price[/code]. If this is
## empty, the agent holds to the listed price.
@export var haggle := ""


func _fields() -> Dictionary:
	var listed: Array[Dictionary] = []
	for parameter in parameters:
		if parameter:
			listed.append(parameter._fields())
	return {
		"type": type.strip_edges(),
		"description": description,
		"examples": examples.duplicate(),
		"parameters": listed,
		"when": when,
		"hiddenWhen": hidden_when,
		"effects": effects.duplicate(),
		"line": line,
		"refusalLine": refusal_line,
		"exact": exact,
		"confirm": str(Confirm.find_key(confirm)).to_lower(),
		"confirmLine": confirm_line,
		"haggle": haggle,
	}
