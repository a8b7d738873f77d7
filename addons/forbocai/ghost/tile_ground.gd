extends "ground.gd"
## The cells of a tile grid, with square, isometric or hexagonal tiles.

const Space := preload("space.gd")

## How many tiles the floor has.
var count := 0
var _layers: Array[Node]
var _floor: TileMapLayer
var _cells: Dictionary[Vector2i, bool] = {}


## The floor is the layer with the most tiles under and around the player. Without one, a player
## that has no body walks among the first layer's tiles.
func _init(space: Space, layers: Array[Node]) -> void:
	kind = "tile grid"
	_layers = layers
	var most := 0
	for layer: TileMapLayer in layers:
		var under := _cell(layer, space.position())
		var around := layer.get_surrounding_cells(under).filter(_has.bind(layer)).size()
		if _has(under, layer) and around > most:
			most = around
			_floor = layer
	if _floor:
		_gather_floors()
	elif layers and not space.is_body:
		_floor = layers[0]
		var area := _floor.get_used_rect()
		for index in mini(area.get_area(), MOST_CELLS + 1):
			@warning_ignore("integer_division")
			_cells[area.position + Vector2i(index % area.size.x, index / area.size.x)] = true
	count = _cells.size()


func lay() -> void:
	size = INF
	for beside in _floor.get_surrounding_cells(Vector2i.ZERO):
		size = minf(size, _middle(beside).distance_to(_middle(Vector2i.ZERO)))
	for cell in _cells:
		var name := str(cell)
		points[name] = _middle(cell)
		marks[name] = _marks_at(points[name])
		for beside in _floor.get_surrounding_cells(cell):
			if beside > cell and _cells.has(beside):
				links.append([name, str(beside)])


## A bridge or a road may be on a layer of its own.
func _gather_floors() -> void:
	for layer: TileMapLayer in _layers:
		if layer.tile_set.tile_size == _floor.tile_set.tile_size:
			for cell in layer.get_used_cells():
				var middle := Space.raised(layer.to_global(layer.map_to_local(cell)))
				_cells[_cell(_floor, middle)] = true


func _marks_at(point: Vector3) -> Array:
	var found := []
	for index in _layers.size():
		var layer: TileMapLayer = _layers[index]
		var cell := _cell(layer, point)
		if _has(cell, layer):
			var tile := [index, layer.get_cell_source_id(cell), layer.get_cell_atlas_coords(cell)]
			found += [str(index), str(tile)]
	return found


func _has(cell: Vector2i, layer: TileMapLayer) -> bool:
	return layer.get_cell_source_id(cell) >= 0


func _cell(layer: TileMapLayer, point: Vector3) -> Vector2i:
	return layer.local_to_map(layer.to_local(Vector2(point.x, point.z)))


func _middle(cell: Vector2i) -> Vector3:
	return Space.raised(_floor.to_global(_floor.map_to_local(cell)))
