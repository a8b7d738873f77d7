extends Node2D
## A slash and a floating damage number. Frees itself when done.

@onready var _slash: Sprite2D = $Slash
@onready var _number: Label = $Number


## Shows a blow of [param damage] points, coming from the left unless [param from_right].
func play(damage: int, from_right: bool) -> void:
	var side := -1.0 if from_right else 1.0
	position = Vector2(0.0, -36.0)
	_slash.scale.x *= side
	_number.text = "-%d" % damage
	var tween := create_tween().set_parallel()
	tween.tween_property(_slash, "rotation", 0.7 * side, 0.2).from(-0.9 * side)
	tween.tween_property(_slash, "modulate:a", 0.0, 0.15).set_delay(0.12)
	tween.tween_property(_number, "position:y", -34.0, 0.9).as_relative()
	tween.tween_property(_number, "modulate:a", 0.0, 0.3).set_delay(0.6)
	tween.finished.connect(queue_free)
