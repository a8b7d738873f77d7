@tool
@icon("../icons/memory.svg")
class_name ForbocMemoryConfig
extends Resource
## How many memories a [ForbocAgent] keeps, and how they fade.

## What makes a memory harder to recall: nothing, its age, its age unless it is important, or the
## distance from where it was formed.
@export_enum("none", "temporal", "importance", "distance") var decay := "none"
## The share that fades in each game day, or over each [member decay_distance].
@export_range(0.0, 1.0, 0.001) var decay_rate := 0.01
## The length that counts as one step of decay by distance: pixels in 2D, metres in 3D.
@export_range(0.01, 1000.0, 0.01, "or_greater") var decay_distance := 1.0
## Past this, the oldest memories go. With decay by importance, the least important go.
@export_range(1, 10000, 1, "or_greater") var max_memories := 1000
## The most memories in one prompt: three recalled ones, and the latest exchanges.
@export_range(0, 200) var max_context_window := 10


func _fields() -> Dictionary:
	return {
		"decay": decay,
		"decayRate": decay_rate,
		"decayDistance": decay_distance,
		"maxMemories": max_memories,
		"maxContextWindow": max_context_window,
	}
