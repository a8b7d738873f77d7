@icon("../icons/gossip.svg")
class_name ForbocGossip
extends Node
## Has a group of agents pass on to each other what they have seen and heard.
##
## Every [member interval], one of them tells another one thing, as [method ForbocAgent.tell] does.
## An agent that is in the middle of a turn is left alone.

## Emitted when [param teller] has told [param listener] something.
signal told(teller: ForbocAgent, listener: ForbocAgent)

const _Telling := preload("telling.gd")
## One round asks about this many pairs at most, however large the group.
const _MOST_PAIRS := 32

## Who talks to whom.
@export var agents: Array[ForbocAgent] = []
## The seconds between tellings. With 0, only [method spread] starts one.
@export_range(0.0, 600.0, 0.1, "or_greater", "suffix:s") var interval := 20.0
## How close two must stand, in the units of your 2D or 3D world. With 0, any distance will do.
@export_range(0.0, 1000.0, 0.1, "or_greater") var max_distance := 0.0
## Whether they say it. If not, news travels with no work for the model.
@export var aloud := true

var _waited := 0.0
var _spreading := false
var _pair := 0


func _process(delta: float) -> void:
	_waited = 0.0 if _spreading else _waited + delta
	if interval > 0.0 and _waited >= interval:
		_waited = 0.0
		spread()


## Has the next pair with any news share it now, and returns whether there was one.
func spread() -> bool:
	if _spreading:
		return false
	_spreading = true
	var asked := 0
	var shared := false
	for step in agents.size() * agents.size():
		if shared or asked == _MOST_PAIRS or agents.is_empty():
			break
		_pair = (_pair + 1) % (agents.size() * agents.size())
		var teller: Variant = agents[floori(float(_pair) / agents.size())]
		var listener: Variant = agents[_pair % agents.size()]
		if _is_free(teller) and _is_free(listener) and _can_talk(teller, listener):
			asked += 1
			shared = await _Telling.pass_on(teller, listener, aloud)
			if shared and is_instance_valid(teller) and is_instance_valid(listener):
				told.emit(teller, listener)
	_spreading = false
	return shared


func _is_free(agent: Variant) -> bool:
	if not is_instance_valid(agent) or not agent.is_inside_tree():
		return false
	return agent.can_process() and agent._player.is_idle()


func _can_talk(teller: ForbocAgent, listener: ForbocAgent) -> bool:
	if teller == listener or max_distance <= 0.0:
		return teller != listener
	var here: Variant = teller._link.position()
	var there: Variant = listener._link.position()
	return (
		here != null and typeof(here) == typeof(there) and here.distance_to(there) <= max_distance
	)
