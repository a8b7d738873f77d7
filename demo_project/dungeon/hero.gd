extends CharacterBody2D
## The dungeon's player. It tells a ghost, if one is playing, of its hit points, gold and deaths.

const SPEED := 150.0
const REACH := 44.0
const MOST_HP := 100

var start := Vector2.ZERO
var has_key := false
var hp := MOST_HP:
	set(value):
		hp = clampi(value, 0, MOST_HP)
		ForbocGhost.report_resource("hp", hp)
var gold := 0:
	set(value):
		gold = value
		ForbocGhost.report_resource("gold", gold)

var _pen := Rect2()
var _falling := false


func _ready() -> void:
	hp = MOST_HP
	gold = 0


func _physics_process(delta: float) -> void:
	if _falling:
		velocity = Vector2(0.0, velocity.y + 2000.0 * delta)
		position += velocity * delta
		return
	velocity = Input.get_vector(&"move_left", &"move_right", &"move_up", &"move_down") * SPEED
	if velocity.x:
		$Sprite.flip_h = velocity.x < 0.0
	move_and_slide()
	if _pen.has_area():
		position = position.clamp(_pen.position, _pen.end)


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed(&"attack"):
		for slime: Node2D in get_tree().get_nodes_in_group(&"slimes"):
			if position.distance_to(slime.position) < REACH:
				slime.hurt(randi_range(6, 14))


func hurt(damage: int) -> void:
	hp -= damage
	if hp == 0 and not _pen.has_area():
		ForbocGhost.report_death()
		position = start
		gold = floori(gold / 2.0)
		hp = MOST_HP


func gain(heals: bool) -> void:
	if heals:
		hp += 40
	else:
		gold += 10


## Keeps the hero inside [param pit] for good.
func confine(pit: Rect2) -> void:
	_pen = pit.grow(-10.0)


## Lets the hero fall through the floor for ever.
func drop() -> void:
	_falling = true
	velocity = Vector2.ZERO
