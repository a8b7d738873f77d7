extends RefCounted
## In a replay with a renderer, takes screenshots, or shows the run at the game's own pace.

const Stage := preload("stage.gd")
const LEAD_SECONDS := 8.0

var _stage: Stage
var _due := 0


func _init(stage: Stage) -> void:
	_stage = stage


func on_tick() -> void:
	var plan := _stage.plan
	if plan.watch:
		_pace(plan.watch)
	elif plan.shots:
		RenderingServer.render_loop_enabled = false
		if plan.shots.has(str(_stage.frame)) and _stage.has_player():
			_shoot(plan.shots[str(_stage.frame)])


## Hurries to a few seconds before [param last], plays those, and keeps that frame on the screen.
func _pace(last: int) -> void:
	var is_near := _stage.frame >= last - _stage.frames(LEAD_SECONDS)
	RenderingServer.render_loop_enabled = is_near
	if is_near:
		_due = maxi(_due + roundi(1e6 / _stage.frames(1)), Time.get_ticks_usec())
		OS.delay_usec(maxi(0, _due - Time.get_ticks_usec()))
	if _stage.frame < last:
		return
	var window := _stage.tree.root
	var closed := []
	window.title = "The ghost's finding is here. Close the window when you have seen it."
	window.close_requested.connect(closed.append.bind(true))
	print("The replay has reached the finding.")
	while not closed:
		DisplayServer.process_events()
		RenderingServer.force_draw()
		OS.delay_msec(30)


## If the game's own view does not have the player, one that does is borrowed.
func _shoot(path: String) -> void:
	var view := _stage.player.get_viewport()
	var canvas := view.canvas_transform
	var camera: Camera3D
	if _stage.space.is_flat:
		var seen: Vector2 = canvas * _stage.space.native(_stage.at)
		if not view.get_visible_rect().has_point(seen):
			view.canvas_transform = canvas.translated(view.get_visible_rect().get_center() - seen)
	elif not (view.get_camera_3d() and view.get_camera_3d().is_position_in_frustum(_stage.at)):
		camera = Camera3D.new()
		view.add_child(camera)
		camera.look_at_from_position(_stage.at + Vector3(0.0, 9.0, 6.0), _stage.at)
		camera.make_current()
		camera.force_update_transform()
	RenderingServer.force_draw(false)
	_stage.tree.root.get_texture().get_image().save_png(path)
	view.canvas_transform = canvas
	if camera:
		camera.free()
