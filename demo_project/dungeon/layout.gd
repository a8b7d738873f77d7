extends RefCounted
## A dungeon's plan, from a seed: nine rooms, joined as a tree, so each corridor is the only way.

const ACROSS := 3
const PLOT := 10

var rooms: Array[Rect2i] = []
## The tiles of the corridor into each room but the first.
var corridors: Dictionary[int, Array] = {}
## The rooms that lead nowhere, the farthest first. There are at least three.
var ends: Array[int] = []
var random := RandomNumberGenerator.new()


func _init(level_seed: int) -> void:
	random.seed = level_seed
	for y in ACROSS:
		for x in ACROSS:
			var size := Vector2i(random.randi_range(5, 7), random.randi_range(5, 7))
			var shift := Vector2i(random.randi_range(1, 3), random.randi_range(1, 3))
			rooms.append(Rect2i(Vector2i(x, y) * PLOT + shift, size))
	while ends.size() < 3:
		_join()


## Returns the middle of the corridor into [param room].
func doorway(room: int) -> Vector2i:
	return corridors[room][corridors[room].size() >> 1]


func tiles_of(room: Rect2i) -> Array[Vector2i]:
	var tiles: Array[Vector2i] = []
	for y in range(room.position.y, room.end.y):
		for x in range(room.position.x, room.end.x):
			tiles.append(Vector2i(x, y))
	return tiles


func _join() -> void:
	var depths: Dictionary[int, int] = {0: 0}
	var parents: Array[int] = []
	corridors.clear()
	while depths.size() < rooms.size():
		var from: int = depths.keys()[random.randi() % depths.size()]
		var to := random.randi() % rooms.size()
		if not depths.has(to) and _plot(from).distance_squared_to(_plot(to)) == 1:
			depths[to] = depths[from] + 1
			parents.append(from)
			corridors[to] = _dig(from, to)
	ends.assign(depths.keys().filter(func(room: int) -> bool: return room not in parents))
	ends.sort_custom(func(a: int, b: int) -> bool: return [depths[a], a] > [depths[b], b])


## Every room covers the tiles three to five from its plot's corner, so the line meets both.
func _dig(from: int, to: int) -> Array[Vector2i]:
	var step := _plot(to) - _plot(from)
	var tile := _plot(from) * PLOT + Vector2i.ONE * random.randi_range(3, 5)
	var tiles: Array[Vector2i] = []
	while not rooms[to].has_point(tile):
		if not rooms[from].has_point(tile):
			tiles.append(tile)
		tile += step
	return tiles


func _plot(room: int) -> Vector2i:
	return Vector2i(room % ACROSS, floori(room / float(ACROSS)))
