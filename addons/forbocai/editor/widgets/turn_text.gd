@tool
extends "prose.gd"
## Explains one turn. A turn is what the core's trace messages for it add up to.

## What a part of a line does, by the core's name for it.
const ACTS := {
	"request": "a request",
	"agree": "a yes",
	"haggle": "an offer",
	"question": "a question",
	"browse": "browsing",
	"decline": "a no, or not now",
	"withdrawn": "taken back",
	"chat": "talk",
}

var _turn := {}


## Returns what came of [param turn] in a few words, and the colour for that.
static func outcome(turn: Dictionary) -> PackedStringArray:
	var thought: Dictionary = turn.get("thought", {})
	var words: String = thought.action.type if thought.get("action") else ""
	if turn.get("error"):
		return [("%s, %s" % [words, turn.error]).trim_prefix(", "), "error"]
	if thought.get("deflected"):
		return ["Deflected", "warning"]
	if thought.get("bark"):
		return ["Bark", "dim"]
	var outcomes := PackedStringArray()
	var colour := "success"
	for each: Dictionary in thought.get("outcomes", []):
		var prefix := (
			"" if each.valid else "Asked about " if each.reason == "UNSURE" else "Refused "
		)
		outcomes.append(prefix + each.action.type if each.action else prefix)
		colour = colour if each.valid else "warning"
	if outcomes.size() > 1 or colour == "warning":
		return [", ".join(outcomes), colour]
	return [words, "dim" if words in ["SPEAK", "IDLE"] else "success"]


## Returns what kind of memory [param memory] is, in a few words.
static func origin(memory: Dictionary) -> String:
	var words: String = memory.type
	if memory.type == "hearsay" and memory.metadata.has("sourceName"):
		words += " from %s" % memory.metadata.sourceName
	if memory.metadata.get("secrets"):
		words += ", secret"
	return words + (", pinned" if memory.pinned else "")


## With [param whole] off, only the decision is shown.
func show_turn(turn: Dictionary, whole: bool) -> void:
	_turn = turn
	write(_write.bind(whole))


func _write(whole: bool) -> void:
	var thought: Dictionary = _turn.get("thought", {})
	if thought.is_empty():
		return
	put(outcome(_turn)[0], outcome(_turn)[1], "bold")
	var alone: bool = thought.action and thought.outcomes.size() < 2
	if alone and (thought.action.payload or thought.action.target):
		var target := {"target": thought.action.target} if thought.action.target else {}
		put("  " + _pairs(target.merged(thought.action.payload), ": "))
	if _turn.get("errorMessage"):
		put("\n" + _turn.errorMessage, "error")
	for fault: Dictionary in thought.faults:
		put("\n" + fault.message, "error")
	if whole:
		_entry("Input", thought.input)
		_entry("Reply", _turn.get("dialogue", ""))
	_write_decision(thought)
	if whole:
		_entry("Bark", thought.bark)
		_entry("Aim", thought.aim)
		_entry("Found", thought.found)
		_entry("Inner monologue", thought.monologue)
		_entry("State changes", _pairs(thought.stateChanges, " = "))
		if thought.memories:
			put("\nRecalled", "accent", "bold")
		for memory: Dictionary in thought.memories:
			put("\n%.2f  " % memory.score, "dim")
			put(memory.text)
			put("  " + origin(memory) if memory.type in ["lore", "hearsay"] else "", "dim")
		_entry(
			"Raw output", thought.rawOutput if _turn.get("done") else _turn.get("raw", ""), "source"
		)
		_entry("Prompt", "\n" + thought.prompt if thought.prompt else "", "source")


func _write_decision(thought: Dictionary) -> void:
	_entry("Deflected because", thought.deflected)
	_entry("Felt", ", ".join(thought.feelings))
	if thought.parts:
		put("\nRead as", "accent", "bold")
	for part: Dictionary in thought.parts:
		put('\n"%s"  ' % part.text)
		put(ACTS.get(part.act, part.act), "dim")
		for action: Dictionary in part.actions:
			var asked := "  %s %s" % [action.type, _pairs(action.payload, ": ")]
			put(asked.rstrip(" "), "success" if part.sure else "warning")
		put("" if part.sure else "  unsure", "warning")
	for verdict: Dictionary in thought.outcomes:
		_entry(
			"Bridge", "allowed" if verdict.valid else "%s. %s" % [verdict.reason, verdict.message]
		)
	if thought.directive:
		var demands: Dictionary = thought.directive.constraints
		var parts := PackedStringArray([demands.get("law", "") + "."])
		if demands.has("action"):
			parts.append("It forces %s." % demands.action)
		if demands.has("allowedActions"):
			parts.append("It allows only: %s." % ", ".join(demands.allowedActions))
		_entry("Law", " ".join(parts) + " " + thought.directive.content)
	var facts: Dictionary = thought.facts
	var missing := facts.keys().filter(func(key: String) -> bool: return facts[key] == "null")
	var given := facts.duplicate()
	for key: String in missing:
		given.erase(key)
	_entry("Rules read", _pairs(given, " = "))
	_entry("Not given", ", ".join(missing))
	if thought.candidates:
		put("\nActions weighed", "accent", "bold")
	for candidate: Dictionary in thought.candidates:
		put("\n%.2f  " % candidate.score, "dim")
		put(candidate.type, "dim" if candidate.ruledOut else "font")
		put(": " + candidate.ruledOut if candidate.ruledOut else "", "dim")


func _entry(title: String, words: String, font := "") -> void:
	if words:
		put("\n%s  " % title, "accent", "bold")
		put(words, "font", font)


func _pairs(values: Dictionary, joiner: String) -> String:
	var pair := func(key: String) -> String: return key + joiner + str(values[key])
	return ", ".join(values.keys().map(pair))
