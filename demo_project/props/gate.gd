extends Node2D
## The town gate. Its origin is the spot just inside the portcullis.

## Emitted when the player walks out of town.
signal passed

## How far the portcullis rises, in texture pixels.
const LIFT := 140.0
const LIFT_SECONDS := 0.9

## Whether the way is clear. Setting it moves the portcullis.
var is_open: bool = false:
	set(value):
		is_open = value
		if is_node_ready():
			_move_portcullis()

var _tween: Tween

@onready var _portcullis: Sprite2D = $Arch/Portcullis
@onready var _bars: CollisionShape2D = $Bars/Shape
@onready var _beyond: Area2D = $Beyond
@onready var _full_region: Rect2 = _portcullis.region_rect


func _ready() -> void:
	_beyond.body_entered.connect(_on_body_entered)
	_move_portcullis()


## Raises the portcullis.
func open() -> void:
	is_open = true


## Lowers the portcullis.
func close() -> void:
	is_open = false


func _move_portcullis() -> void:
	_bars.set_deferred(&"disabled", is_open)
	if _tween != null:
		_tween.kill()
	# Cropping the top makes the bars vanish into the arch instead of rising above it.
	var region := _full_region.grow_side(SIDE_TOP, -LIFT if is_open else 0.0)
	_tween = create_tween().set_trans(Tween.TRANS_SINE)
	_tween.tween_property(_portcullis, "region_rect", region, LIFT_SECONDS)


func _on_body_entered(body: Node2D) -> void:
	if body.is_in_group(&"player"):
		passed.emit()
