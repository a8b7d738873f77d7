extends "bench.gd"
## A player's turn alone, just after a crowd is told of an event, and when half of it has heard.

const EVENT := {"eventType": "CHEATED", "description": "The player paid with false coin number %d"}
const ROUNDS := 5

var _times: Dictionary[String, Array] = {}
var _crowd: Array[ForbocAgent] = []
var _heard := 0
var _events := 0


func _play() -> void:
	_crowd = guards(given.get("agents", "1000").to_int() + 1)
	var partner: ForbocAgent = _crowd.pop_back()
	for agent in _crowd:
		agent.feelings = ForbocFeeling.preset()
	await together(_crowd, func(agent: ForbocAgent) -> void: await agent.until_ready())
	await rest()
	await partner.process("Good day to you.")
	for number in given.get("rounds", str(ROUNDS)).to_int():
		await _compare(partner, "written line", "Let me through, I say, number %d." % number)
		await _compare(partner, "model's line", LINES[number % LINES.size()])
	for label in _times:
		row(label + ", ms", _times[label])
	for kind: String in ["written line", "model's line"]:
		var alone := percentile(_times[kind + ": alone"], 0.5)
		for moment: String in ["at once", "halfway"]:
			var ratio := percentile(_times["%s: %s" % [kind, moment]], 0.5) / alone
			print("%s, %s, over alone: %.2f (target 1.5)" % [kind, moment, ratio])


## Each line has an ending of its own, so that none has been read before.
func _compare(partner: ForbocAgent, kind: String, line: String) -> void:
	await rest()
	await _talk(partner, kind + ": alone", line + " Truly.")
	await rest()
	var began := Time.get_ticks_msec()
	_heard = 0
	_events += 1
	for agent in _crowd:
		_tell(agent)
	# The turn begins in a frame of the usual length.
	await get_tree().process_frame
	await _talk(partner, kind + ": at once", line + " Alas.")
	await _until_heard(_crowd.size() / 2)
	await _talk(partner, kind + ": halfway", line + " Indeed.")
	await _until_heard(_crowd.size())
	_times.get_or_add("until all have heard", []).append(Time.get_ticks_msec() - began)


func _tell(agent: ForbocAgent) -> void:
	var event := EVENT.merged({"description": EVENT.description % _events}, true)
	check((await agent.observe(event)).error.is_empty(), "an event is heard")
	_heard += 1


func _until_heard(count: int) -> void:
	while _heard < count:
		await get_tree().process_frame


func _talk(agent: ForbocAgent, label: String, line: String) -> void:
	var began := Time.get_ticks_usec()
	check((await agent.process(line)).error.is_empty(), "a turn is played")
	_times.get_or_add(label, []).append((Time.get_ticks_usec() - began) / 1000.0)
