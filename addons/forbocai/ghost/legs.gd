extends RefCounted
## Moves the player by its own controls: input actions, its navigation agent, or an adapter.

const Space := preload("space.gd")
const Stage := preload("stage.gd")
const USUAL_MOVES: Array[Array] = [
	["ui_left", "ui_right", "ui_up", "ui_down"],
	["move_left", "move_right", "move_up", "move_down"],
	["move_left", "move_right", "move_forward", "move_back"],
	["move_left", "move_right", "move_forward", "move_backward"],
	["left", "right", "up", "down"],
	["left", "right", "forward", "back"],
	["left", "right", "forward", "backward"],
]
const USUAL_BUTTONS: Array[String] = ["ui_accept", "interact", "use", "attack", "jump"]
## How long the player may get no nearer before it counts as blocked.
const PATIENCE := 1.0
const TAP_SECONDS := 0.2

var _stage: Stage
var _controls := ""
var _moves: Array = []
## From a direction on the ground to how much of right and of down it takes.
var _axes := Transform2D.IDENTITY
var _held: Dictionary[String, bool] = {}
var _step := 0.0
var _aim := Vector3.INF
var _agent: Node
var _taps := 0


func _init(stage: Stage) -> void:
	_stage = stage


## Finds out what moves the player. Returns the controls, or the [code]problem[/code].
func find_controls() -> Dictionary:
	var named: Array = Array(_stage.setting("move_actions", []))
	var unknown := (named + _buttons()).filter(
		func(action: String) -> bool: return not InputMap.has_action(action)
	)
	if unknown or (named and named.size() != 4):
		return {"problem": "unknown_action", "detail": ", ".join(unknown if unknown else named)}
	_controls = "adapter" if _stage.adapts("_steer") else ""
	for moves: Array in [] if _controls else [named] if named else USUAL_MOVES:
		if moves.all(InputMap.has_action) and await _responds(moves):
			if await _is_side_on():
				return {"problem": "side_on"}
			_controls = "actions"
			break
	if not _controls and not named and _navigator():
		_controls = "navigation agent"
		_stage.space.offset *= Vector3.UP
	if not _controls and _is_wedged():
		_controls = "actions"
		_moves = named if named else USUAL_MOVES[0]
	if not _controls:
		return {"problem": "no_controls"}
	return {"controls": ", ".join(_moves) if _controls == "actions" else _controls}


## Goes through [param points]. Returns how many were [code]reached[/code], why it
## [code]ended[/code], and the [code]mark[/code] and frame at which it was last getting nearer.
func walk(points: Array, tapping: bool) -> Dictionary:
	var walked := {"reached": 0, "ended": "", "mark": _stage.at, "frame": _stage.frame}
	for point: Array in points:
		walked.ended = await _approach(Space.raised(point), tapping, walked)
		if walked.ended:
			_stop()
			break
		walked.reached += 1
	walked.mark = Space.listed(walked.mark)
	return walked


## Lets time pass, until something happens or, if [param settling], the player is at rest.
## Returns the lowest that it has been.
func wait(seconds: float, tapping: bool, settling: bool) -> float:
	_stop()
	var was_here := _stage.has_player()
	var lowest := _stage.at.y
	var rested := 0
	for _frame in _stage.frames(seconds):
		var before := _stage.at
		_tap(tapping)
		await _stage.tick()
		lowest = minf(lowest, _stage.at.y)
		rested = rested + 1 if before.distance_to(_stage.at) < 0.001 else 0
		if _stage.upset or _stage.has_player() != was_here:
			break
		if settling and rested > _stage.frames(0.3):
			break
	_stop()
	return lowest


func _approach(target: Vector3, tapping: bool, walked: Dictionary) -> String:
	var size := _stage.size
	var nearest := _flat(target - _stage.at).length()
	var farthest := target.distance_to(_stage.at) + size * 2.0
	var idle := 0
	while _stage.has_player() and not _stage.upset:
		if _has_arrived(target):
			return ""
		# Some games take one step for each press.
		_steer(target, target != _aim or idle % 8 == 7)
		_tap(tapping or idle > _stage.frames(PATIENCE / 2.0))
		var before := _stage.at
		await _stage.tick()
		var step := _flat(_stage.at - before).length()
		_step = minf(step, size) if step > size * 0.001 else _step
		var left := _flat(target - _stage.at).length()
		idle += 1
		if left < nearest - size * 0.02 and not _stage.upset:
			nearest = left
			idle = 0
			if absf(target.y - _stage.at.y) < size:
				walked.merge({"mark": _stage.at, "frame": _stage.frame}, true)
		if target.distance_to(_stage.at) > farthest:
			return "astray"
		if idle > _stage.frames(PATIENCE):
			return "blocked"
	return "upset"


func _has_arrived(target: Vector3) -> bool:
	var near := maxf(_stage.size * 0.25, _step * 0.6)
	if _controls == "navigation agent" and _navigator():
		near = maxf(near, _agent.target_desired_distance * 1.1)
	var away := target - _stage.at
	return _flat(away).length() <= near and absf(away.y) < maxf(_stage.size, 1.5)


func _steer(target: Vector3, afresh: bool) -> void:
	var space := _stage.space
	if _controls == "adapter":
		_stage.ghost._steer(space.native(target - space.offset * Vector3(1.0, 0.0, 1.0)))
	elif _controls == "actions":
		var way := _axes * _flat(target - _stage.at)
		var least := maxf(_step * 0.55, _stage.size * 0.02)
		var wanted := [way.x < -least, way.x > least, way.y < -least, way.y > least]
		if not true in wanted:
			wanted[(0 if absf(way.x) > absf(way.y) else 2) + int(way.x + way.y > 0.0)] = true
		for index in 4:
			_press(_moves[index], wanted[index] and not afresh)
		for index in 4:
			_press(_moves[index], wanted[index])
	elif target != _aim and _navigator():
		_agent.target_position = space.native(target)
	_aim = target


func _stop() -> void:
	for action: String in _held.keys():
		_press(action, false)
	if _aim != Vector3.INF and _stage.has_player():
		if _controls == "adapter":
			_stage.ghost._steer(null)
		elif _controls == "navigation agent" and _navigator():
			_agent.target_position = _stage.player.global_position
	_aim = Vector3.INF


func _tap(wanted: bool) -> void:
	var period := _stage.frames(TAP_SECONDS)
	if not (wanted or _taps % period):
		return
	_taps += 1
	if _stage.adapts("_interact"):
		if _taps % period == 1:
			_stage.ghost._interact()
	else:
		for action: String in _buttons():
			_press(action, _taps % period in [1, 2])


func _buttons() -> Array:
	return Array(_stage.setting("buttons", USUAL_BUTTONS.filter(InputMap.has_action)))


func _press(action: String, pressed: bool) -> void:
	if _held.get(action, false) != pressed:
		_held[action] = pressed
		var event := InputEventAction.new()
		event.action = action
		event.pressed = pressed
		Input.parse_input_event(event)
		Input.flush_buffered_events()


## Tries [param moves], and learns which way each takes the player, as a camera may turn them.
func _responds(moves: Array) -> bool:
	_moves = moves
	var ways: Array[Vector2] = []
	for axis: int in [0, 2]:
		var forth: Vector2 = await _try(moves[axis + 1])
		var back: Vector2 = await _try(moves[axis])
		ways.append(forth if forth.length() > back.length() else -back)
	if ways[0] == Vector2.ZERO and ways[1] == Vector2.ZERO:
		return false
	var right := (ways[0] if ways[0] else ways[1].orthogonal()).normalized()
	var down := ways[1].normalized() if absf(right.cross(ways[1].normalized())) > 0.5 else Vector2()
	# Sliding along a wall bends a step.
	var is_plain := right.x > 0.95 and (down.y > 0.95 or down == Vector2.ZERO)
	var turned := Transform2D(right, down if down else -right.orthogonal(), Vector2.ZERO)
	_axes = Transform2D.IDENTITY if is_plain else turned.affine_inverse()
	return true


func _try(action: String) -> Vector2:
	var before := _stage.at
	var enough := 3.0 if _stage.space.is_flat else 0.1
	_press(action, true)
	for _frame in _stage.frames(PATIENCE):
		await _stage.tick()
		if _flat(_stage.at - before).length() > enough or _stage.is_late():
			break
	await wait(PATIENCE, false, true)
	var moved := _flat(_stage.at - before)
	return moved if moved.length() > enough else Vector2.ZERO


func _is_side_on() -> bool:
	if not _stage.has_player() or _stage.player is not CharacterBody2D:
		return false
	var has_room := not _stage.space.against(Vector3.FORWARD * _stage.space.radius)
	return has_room and _stage.player.is_on_floor() and await _try(_moves[2]) == Vector2.ZERO


func _is_wedged() -> bool:
	var ways := [Vector3.LEFT, Vector3.RIGHT, Vector3.FORWARD, Vector3.BACK]
	var space := _stage.space
	return (
		_stage.has_player()
		and ways.all(func(way: Vector3) -> bool: return space.against(way * space.radius) != null)
	)


func _navigator() -> Node:
	if not is_instance_valid(_agent) and _stage.has_player():
		var type := "NavigationAgent2D" if _stage.space.is_flat else "NavigationAgent3D"
		_agent = _stage.player.find_children("*", type, true, false).pop_front()
	return _agent if is_instance_valid(_agent) else null


func _flat(way: Vector3) -> Vector2:
	return Vector2(way.x, way.z)
