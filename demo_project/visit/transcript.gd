extends RefCounted
## Prints each turn of a visit with its timings, and counts what went wrong.

## For each turn: who, the line, the action, any error, and milliseconds as the game saw them.
var turns: Array[Dictionary] = []
var failures := 0

var _speaking := 0


## Runs [param turn], which returns a [ForbocResponse], and expects the action [param expected].
func record(agent: ForbocAgent, heard: String, expected: String, turn: Callable) -> ForbocResponse:
	var began := Time.get_ticks_usec()
	var entry := {"who": agent.persona.display_name, "heard": heard, "overlapped": _speaking > 0}
	var mark := func(_argument: Variant, key: String) -> void:
		entry.get_or_add(key, (Time.get_ticks_usec() - began) / 1000.0)
	var marks := {
		agent.action_decided: mark.bind("action_ms"),
		agent.dialogue_chunk: mark.bind("first_word_ms"),
	}
	for event: Signal in marks:
		event.connect(marks[event])
	_speaking += 1
	var reply: ForbocResponse = await turn.call()
	_speaking -= 1
	mark.call(null, "total_ms")
	for event: Signal in marks:
		event.disconnect(marks[event])
	entry.merge({"said": reply.dialogue, "action": reply.action.type, "error": reply.error})
	entry.modelled = not reply.thought.get("prompt", "").is_empty()
	turns.append(entry)
	# Printing is slow, so it is kept out of the addon's share of the frame.
	await agent.get_tree().process_frame
	print("\n  %s\n  %s: %s" % [heard, entry.who, reply.dialogue])
	var refusal := " (refused: %s)" % reply.rejection.reason if reply.rejection else ""
	var times := PackedStringArray()
	for key: String in ["action_ms", "first_word_ms", "total_ms"]:
		if entry.has(key):
			times.append("%s %d ms" % [key.trim_suffix("_ms").replace("_", " "), entry[key]])
	print("    %s%s | %s" % [reply.action, refusal, ", ".join(times)])
	if reply.error:
		fail("%s: %s" % [reply.error, reply.error_message])
	var outcome := reply.rejection.reason if reply.rejection else reply.action.type
	if outcome != expected:
		fail("expected %s, and got %s" % [expected, outcome])
	return reply


func check(holds: bool, claim: String) -> void:
	if holds:
		print("    ok: ", claim)
	else:
		fail("it is not so that " + claim)


func fail(why: String) -> void:
	failures += 1
	print("    FAILED: ", why)
