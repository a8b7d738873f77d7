@tool
extends RefCounted
## What one running game has told the editor. It is kept after the game stops.

signal agents_changed
signal usage_changed
signal turn_changed(turn: Dictionary)
signal stopped
## A new run has begun, or the turns were cleared.
signal cleared

const Call := preload("../../link/call.gd")
const Channel := preload("../../debug/channel.gd")
const MOST_TURNS := 1000

var running := false
var mode := ""
## Each agent's name, state and action types, and whether it is [code]gone[/code], by its id.
var agents: Dictionary[String, Dictionary] = {}
## By id, oldest first.
var turns: Dictionary[String, Dictionary] = {}
var turn_count := 0
var usage := {}
## The most "tokens" and "credits" that it may use, or 0.
var limits := {}
## The status and message of each of the Cloud Brain's services.
var cloud := {}
var _send: Callable
var _calls: Dictionary[int, Call] = {}
var _asked := 0


## [param send] takes a message and its data to the game.
func _init(send: Callable) -> void:
	_send = send


func start() -> void:
	running = true
	agents.clear()
	usage = {}
	turn_count = 0
	clear_turns()
	agents_changed.emit()


func stop() -> void:
	running = false
	for call: Call in _calls.values():
		call.fail("closed", "The game has stopped.")
	_calls.clear()
	stopped.emit()
	agents_changed.emit()


func clear_turns() -> void:
	turns.clear()
	cleared.emit()


func name_of(id: String) -> String:
	return agents[id].name if agents.has(id) and agents[id].name else id


## Has the game carry out a command. debug/feed.gd lists them.
func ask(command: String, given: Dictionary) -> Call:
	var call := Call.new(command, given)
	if running:
		_asked += 1
		_calls[_asked] = call
		_send.call(Channel.ASK, [_asked, command, given])
	else:
		call.fail("closed", "The game has stopped.")
	return call


func take_answer(number: int, error: String, result: Variant) -> void:
	var call: Call = _calls.get(number)
	_calls.erase(number)
	if call and error:
		call.fail("failed", error)
	elif call:
		call.succeed(result)


func take_news(news: Dictionary) -> void:
	mode = news.get("mode", mode)
	for id: String in news.get("agents", {}):
		var told: Variant = news.agents[id]
		agents[id] = told if told else agents.get(id, {"name": ""}).merged({"gone": true})
	if news.has("agents") or news.has("mode"):
		_forget_the_gone()
		agents_changed.emit()
	if news.has("usage") or news.has("limits") or news.has("cloud"):
		usage = news.get("usage", usage)
		limits = news.get("limits", limits)
		cloud = news.get("cloud", cloud)
		usage_changed.emit()
	for trace: Dictionary in news.get("traces", []):
		_take_trace(trace)


func _take_trace(trace: Dictionary) -> void:
	if not turns.has(trace.turn):
		turn_count += 1
		turns[trace.turn] = {"number": turn_count}
	turns[trace.turn].merge(trace, true)
	turn_changed.emit(turns[trace.turn])
	if turns.size() > MOST_TURNS:
		for oldest: String in turns:
			turns.erase(oldest)
			break


## A game may spawn agents without end.
func _forget_the_gone() -> void:
	for id: String in agents.keys():
		if agents.size() > MOST_TURNS and agents[id].has("gone"):
			agents.erase(id)
