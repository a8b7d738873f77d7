extends Node
## Moves in one of the ways that games do. It raises an error if anything else has moved it.

var level
var wish = Vector2.ZERO
var _body = self
var _agent
var _last


func _ready():
	if level.controls == "agent":
		_agent = (NavigationAgent3D if level.solid else NavigationAgent2D).new()
		add_child(_agent)
	if not level.solid:
		_body.motion_mode = int(level.controls != "side")
		_body.wall_min_slide_angle = 0.0


func _physics_process(delta):
	var portal = level.find("U")
	assert(_last in [null, _body.position] or portal, "The player was teleported.")
	var way = Input.get_vector("ui_left", "ui_right", "ui_up", "ui_down")
	match level.controls:
		"turned":
			way = way.rotated(2.2)
		"own":
			way = wish
		"steps":
			way = Vector2.ZERO
		"side":
			way.y = 1.0
		"agent":
			var to = _agent.get_next_path_position() - _body.position
			way = (Vector2(to.x, to.z) if level.solid else to).normalized()
			way *= int(not _agent.is_navigation_finished())
	way *= level.tile * 4.0
	var fall = _body.velocity.y - 20.0 * delta
	_body.velocity = Vector3(way.x, fall, way.y) if level.solid else way
	_body.move_and_slide()
	_last = _body.position
	if level.trouble == "dawdles":
		OS.delay_msec(5)
	if Engine.get_physics_frames() == 200:
		_make_trouble()


func _unhandled_input(event):
	var cell = Vector2i(_body.position / level.tile) if not level.solid else Vector2i.ZERO
	var steps = {
		ui_left = Vector2i.LEFT,
		ui_right = Vector2i.RIGHT,
		ui_up = Vector2i.UP,
		ui_down = Vector2i.DOWN
	}
	for action in steps if level.controls == "steps" else {}:
		if event.is_action_pressed(action) and level.sign_at(cell + steps[action]) != "#":
			_last = level.place(cell + steps[action])
			_body.position = _last
	if event.is_action_pressed("ui_accept") and level.sign_at(cell) == "V":
		if level.has_node("Door"):
			level.get_node("Door").queue_free()


func _make_trouble():
	if level.trouble:
		print("Trouble ahead")
	match level.trouble:
		"throws":
			_agent.missing()
		"hangs":
			while true:
				OS.delay_msec(50)
		"crashes":
			print("Child ", OS.create_process("sleep", ["600"]))
			OS.kill(OS.get_process_id())
		"quits":
			get_tree().quit()
		"saves":
			FileAccess.open("user://slot.save", FileAccess.WRITE).store_string("overwritten")
			print("Saved")
