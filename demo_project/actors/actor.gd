extends CharacterBody2D
## Anyone in town: walks, strikes, takes damage and speaks in a bubble.

## Emitted after [param attacker] has dealt [param damage].
signal hurt(damage: int, attacker: Node2D)
## Emitted whenever [member hp] is set.
signal hp_changed
## Emitted when a [method walk_to] ends, at its goal or against an obstacle.
signal arrived

const Actor := preload("res://demo_project/actors/actor.gd")
const HitEffect := preload("res://demo_project/actors/hit_effect.gd")
const SpeechBubble := preload("res://demo_project/actors/speech_bubble.gd")
const HIT_EFFECT := preload("res://demo_project/actors/hit_effect.tscn")
## Seconds without progress after which a walk is given up.
const PATIENCE := 0.6

## The name on the tag.
@export var display_name: String = ""
## Hit points when unhurt.
@export var max_hp: int = 100
## Hit points that one [method strike] takes.
@export var damage: int = 8
## Walking speed.
@export_custom(PROPERTY_HINT_NONE, "suffix:px/s") var speed: float = 150.0
## Whether the actor starts out looking left.
@export var faces_left: bool = false

## Hit points left. Nobody dies in Harrowgate, so this never falls below 1.
var hp: int = 1:
	set(value):
		hp = clampi(value, 1, max_hp)
		hp_changed.emit()

var _walking := false
var _goal := Vector2.ZERO
var _blocked_for := 0.0

@onready var _figure: Node2D = $Figure
@onready var _name_tag: Label = $NameTag
@onready var _health_bar: ProgressBar = $HealthBar
@onready var _bubble: SpeechBubble = $SpeechBubble
@onready var _animation: AnimationPlayer = $AnimationPlayer


func _ready() -> void:
	_name_tag.text = display_name
	_figure.scale.x = -1.0 if faces_left else 1.0
	hp_changed.connect(_update_health_bar)
	hp = max_hp


func _physics_process(delta: float) -> void:
	if _walking:
		_step_to_goal(delta)
	else:
		_move(_steer())


## Walks in a straight line to the global [param point], then emits [signal arrived].
func walk_to(point: Vector2) -> void:
	_goal = point
	_blocked_for = 0.0
	_walking = true


## Abandons the current walk without emitting [signal arrived].
func stop() -> void:
	_walking = false
	velocity = Vector2.ZERO


## Turns towards the global [param point].
func face(point: Vector2) -> void:
	if absf(point.x - global_position.x) > 1.0:
		_figure.scale.x = signf(point.x - global_position.x)


## Lunges at [param target] and deals [member damage], however far away it is.
func strike(target: Actor) -> void:
	face(target.global_position)
	var lunge := global_position.direction_to(target.global_position) * 20.0
	var tween := create_tween()
	tween.tween_property(_figure, "position", lunge, 0.07)
	tween.tween_property(_figure, "position", Vector2.ZERO, 0.16)
	target.take_damage(damage, self)


## Loses [param amount] hit points to [param attacker], which may be null.
func take_damage(amount: int, attacker: Node2D) -> void:
	hp -= amount
	_flash(Color(1.8, 0.6, 0.5))
	var effect: HitEffect = HIT_EFFECT.instantiate()
	add_child(effect)
	effect.play(amount, attacker != null and attacker.global_position.x > global_position.x)
	hurt.emit(amount, attacker)


## Regains [param amount] hit points, up to [member max_hp].
func heal(amount: int) -> void:
	hp += amount
	_flash(Color(0.8, 1.6, 0.9))


## Replaces the text in the speech bubble. Call it again as more words arrive.
func show_words(text: String) -> void:
	_bubble.show_words(text)


## Shows animated dots until the next [method show_words].
func show_thinking() -> void:
	_bubble.show_thinking()


## Override to return the velocity wanted while no [method walk_to] is under way.
func _steer() -> Vector2:
	return Vector2.ZERO


## Override to choose the animation played while standing still.
func _resting_animation() -> StringName:
	return &"idle"


func _step_to_goal(delta: float) -> void:
	var distance := global_position.distance_to(_goal)
	_move(((_goal - global_position) / delta).limit_length(speed))
	var left := global_position.distance_to(_goal)
	_blocked_for = _blocked_for + delta if distance - left < speed * delta * 0.02 else 0.0
	if left < 1.0 or _blocked_for > PATIENCE:
		stop()
		arrived.emit()


func _move(wanted: Vector2) -> void:
	velocity = wanted
	if wanted.is_zero_approx():
		_animation.play(_resting_animation())
		return
	face(global_position + wanted)
	_animation.play(&"walk")
	move_and_slide()


func _flash(color: Color) -> void:
	create_tween().tween_property(_figure, "modulate", Color.WHITE, 0.3).from(color)


func _update_health_bar() -> void:
	_health_bar.max_value = max_hp
	_health_bar.value = hp
	_health_bar.visible = hp < max_hp
