extends RefCounted
## A run's counts and limits. They are kept here, so that they outlive a core.

const Settings := preload("settings.gd")

var counts := {
	"calls": 0,
	"tokens": 0,
	"promptTokens": 0,
	"cloud": {"calls": 0, "tokens": 0, "promptTokens": 0, "credits": 0},
	"agents": {},
}
## The limits that the game has set, in place of the project's.
var _limits: Dictionary[String, int] = {}


## Returns the limit on "tokens" or "credits", or 0 if there is none.
func limit(kind: String) -> int:
	return _limits.get(kind, Settings.value("limits/session_" + kind))


func set_limit(kind: String, most: int) -> void:
	_limits[kind] = maxi(most, 0)


## Returns both limits as the core takes them.
func limits() -> Dictionary:
	var both := {"tokens": null, "credits": null}
	for kind: String in both:
		if limit(kind) > 0:
			both[kind] = limit(kind)
	return both


func take(report: Dictionary) -> void:
	for id: String in report.agents:
		_raise(counts.agents.get_or_add(id, report.agents[id]), report.agents[id])
	_raise(counts, report)


## Reports may overtake each other, and no count ever falls.
func _raise(known: Dictionary, told: Dictionary) -> void:
	for key: String in known:
		if key == "cloud":
			_raise(known.cloud, told.cloud)
		elif key != "agents":
			known[key] = maxi(known[key], told[key])
