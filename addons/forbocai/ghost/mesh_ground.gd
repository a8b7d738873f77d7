extends "ground.gd"
## The cells of a 2D or 3D navigation mesh: the level's own, or one baked from its colliders.

const Space := preload("space.gd")

var map: RID
var _space: Space
var _server: Object
var _regions: Dictionary[String, RID] = {}


func _init(space: Space, navigation_map: RID) -> void:
	_space = space
	_server = NavigationServer2D if space.is_flat else NavigationServer3D
	map = navigation_map
	kind = "navigation mesh"


## Returns the static colliders that the player can meet, as Godot's baker takes them.
static func colliders(space: Space) -> Array[Resource]:
	var mesh: Resource = NavigationPolygon.new() if space.is_flat else NavigationMesh.new()
	var prefix := "" if space.is_flat else "geometry_"
	mesh.set(prefix + "parsed_geometry_type", NavigationMesh.PARSED_GEOMETRY_STATIC_COLLIDERS)
	if space.is_body:
		var key := "parsed_collision_mask" if space.is_flat else "geometry_collision_mask"
		mesh.set(key, space.player.collision_mask)
	var source: Resource = (
		NavigationMeshSourceGeometryData2D.new()
		if space.is_flat
		else NavigationMeshSourceGeometryData3D.new()
	)
	var server: Object = NavigationServer2D if space.is_flat else NavigationServer3D
	server.parse_source_geometry_data(mesh, source, space.player.get_tree().root)
	return [mesh, source]


## Bakes the colliders into [param region]. In 2D, the mesh fills [param box].
static func bake(space: Space, region: RID, box: AABB) -> void:
	var parts := colliders(space)
	var mesh := parts[0]
	if space.is_flat:
		var corners := [0, 4, 5, 1].map(
			func(corner: int) -> Vector2: return space.native(box.get_endpoint(corner))
		)
		mesh.add_outline(PackedVector2Array(corners))
		mesh.agent_radius = space.radius
		NavigationServer2D.bake_from_source_geometry_data(mesh, parts[1])
		NavigationServer2D.region_set_navigation_polygon(region, mesh)
	else:
		mesh.agent_radius = snappedf(maxf(space.radius, mesh.cell_size), mesh.cell_size)
		mesh.agent_height = snappedf(maxf(space.height, 1.0), mesh.cell_height)
		NavigationServer3D.bake_from_source_geometry_data(mesh, parts[1])
		NavigationServer3D.region_set_navigation_mesh(region, mesh)


## Returns the box of each region that has a mesh.
func boxes() -> Dictionary[RID, AABB]:
	var found: Dictionary[RID, AABB] = {}
	for region: RID in _server.map_get_regions(map):
		var box := Space.boxed(_server.region_get_bounds(region))
		if _server.region_get_enabled(region) and box.size.x > 0.0:
			found[region] = box
	return found


## Returns how many cells of [param width] the regions' boxes hold.
func count(width: float) -> float:
	var area := 0.0
	for box: AABB in boxes().values():
		area += box.size.x * box.size.z
	return area / (width * width)


func lay(width: float) -> void:
	size = width
	var regions := boxes()
	for region in regions:
		var box := regions[region]
		for x in range(floori(box.position.x / size), ceili(box.end.x / size)):
			for z in range(floori(box.position.z / size), ceili(box.end.z / size)):
				for storey in floori(box.size.y / maxf(size, 1.5)) + 1:
					_sample(region, Vector2i(x, z), box.end.y - storey * maxf(size, 1.5))
	link_columns(_are_joined)


## Returns the mesh's way between two points, or nothing.
func path(from: Vector3, to: Vector3) -> Array:
	var found: Variant = _server.map_get_path(map, _space.native(from), _space.native(to), true)
	var way := Array(found).map(Space.raised)
	return way if way and way[-1].distance_to(to) < size * 0.5 else []


func _sample(region: RID, column: Vector2i, height: float) -> void:
	var middle := Vector3((column.x + 0.5) * size, height, (column.y + 0.5) * size)
	var point := _nearest(region, middle)
	# On a slope, the nearest point is not the one straight below.
	for _try in 0 if _space.is_flat else 2:
		point = _nearest(region, Vector3(middle.x, point.y, middle.z))
	if maxf(absf(point.x - middle.x), absf(point.z - middle.z)) < size * 0.49:
		var name := place(column, point)
		if name:
			_regions[name] = region


func _are_joined(one: String, other: String) -> bool:
	if absf(points[one].y - points[other].y) > size * 1.5:
		return false
	for share: float in [0.5, 0.25, 0.75]:
		var point := points[one].lerp(points[other], share)
		if not (_is_on(_regions[one], point) or _is_on(_regions[other], point)):
			return false
	return true


func _is_on(region: RID, point: Vector3) -> bool:
	var away := _nearest(region, point) - point
	return absf(away.y) < size * 0.3 and away.slide(Vector3.UP).length() < size * 0.08


func _nearest(region: RID, point: Vector3) -> Vector3:
	return Space.raised(_server.region_get_closest_point(region, _space.native(point)))
