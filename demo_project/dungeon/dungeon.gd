extends Node2D
## A generated dungeon: find the key, open the gate and take the stairs. Ghosts are shown on it.

## Emitted when the hero reaches the stairs.
signal finished

enum Fault { NONE, INVISIBLE_WALL, PIT, SEALED_ROOM, HOLE, LOCKED_QUEST }

const Hero := preload("hero.gd")
const Layout := preload("layout.gd")
const SLIME := preload("slime.tscn")
const GOLD := preload("res://demo_project/art/items/gold.svg")
const POTION := preload("res://demo_project/art/items/potion.svg")
const WALL := Vector2i(2, 0)
const PIT := Vector2i(3, 0)
const TILE := 32.0

## 0 takes one from the global random numbers, which a ghost's seed settles.
@export var level_seed := 0
## A mistake to plant. The ghost is not told: only the log has its place.
@export var fault := Fault.NONE

var _layout: Layout

@onready var _tiles: TileMapLayer = $Tiles
@onready var _hero: Hero = $Player


func _ready() -> void:
	_layout = Layout.new(level_seed if level_seed else randi())
	var last := _layout.ends[0]
	_lay_tiles()
	_hero.position = _middle(_layout.rooms[0].get_center())
	_hero.start = _hero.position
	$Exit.position = _middle(_layout.rooms[last].get_center())
	$Gate.position = _middle(_layout.doorway(last))
	var keep := last if fault == Fault.LOCKED_QUEST else _layout.ends[1]
	$Key.position = _middle(_layout.rooms[keep].position)
	for room in _layout.rooms.slice(1):
		_furnish(room)
	_plant()


func _process(_delta: float) -> void:
	var task := "Open the gate, and take the stairs" if _hero.has_key else "Find the key"
	$Overlay/Status.text = "%d hp    %d gold    %s" % [_hero.hp, _hero.gold, task]


func _lay_tiles() -> void:
	var floors: Array[Vector2i] = []
	for index in _layout.rooms.size():
		floors.append_array(_layout.tiles_of(_layout.rooms[index]))
		if not (fault == Fault.SEALED_ROOM and index == _layout.ends[2]):
			floors.append_array(_layout.corridors.get(index, []))
	for tile in floors:
		for around in _layout.tiles_of(Rect2i(tile - Vector2i.ONE, Vector2i(3, 3))):
			_tiles.set_cell(around, 0, WALL)
	for tile in floors:
		_tiles.set_cell(tile, 0, Vector2i(int(hash(tile) % 5 == 0), 0))


func _furnish(room: Rect2i) -> void:
	var corner := room.end - Vector2i.ONE
	var slime := SLIME.instantiate()
	slime.position = _middle(Vector2i(room.position.x + 1, corner.y))
	slime.hero = _hero
	add_child(slime, true)
	var heals := _layout.random.randf() < 0.3
	var picture := Sprite2D.new()
	picture.texture = POTION if heals else GOLD
	picture.scale = Vector2.ONE * 0.35
	var prize := _trigger(Rect2i(corner, Vector2i.ONE), _hero.gain.bind(heals))
	prize.add_child(picture)
	prize.body_entered.connect(prize.queue_free.unbind(1))


func _plant() -> void:
	var side := _layout.ends[2]
	var spot := _layout.rooms[side].get_center()
	match fault:
		Fault.NONE:
			return
		Fault.INVISIBLE_WALL:
			spot = _layout.doorway(side)
			_shape(StaticBody2D.new(), Rect2i(spot, Vector2i.ONE), 0.0).name = "Leftover"
		Fault.PIT:
			var pit := Rect2i(spot - Vector2i.ONE, Vector2i(2, 2))
			for tile in _layout.tiles_of(pit):
				_tiles.set_cell(tile, 0, PIT)
			_trigger(pit, _hero.confine.bind(Rect2(pit.position * TILE, pit.size * TILE)))
		Fault.HOLE:
			_trigger(Rect2i(spot, Vector2i.ONE), _hero.drop)
		Fault.LOCKED_QUEST:
			spot = _layout.doorway(_layout.ends[0])
	print("Planted %s at %s" % [Fault.keys()[fault], _middle(spot)])


func _trigger(tiles: Rect2i, effect: Callable) -> Area2D:
	var area: Area2D = _shape(Area2D.new(), tiles, 26.0)
	area.collision_mask = _hero.collision_layer
	area.body_entered.connect(effect.unbind(1))
	return area


func _shape(body: CollisionObject2D, tiles: Rect2i, inset: float) -> CollisionObject2D:
	var shape := CollisionShape2D.new()
	shape.shape = RectangleShape2D.new()
	shape.shape.size = tiles.size * TILE - Vector2.ONE * inset
	body.position = Rect2(tiles).get_center() * TILE
	body.add_child(shape)
	add_child(body)
	return body


func _middle(tile: Vector2i) -> Vector2:
	return (Vector2(tile) + Vector2.ONE * 0.5) * TILE


func _on_key_taken(_body: Node2D) -> void:
	_hero.has_key = true
	$Key.queue_free()


func _on_gate_touched(_body: Node2D) -> void:
	if _hero.has_key:
		$Gate.queue_free()


func _on_stairs_taken(_body: Node2D) -> void:
	finished.emit()
	if not ForbocGhost.is_playing():
		get_tree().reload_current_scene.call_deferred()
