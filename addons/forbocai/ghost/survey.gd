extends RefCounted
## Charts the level: where its map says the player can walk, and what physics has in the way.

const Ground := preload("ground.gd")
const MeshGround := preload("mesh_ground.gd")
const Space := preload("space.gd")
const Stage := preload("stage.gd")
const TileGround := preload("tile_ground.gd")
## A navigation map answers some frames after it changes.
const SYNC_FRAMES := 4

var _stage: Stage
var _ground: Ground
var _baked: Array[RID] = []
var _described: Dictionary[int, Dictionary] = {}
var _bounds := AABB()


func _init(stage: Stage) -> void:
	_stage = stage


## Returns the cells and links, or the [code]problem[/code]. A cell is its name, its point, what
## fills it and its marks. A link is two names and what crosses it.
func chart() -> Dictionary:
	await _synchronise()
	var problem: String = await _lay() if _stage.has_player() else "upset"
	if problem:
		return {"problem": problem}
	_stage.size = _ground.size
	_described.clear()
	var standing: Dictionary[String, Vector3] = {}
	var cells := []
	for name in _ground.points:
		var fitted: Variant = _stage.space.fit(_ground.points[name])
		var filler: Object = fitted if fitted is Object else null
		if not _is_map(filler):
			standing[name] = fitted if fitted is Vector3 else _ground.points[name]
			var marks: Array = _ground.marks.get(name, [])
			cells.append([name, Space.listed(standing[name]), _describe(filler), marks])
	var links := []
	for link in _ground.links:
		if standing.has(link[0]) and standing.has(link[1]):
			var crossing := _crossing(standing[link[0]], standing[link[1]])
			if not crossing or not (_is_map(crossing) or _goes_round(link)):
				links.append(link + [_describe(crossing)])
	return {
		"kind": _ground.kind,
		"flat": _stage.space.is_flat,
		"size": _ground.size,
		"cells": cells,
		"links": links,
		"exits": _stage.exits(),
		"bounds": [Space.listed(_bounds.position), Space.listed(_bounds.end)],
	}


## Returns the mesh's way between each pair of points. It is empty if there is none.
func paths(pairs: Array) -> Array:
	var found := []
	for pair: Array in pairs:
		var way := []
		if _ground is MeshGround:
			way = _ground.path(Space.raised(pair[0]), Space.raised(pair[1]))
		found.append(way.map(Space.listed))
	return found


## Returns what stands between each pair of points.
func look(pairs: Array) -> Array:
	var found := []
	for pair: Array in pairs:
		found.append(_describe(_crossing(Space.raised(pair[0]), Space.raised(pair[1]))))
	return found


func _synchronise() -> void:
	var regions := _stage.nodes().filter(func(node: Node) -> bool: return "is_baking" in node)
	while regions.any(func(node: Variant) -> bool: return node and node.is_baking()):
		OS.delay_msec(50)
		await _stage.tick()
	for _frame in SYNC_FRAMES:
		await _stage.tick()


func _lay() -> String:
	var space := _stage.space
	var solid := Space.boxed(MeshGround.colliders(space)[1].get_bounds())
	_bounds = solid.expand(_stage.at) if solid.has_surface() else AABB(_stage.at, Vector3.ZERO)
	if _stage.adapts("_walkable_points"):
		return _lay_points(_stage.ghost._walkable_points())
	var mesh := MeshGround.new(space, space.world().navigation_map)
	if mesh.boxes():
		return _lay_mesh(mesh)
	var layers := _stage.nodes().filter(
		func(node: Node) -> bool: return node is TileMapLayer and node.tile_set and node.enabled
	)
	var tiles := TileGround.new(space, layers) if space.is_flat and layers else null
	if tiles and tiles.count > Ground.MOST_CELLS:
		return "level_too_large"
	if tiles and tiles.count:
		tiles.lay()
		_ground = tiles
		return ""
	return await _lay_colliders() if space.is_body and solid.has_surface() else "no_map"


func _width() -> float:
	var space := _stage.space
	var suited := clampf(space.radius * 2.5, 24.0, 64.0) if space.is_flat else 1.0
	return _stage.size if _stage.size else _stage.setting("cell_size", suited)


func _lay_points(points: Array) -> String:
	if points.size() > Ground.MOST_CELLS:
		return "level_too_large"
	var ground := Ground.new()
	ground.kind = "adapter"
	ground.size = _width()
	for point: Vector3 in points.map(Space.raised):
		ground.place(Vector2i((Vector2(point.x, point.z) / ground.size).floor()), point)
	ground.link_columns(
		func(one: String, other: String) -> bool:
			return ground.points[one].distance_to(ground.points[other]) <= ground.size * 1.5
	)
	_ground = ground
	return "" if points else "no_map"


func _lay_mesh(mesh: MeshGround) -> String:
	var width := _width()
	if not (_stage.size or _stage.setting("cell_size", 0.0)):
		width *= sqrt(maxf(1.0, mesh.count(width) / Ground.USUAL_CELLS))
	if mesh.count(width) > Ground.MOST_CELLS:
		return "level_too_large"
	mesh.lay(width)
	_ground = mesh
	return "" if mesh.points else "no_map"


## What lies beyond the outer walls is marked, so that it is not taken for a sealed room.
func _lay_colliders() -> String:
	var space := _stage.space
	var server: Object = NavigationServer2D if space.is_flat else NavigationServer3D
	if _baked.is_empty():
		_baked = [server.map_create(), server.region_create()]
		server.map_set_active(_baked[0], true)
		server.region_set_map(_baked[1], _baked[0])
	var margin := space.radius * 2.0 + _width() * 2.0
	MeshGround.bake(space, _baked[1], _bounds.grow(margin))
	await _synchronise()
	if not _stage.has_player():
		return "upset"
	var mesh := MeshGround.new(_stage.space, _baked[0])
	mesh.kind = "colliders"
	var problem := _lay_mesh(mesh)
	var within := Rect2(_bounds.position.x, _bounds.position.z, _bounds.size.x, _bounds.size.z)
	within = within if space.is_flat else within.grow(-space.radius - mesh.size)
	for name in mesh.points:
		if not within.has_point(Vector2(mesh.points[name].x, mesh.points[name].z)):
			mesh.marks[name] = ["outside"]
	return problem


func _crossing(from: Vector3, to: Vector3) -> Object:
	var found := _stage.space.between(from, to)
	return found if found else _stage.space.between(to, from)


## A wall thinner than a cell may be cut out of the mesh between two samples.
func _goes_round(link: Array) -> bool:
	if _ground is not MeshGround:
		return false
	var way: Array = _ground.path(_ground.points[link[0]], _ground.points[link[1]])
	var length := 0.0
	for index in range(1, way.size()):
		length += way[index].distance_to(way[index - 1])
	return way.is_empty() or length > way[0].distance_to(way[-1]) * 1.02


func _is_map(collider: Object) -> bool:
	return collider != null and ["TileMapLayer", "TileMap", "GridMap"].any(collider.is_class)


func _describe(collider: Object) -> Variant:
	if collider is not Node:
		return null
	var id := collider.get_instance_id()
	if not _described.has(id):
		var is_fixed := collider.get_class() in ["StaticBody2D", "StaticBody3D"]
		_described[id] = {
			"name": str(_stage.level.get_path_to(collider)),
			"invisible": is_fixed and not Space.is_drawn(collider),
		}
	return _described[id]
