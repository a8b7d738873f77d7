extends RefCounted
## Where a level means its player to walk, as cells and the links between them.

## Past this, the cells of a mesh are made wider, unless their size was set.
const USUAL_CELLS := 5_000
const MOST_CELLS := 100_000

var kind := ""
var size := 0.0
## Each cell's point, by a name that a later survey gives it too.
var points: Dictionary[String, Vector3] = {}
## What a cell is made of. It is how walls that have no collider are told from floors.
var marks: Dictionary[String, Array] = {}
var links: Array[Array] = []
var _columns: Dictionary[Vector2i, Array] = {}


## Adds [param point] to its column of the lattice, and returns its name. One that is already
## there at that height gives way only to a point nearer the column's middle.
func place(column: Vector2i, point: Vector3) -> String:
	var names: Array = _columns.get_or_add(column, [])
	var middle := Vector3((column.x + 0.5) * size, point.y, (column.y + 0.5) * size)
	for name: String in names:
		if absf(points[name].y - point.y) < 1.2:
			if point.distance_to(middle) >= (points[name] - middle).slide(Vector3.UP).length():
				return ""
			points[name] = point
			return name
	names.append("%d,%d,%d" % [column.x, column.y, names.size()])
	points[names[-1]] = point
	return names[-1]


## Links the cells of neighbouring columns for which [param joined] holds.
func link_columns(joined: Callable) -> void:
	for column in _columns:
		for way: Vector2i in [Vector2i(1, 0), Vector2i(0, 1), Vector2i(1, 1), Vector2i(1, -1)]:
			for one: String in _columns[column]:
				for other: String in _columns.get(column + way, []):
					if joined.call(one, other):
						links.append([one, other])
