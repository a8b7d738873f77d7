@tool
extends "../widgets/prose.gd"
## Lists findings under a field, each with its place marked and a link to its suggestion.

signal fix_chosen(finding: Dictionary)

const TONES: Dictionary[String, String] = {"error": "error", "warning": "warning", "note": "dim"}

var _findings := []


func _ready() -> void:
	meta_clicked.connect(func(index: int) -> void: fix_chosen.emit(_findings[index]))
	visible = not _findings.is_empty()


func show_findings(findings: Array) -> void:
	if findings != _findings:
		_findings = findings
		visible = not findings.is_empty()
		write(_write)


func _write() -> void:
	var missing := PackedStringArray()
	for index in _findings.size():
		var finding: Dictionary = _findings[index]
		if finding.key and finding.severity == "note":
			missing.append("" if finding.key in missing else finding.key)
			continue
		var tone := TONES[finding.severity]
		put("\n" if get_parsed_text() else "")
		if finding.source:
			_mark(finding, tone)
		put(finding.message, tone)
		if finding.fixed:
			put(" ")
			push_meta(index)
			put("Fix it", "accent")
			pop()
	if missing:
		var keys := ", ".join(Array(missing).filter(func(key: String) -> bool: return key != ""))
		put(("\n" if get_parsed_text() else "") + "From your game's context: " + keys, "dim")


func _mark(finding: Dictionary, tone: String) -> void:
	var source: String = finding.source
	var marked := source.substr(finding.start, finding.end - finding.start)
	put(source.left(finding.start), "dim", "source")
	push_bgcolor(Color(Kit.color(tone), 0.25))
	push_underline()
	put(marked if marked else "?", tone, "source")
	pop()
	pop()
	put(source.substr(finding.end) + "\n", "dim", "source")
