extends Node


func _steer(target):
	var player = get_parent().player
	player.wish = Vector2.ZERO if target == null else player.position.direction_to(target)


func _walkable_points():
	var level = get_parent()
	var points = []
	for y in level.rows.size():
		for x in level.rows[y].length():
			if level.rows[y][x] != "#":
				points.append(level.place(Vector2i(x, y)))
	return points
