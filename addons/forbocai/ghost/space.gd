extends RefCounted
## The player's place and shape, and what physics has in its way, alike for 2D and 3D.

const DRAWN: PackedStringArray = [
	"Sprite2D",
	"AnimatedSprite2D",
	"Polygon2D",
	"Line2D",
	"MeshInstance2D",
	"Control",
	"TileMapLayer",
	"TileMap",
	"GeometryInstance3D",
	"GridMap",
]
## In 3D, rays pass this far above the floor, to clear steps.
const KNEE := 0.6
const NUDGES := 4

var player: Node
var is_flat: bool
var is_body: bool
var radius: float
var height: float
## From the player's origin to the middle of its shape, or in 3D to its feet.
var offset := Vector3.ZERO


func _init(node: Node, earlier: RefCounted) -> void:
	player = node
	is_flat = node is Node2D
	is_body = node is PhysicsBody2D or node is PhysicsBody3D
	var box := extent(node)
	radius = minf(box.size.x, box.size.z) / 2.0
	height = box.size.y
	offset = box.get_center() - Vector3(0.0, height / 2.0, 0.0) - raised(node.global_position)
	if earlier:
		offset = earlier.offset


## Returns a game's Vector2 or Vector3, or a list of three numbers, as a point.
static func raised(place: Variant) -> Vector3:
	if place is Vector2 or place is Vector2i:
		return Vector3(place.x, 0.0, place.y)
	return Vector3(place[0], place[1], place[2])


static func listed(point: Vector3) -> Array:
	return [snappedf(point.x, 0.001), snappedf(point.y, 0.001), snappedf(point.z, 0.001)]


static func boxed(area: Variant) -> AABB:
	return area if area is AABB else AABB(raised(area.position), raised(area.size))


## Returns the box around a node's collision shapes, or its position if it has none.
static func extent(node: Node) -> AABB:
	var boxes: Array[AABB] = []
	for holder: int in node.get_shape_owners() if node.has_method("get_shape_owners") else []:
		var place: Variant = node.global_transform * node.shape_owner_get_transform(holder)
		for index: int in node.shape_owner_get_shape_count(holder):
			var shape: Resource = node.shape_owner_get_shape(holder, index)
			var area: Variant = (
				shape.get_rect() if shape is Shape2D else shape.get_debug_mesh().get_aabb()
			)
			boxes.append(boxed(place * area))
	var whole := boxes[0] if boxes else AABB(raised(node.global_position), Vector3.ZERO)
	for box in boxes:
		whole = whole.merge(box)
	return whole


## Whether a player could see [param collider]. Its picture may be a child, a parent or a sibling.
static func is_drawn(collider: Node) -> bool:
	var parent := collider.get_parent()
	var bodies := 0
	for type: String in ["PhysicsBody2D", "PhysicsBody3D"]:
		bodies += parent.find_children("*", type, true, false).size()
	var is_prop := bodies == 1 and parent != collider.get_tree().current_scene
	var pictures := (parent if is_prop else collider).find_children("*", "", true, false)
	pictures.append(collider)
	if parent != collider.get_tree().current_scene and not parent.is_class("TileMapLayer"):
		pictures.append(parent)
	for node in pictures:
		var draws := node.has_method("_draw") or Array(DRAWN).any(node.is_class)
		if draws and node.has_method("is_visible_in_tree") and node.is_visible_in_tree():
			return true
	return false


## Returns a point as the game's own kind of vector.
func native(point: Vector3) -> Variant:
	if is_flat:
		return Vector2(point.x, point.z)
	return point


func holds(node: Node) -> bool:
	return node is Node2D if is_flat else node is Node3D


func position() -> Vector3:
	return raised(player.global_position) + offset


func world() -> Resource:
	return player.get_world_2d() if is_flat else player.get_world_3d()


## Returns the collider that [param point] is inside, or null.
func inside(point: Vector3) -> Object:
	if not is_body:
		return null
	var query: RefCounted = (
		PhysicsPointQueryParameters2D.new() if is_flat else PhysicsPointQueryParameters3D.new()
	)
	query.position = native(point + Vector3.UP * KNEE)
	var found: Array = world().direct_space_state.intersect_point(_aimed(query), 1)
	return found[0].collider if found else null


## Returns the first collider on the straight line, or null.
func between(from: Vector3, to: Vector3) -> Object:
	if not is_body:
		return null
	var query: RefCounted = (
		PhysicsRayQueryParameters2D.new() if is_flat else PhysicsRayQueryParameters3D.new()
	)
	query.from = native(from + Vector3.UP * KNEE)
	query.to = native(to + Vector3.UP * KNEE)
	return world().direct_space_state.intersect_ray(_aimed(query)).get("collider")


## Returns the point near [param point] where the player fits, or else the collider in the way.
## The player is not moved.
func fit(point: Vector3) -> Variant:
	var found: Object = inside(point)
	if found or not is_body:
		return found if found else point
	var contact: RefCounted = KinematicCollision2D.new() if is_flat else KinematicCollision3D.new()
	var place: Variant = player.global_transform
	for _try in NUDGES:
		place.origin = native(point - offset)
		if not player.test_move(place, native(Vector3.ZERO), contact, radius * 0.01, true):
			return point
		point += raised(contact.get_travel())
	return contact.get_collider() if contact.get_depth() > radius * 0.1 else point


## Returns the collider that stops the player within [param motion], or null.
func against(motion: Vector3) -> Object:
	var contact: RefCounted = KinematicCollision2D.new() if is_flat else KinematicCollision3D.new()
	var hit: bool = is_body and player.test_move(player.global_transform, native(motion), contact)
	return contact.get_collider() if hit else null


func _aimed(query: RefCounted) -> RefCounted:
	var own: Array[RID] = [player.get_rid()]
	query.collision_mask = player.collision_mask
	query.exclude = own
	return query
