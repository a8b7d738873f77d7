@icon("../icons/ghost.svg")
class_name ForbocGhost
extends Node
## Tells a ghost, a headless playtester, how to play this level.
##
## A level needs one only if the ghost's guesses are wrong. It does nothing in an ordinary game,
## and nor do the [code]report_[/code] functions, so both can stay in a release.
## For controls or a map of your own, extend it and override [method _steer],
## [method _interact] or [method _walkable_points].

## The node that the ghost plays. If this is not set, it is the one in the group "player", or the
## one named Player.
@export var player: Node
## Where the level ends. The ghost goes there last.
@export var exit: Node
## The input actions for left, right, up and down. If this is empty, the ghost tries
## [code]ui_left[/code] and its fellows, other usual names, and the player's navigation agent.
@export var move_actions: PackedStringArray
## The input actions that it taps when something is in its way. If this is empty, they are
## [code]ui_accept[/code], and any named interact, use, attack or jump.
@export var buttons: PackedStringArray
## The width of the cells that coverage is counted in, in pixels or metres. 0 suits it to the
## player. A tile grid always uses its tiles.
@export_range(0.0, 256.0, 0.05, "or_greater") var cell_size := 0.0


## Whether a ghost is playing. Skip [method @GlobalScope.randomize] and menus if so.
static func is_playing() -> bool:
	return Engine.get_main_loop() != null and Engine.get_main_loop().has_method("_ghost_hears")


## Tells the ghost that the player has died.
static func report_death() -> void:
	_report("death", "", 0.0)


## Tells the ghost that the level is finished.
static func report_finished() -> void:
	_report("finished", "", 0.0)


## Tells the ghost that the player has struck [param enemy]. The first blow starts its time to kill.
static func report_hit(enemy: Node) -> void:
	_report("hit", "", 0.0, enemy)


## Tells the ghost that [param enemy] is dead. Times to kill are gathered by [param kind].
static func report_kill(enemy: Node, kind := "enemy") -> void:
	_report("kill", kind, 0.0, enemy)


## Tells the ghost how much the player now has of something, such as "gold" or "hp".
static func report_resource(resource: String, amount: float) -> void:
	_report("resource", resource, amount)


## Override to move the player towards a global Vector2 or Vector3, as its controls would. It is
## called each physics frame, and with null to stop.
func _steer(_target: Variant) -> void:
	pass


## Override to do what a player would when something is in the way.
func _interact() -> void:
	pass


## Override to return the global middle of each walkable cell. Those within one and a half
## [member cell_size] of each other are taken to be joined.
func _walkable_points() -> Array:
	return []


static func _report(event: String, subject: String, amount: float, enemy: Node = null) -> void:
	if is_playing():
		var id := str(enemy.get_instance_id()) if enemy else ""
		Engine.get_main_loop().call("_ghost_hears", event, subject, amount, id)
