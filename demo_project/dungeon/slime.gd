extends CharacterBody2D
## Creeps towards a hero who is near, and bites.

const SIGHT := 70.0
const SPEED := 25.0
const BITE_SECONDS := 0.8

var hero: CharacterBody2D
var _hp := 40
var _until_bite := 0.0


func _physics_process(delta: float) -> void:
	var apart := hero.position - position
	_until_bite -= delta
	if apart.length() < 28.0:
		if _until_bite <= 0.0:
			_until_bite = BITE_SECONDS
			hero.hurt(5)
	elif apart.length() < SIGHT:
		velocity = apart.normalized() * SPEED
		move_and_slide()


func hurt(damage: int) -> void:
	ForbocGhost.report_hit(self)
	_hp -= damage
	create_tween().tween_property(self, "modulate", Color.WHITE, 0.2).from(Color(2.0, 0.6, 0.6))
	if _hp <= 0:
		ForbocGhost.report_kill(self, "slime")
		hero.gold += 3
		queue_free()
