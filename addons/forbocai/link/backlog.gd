extends RefCounted
## Lets a player's turn pass the events and memories that a crowd was sent.
##
## Those go to the core a few at a time. Any other call takes its agent's with it, and a save takes
## all, so that one agent's calls keep their order.

const Call := preload("call.gd")
const BATCH := 2
## No more than this many are not a crowd, and do not wait for the player.
const FEW := 8
## However much is said, a batch goes this often.
const LONGEST_HOLD_MSEC := 500
## A turn that takes longer than this, such as a paused agent's, no longer holds the crowd back.
const LONGEST_TURN_MSEC := 5000
const FOR_ALL: PackedStringArray = ["save", "load", "new_game"]

var _send: Callable
## The calls that wait, by agent id.
var _waiting: Dictionary[String, Array] = {}
var _count := 0
## A ping that follows each batch. Its answer shows that the core has got through that.
var _marker: Call
var _sent_at := 0
## The players' turns that are under way, and when each began.
var _urgent: Dictionary[Call, int] = {}


func _init(send: Callable) -> void:
	_send = send


func add(call: Call) -> void:
	var kind: String = call.params.get("kind", "") if call.method == "turn" else ""
	if kind == "event" or call.method == "remember":
		_waiting.get_or_add(call.params.agent, []).append(call)
		_count += 1
		if _count == 1:
			poll()
		return
	if call.method in FOR_ALL:
		release_all()
	for key: String in ["agent", "listener"]:
		_release(call.params.get(key, ""))
	if kind in ["line", "choice", "trial"]:
		_urgent[call] = Time.get_ticks_msec()
	_send.call(call)


func is_empty() -> bool:
	return _count == 0


## Sends the next batch, if its time has come.
func poll() -> void:
	var now := Time.get_ticks_msec()
	for call: Call in _urgent.keys():
		if call.done or now - _urgent[call] > LONGEST_TURN_MSEC:
			_urgent.erase(call)
	if _count == 0 or (_marker and not _marker.done):
		return
	if _urgent and _count > FEW and now - _sent_at < LONGEST_HOLD_MSEC:
		return
	for _each in mini(BATCH, _count):
		_send_next()
	_sent_at = now
	_marker = Call.new("ping", {})
	_marker.sends_left = 1
	_send.call(_marker)


func release_all() -> void:
	for id: String in _waiting.keys():
		_release(id)


func _release(id: String) -> void:
	for call: Call in _waiting.get(id, []):
		_count -= 1
		_send.call(call)
	_waiting.erase(id)


## Agents take turns, so that one with a long list holds up no other.
func _send_next() -> void:
	for id: String in _waiting:
		var calls := _waiting[id]
		_waiting.erase(id)
		_count -= 1
		_send.call(calls.pop_front())
		if calls:
			_waiting[id] = calls
		return
