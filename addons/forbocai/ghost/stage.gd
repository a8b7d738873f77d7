extends RefCounted
## The level and its player: loads them, counts the frames, and notes what befalls them.

signal ticked

const Space := preload("space.gd")
const EXITS := "(?i)^(level_?)?(exit|goal|finish)(_?(area|zone|line|door))?(2d|3d)?\\d*$"
const FINISHES := "^(level_)?(finished|completed?|cleared|won)$|^(game_won|victory|goal_reached)$"
const DEATHS := "^(player_)?(died|death|dead|killed)$"
const SPAWN_SECONDS := 5
const UPSETS: PackedStringArray = [
	"death", "finished", "reloaded", "left", "spawned", "gone", "moved"
]

var tree: SceneTree
var plan: Dictionary
var frame := 0
var level: Node
## The level's ForbocGhost, or the adapter that the plan names. There may be neither.
var ghost: Node
var player: Node
var space: Space
## Where the player is, or last was.
var at := Vector3.ZERO
## The width of a cell. It is 0 until the level has been surveyed.
var size := 0.0
## Whether something has happened that the present order did not foresee.
var upset := false
var _events: Array[Dictionary] = []
var _may_finish := false
var _present := false
var _left := false
var _deadline: int


func _init(main: SceneTree, given: Dictionary) -> void:
	tree = main
	plan = given
	_deadline = Time.get_ticks_msec() + roundi(plan.timeout * 1000.0)


## Starts the level, or starts it again. Returns the code of what prevents that, or "".
func open() -> String:
	if not ResourceLoader.exists(plan.level):
		return "scene_not_found"
	var packed := load(plan.level) as PackedScene
	var opened := packed.instantiate() if packed else null
	if opened == null:
		return "damaged_scene"
	if tree.current_scene:
		tree.unload_current_scene()
	tree.paused = false
	seed(plan.seed)
	_enter(opened)
	if plan.adapter and not ghost:
		opened.free()
		return "invalid_adapter"
	tree.root.add_child(opened)
	tree.current_scene = opened
	for _step in frames(SPAWN_SECONDS):
		await tick()
		if _present or plan.goal == "test_dialogue" or is_late():
			break
	_events.assign(_events.filter(func(event: Dictionary) -> bool: return event.kind != "spawned"))
	return "" if _present or plan.goal == "test_dialogue" else "player_not_found"


func frames(seconds: float) -> int:
	return ceili(seconds * Engine.physics_ticks_per_second)


func tick() -> void:
	await tree.physics_frame
	frame += 1
	_watch_level()
	_watch_player()
	upset = upset or is_late()
	ticked.emit()


func note(kind: String, subject := "", amount := 0.0, enemy := "") -> void:
	upset = upset or kind in UPSETS
	var event := {"kind": kind, "subject": subject, "amount": amount, "enemy": enemy}
	_events.append(event.merged({"frame": frame, "at": Space.listed(at)}))


## Returns what every answer carries, and forgets the events in it.
func news() -> Dictionary:
	var told := {"frame": frame, "rate": frames(1), "at": Space.listed(at), "events": _events}
	told.presence = "here" if _present else "away" if is_instance_valid(player) else "gone"
	told.late = is_late()
	_events = []
	upset = false
	return told


func is_late() -> bool:
	return Time.get_ticks_msec() > _deadline


func has_player() -> bool:
	return _present


## Returns the plan's value for [param key], or else the ghost node's.
func setting(key: String, otherwise: Variant) -> Variant:
	var own: Variant = ghost.get(key) if is_instance_valid(ghost) else null
	return plan[key] if plan.get(key) else own if own else otherwise


## Whether the designer's script has its own [param method].
func adapts(method: String) -> bool:
	if not is_instance_valid(ghost):
		return false
	var methods: Array = ghost.get_script().get_script_method_list()
	var found := methods.filter(func(each: Dictionary) -> bool: return each.name == method)
	return found.size() > int(ghost.has_method("report_death"))


func exits() -> Dictionary:
	var pattern := RegEx.create_from_string(EXITS)
	var named: Node = setting("exit", null)
	var found := []
	for node in [named] if named else nodes():
		var is_area := node is Area2D or node is Area3D
		var grouped: bool = node.get_groups().any(pattern.search)
		if (named or grouped or (is_area and pattern.search(node.name))) and space.holds(node):
			var box := Space.extent(node).grow(space.radius)
			found.append([Space.listed(box.position), Space.listed(box.end)])
	return {"boxes": found, "announced": _may_finish}


## Returns the level's nodes, internal ones too.
func nodes(top: Node = level) -> Array[Node]:
	var found: Array[Node] = [top]
	var index := 0
	while index < found.size():
		found.append_array(found[index].get_children(true))
		index += 1
	return found


func _enter(scene: Node) -> void:
	level = scene
	player = null
	ghost = null
	_present = false
	_left = false
	if plan.adapter:
		var script := load(plan.adapter) as Script if ResourceLoader.exists(plan.adapter) else null
		if script and ClassDB.is_parent_class(script.get_instance_base_type(), "Node"):
			ghost = script.new()
			level.add_child(ghost, false, Node.INTERNAL_MODE_BACK)
	for node in nodes():
		if not (ghost or plan.adapter) and node.has_method("_walkable_points"):
			ghost = node
	_may_finish = _listen(level, FINISHES, "finished")
	_listen(level, "^player_(died|death|killed)$", "death")


func _listen(node: Node, names: String, event: String) -> bool:
	var pattern := RegEx.create_from_string(names)
	var heard := false
	for each: Dictionary in node.get_script().get_script_signal_list() if node.get_script() else []:
		if pattern.search(each.name):
			node.connect(each.name, func(..._given: Array) -> void: note(event))
			heard = true
	return heard


func _watch_level() -> void:
	var current := tree.current_scene
	if current == null or _left or (is_instance_valid(level) and current == level):
		return
	if current.scene_file_path == (load(plan.level) as PackedScene).resource_path:
		_enter(current)
		note("reloaded")
	else:
		_left = true
		note("left", current.scene_file_path)


func _watch_player() -> void:
	if not is_instance_valid(player) and is_instance_valid(level) and level.is_inside_tree():
		player = _find_player()
		if player:
			_present = false
			space = Space.new(player, space)
			_listen(player, DEATHS, "death")
			if "player" in ghost if ghost else false:
				ghost.player = player
			note("spawned")
	var was_present := _present
	_present = is_instance_valid(player) and player.is_inside_tree() and not _left
	if _present:
		var now := space.position()
		if was_present and size > 0.0 and now.distance_to(at) > size * 3.0:
			note("moved")
		at = now if now.is_finite() else at
	elif was_present:
		note("gone")


func _find_player() -> Node:
	var path: String = plan.player
	var found: Array = [level.get_node_or_null(path)] if path else []
	if path:
		found.append(tree.root.get_node_or_null(path))
		found.append(null if "/" in path else level.find_child(path, true, false))
	else:
		found.append(ghost.get("player") if ghost else null)
		for name: String in ["player", "Player"]:
			found += [tree.get_first_node_in_group(name), level.find_child(name, true, false)]
	for node: Variant in found:
		if is_instance_valid(node) and (node is Node2D or node is Node3D):
			return node
	return null
