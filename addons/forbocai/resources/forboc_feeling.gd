@tool
@icon("../icons/feeling.svg")
class_name ForbocFeeling
extends Resource
## How an event, or a kind of talk, changes a [ForbocAgent]'s state.
##
## Feelings run in order on every line and event, each on the state that the ones before it leave.
## Their conditions and effects can also read [code]relationship[/code], and how far this turn has
## moved it as [code]change[/code].

const _PRESET: PackedStringArray = [
	"insulted",
	"threatened",
	"praised",
	"apologised_to",
	"abused",
	"attacked",
	"cheated",
	"helped",
	"heard_ill",
	"mood_sours",
	"mood_lifts"
]

## Turn it off to try the agent without this feeling.
@export var enabled := true
## What the feeling is called in thoughts.
@export var name := ""
## When it is stirred, such as [code]event.eventType == "GIFT"[/code]. Leave it empty for always.
@export var when := ""
## Lines that stir it, such as "You are an idiot". With none, [member when] alone decides.
@export var examples: PackedStringArray
## How it changes the state, such as [code]relationships[lb]speaker[rb] -= 10[/code].
@export var effects: PackedStringArray


## Returns new copies of the usual feelings: about insults, threats, praise, apologies, blows,
## gifts and gossip. The last two set the mood from the relationship.
static func preset() -> Array[ForbocFeeling]:
	var folder := (ForbocFeeling as Script).resource_path.get_base_dir()
	var feelings: Array[ForbocFeeling] = []
	for file in _PRESET:
		feelings.append(load("%s/feelings/%s.tres" % [folder, file]).duplicate())
	return feelings


func _fields() -> Dictionary:
	return {
		"name": name, "when": when, "examples": examples.duplicate(), "effects": effects.duplicate()
	}
