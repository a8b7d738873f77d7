extends Node
## Builds a level, as a game without the addon might, from a plan drawn in characters.
##
## "#" is a wall, "@" the start, "I" a wall with no picture, "C" a crate, "O" a hole, "P" a pit,
## "X" an exit that changes the scene, "L" lava, "T" a portal to "U", "D" a door and "V" its lever.

const Player := preload("player.gd")

@export var rows: PackedStringArray
## "mesh", "colliders", "tiles" or "none".
@export var map := "mesh"
@export var solid := false
## "keys", "turned", "steps", "agent", "own" or "side".
@export var controls := "keys"
@export var trouble := ""

var tile := 48.0
var player


func _ready():
	tile = 2.0 if solid else 48.0
	player = (CharacterBody3D if solid else CharacterBody2D).new()
	player.set_script(Player)
	player.name = "Hero"
	player.level = self
	player.position = place(find("@"), 0.9)
	var shape = _shape(player, Vector3(0.4, 0.9, 0.4) * tile)
	shape.disabled = controls == "steps"
	add_child(player)
	if solid:
		add_child(DirectionalLight3D.new())
		get_child(1).rotation = Vector3(-1.0, 0.5, 0.0)
	for y in rows.size():
		for x in rows[y].length():
			_build(Vector2i(x, y))
	if map == "mesh":
		_lay_mesh()
	elif map == "tiles":
		_lay_tiles()


func find(sign):
	for y in rows.size():
		if sign in rows[y]:
			return Vector2i(rows[y].find(sign), y)


func sign_at(cell):
	return rows[cell.y][cell.x]


func place(cell, height = 0.0):
	var flat = (Vector2(cell) + Vector2.ONE * 0.5) * tile
	return Vector3(flat.x, height, flat.y) if solid else flat


func _build(cell):
	var sign = sign_at(cell)
	if solid and sign not in "O ":
		_block(cell, -3.0 if sign == "P" else -1.0, true)
	if sign in "#ICD" and controls != "steps":
		_block(cell, 1.0, sign != "I").name = {"I": "Ghostly", "D": "Door"}.get(sign, "Wall")
	if sign in "XLT":
		var area = (Area3D if solid else Area2D).new()
		area.position = place(cell, 1.0)
		_shape(area, Vector3.ONE * tile * 0.4)
		area.body_entered.connect(_touched.bind(sign), CONNECT_DEFERRED)
		add_child(area)


func _touched(body, sign):
	if body == player and sign == "X":
		get_tree().change_scene_to_file("res://next.tscn")
	elif body == player and sign == "L":
		get_tree().reload_current_scene()
	elif body == player:
		player.position = place(find("U"), 0.9)


func _block(cell, height, drawn):
	var body = (StaticBody3D if solid else StaticBody2D).new()
	body.position = place(cell, height)
	_shape(body, Vector3.ONE * tile)
	if drawn and solid:
		body.add_child(MeshInstance3D.new())
		body.get_child(1).mesh = BoxMesh.new()
		body.get_child(1).mesh.size = Vector3.ONE * tile
	elif drawn:
		body.add_child(ColorRect.new())
		body.get_child(1).position = Vector2.ONE * -tile / 2
		body.get_child(1).size = Vector2.ONE * tile
	add_child(body, true)
	return body


func _shape(body, size):
	var shape = (CollisionShape3D if solid else CollisionShape2D).new()
	shape.shape = (BoxShape3D if solid else RectangleShape2D).new()
	if solid and body == player:
		shape.shape = CapsuleShape3D.new()
		shape.shape.height = size.y
	elif solid:
		shape.shape.size = size
	else:
		shape.shape.size = Vector2(size.x, size.z)
	body.add_child(shape)
	return shape


func _lay_mesh():
	var mesh = (NavigationMesh if solid else NavigationPolygon).new()
	var corners = []
	for y in rows.size():
		for x in rows[y].length():
			if rows[y][x] not in "# ":
				mesh.add_polygon(range(corners.size(), corners.size() + 4))
				for corner in [Vector2(-1, -1), Vector2(1, -1), Vector2(1, 1), Vector2(-1, 1)]:
					corners.append(place(Vector2(x, y) + corner / 2))
	mesh.vertices = corners
	var region = (NavigationRegion3D if solid else NavigationRegion2D).new()
	region.set("navigation_mesh" if solid else "navigation_polygon", mesh)
	add_child(region)


func _lay_tiles():
	var layer = TileMapLayer.new()
	var source = TileSetAtlasSource.new()
	source.texture = ImageTexture.create_from_image(Image.create(32, 16, false, Image.FORMAT_L8))
	source.create_tile(Vector2i.ZERO)
	source.create_tile(Vector2i.RIGHT)
	layer.tile_set = TileSet.new()
	layer.tile_set.tile_size = Vector2i.ONE * int(tile)
	layer.tile_set.add_source(source)
	for y in rows.size():
		for x in rows[y].length():
			if rows[y][x] != " ":
				layer.set_cell(Vector2i(x, y), 0, Vector2i(int(rows[y][x] == "#"), 0))
	add_child(layer)
