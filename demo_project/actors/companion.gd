extends "res://demo_project/actors/npc.gd"
## Wren, a young ranger. The three preset laws make her fight back, and flee when badly hurt.

## What she is doing.
enum Stance { STAYING, FOLLOWING, FIGHTING, FLEEING }

const FOLLOW_DISTANCE := 70.0
const STRIKE_DISTANCE := 56.0
const STRIKE_INTERVAL := 1.0
const FIGHT_SECONDS := 6.0
const RECOVERY_SECONDS := 20.0

## Set by [method follow], [method stay], [method fight] and [method flee].
var stance: Stance = Stance.STAYING

var _target: Node2D
var _fight_left := 0.0
var _cooldown := 0.0
var _hiding_for := 0.0


func _physics_process(delta: float) -> void:
	_cooldown -= delta
	if stance in [Stance.FOLLOWING, Stance.FIGHTING] and not is_instance_valid(_target):
		stay()
	if stance == Stance.FIGHTING:
		_keep_fighting(delta)
	_hiding_for = _hiding_for + delta if stance == Stance.FLEEING else 0.0
	if _hiding_for > RECOVERY_SECONDS:
		heal(max_hp)
		stay()
	super(delta)


## Keeps close to [param target].
func follow(target: Node2D) -> void:
	_take_stance(Stance.FOLLOWING, target)


## Stands where she is.
func stay() -> void:
	_take_stance(Stance.STAYING, null)


## Closes in on [param target] and strikes, then stays after [constant FIGHT_SECONDS].
func fight(target: Actor) -> void:
	_take_stance(Stance.FIGHTING, target)
	_fight_left = FIGHT_SECONDS


## Runs to the marker in the group "hideouts" that is farthest from [param from], and cowers.
func flee(from: Node2D) -> void:
	_take_stance(Stance.FLEEING, null)
	var threat := from.global_position
	var refuge := global_position
	for hideout: Node2D in get_tree().get_nodes_in_group(&"hideouts"):
		if hideout.global_position.distance_to(threat) > refuge.distance_to(threat):
			refuge = hideout.global_position
	walk_to(refuge)


func _facts() -> Dictionary:
	return {"hp": hp}


func _act(action: ForbocAgentAction) -> void:
	match action.type:
		"FOLLOW":
			follow(player)
		"STAY":
			stay()
		"ATTACK":
			fight(player)
		"FLEE":
			flee(player)


func _take_stance(new_stance: Stance, target: Node2D) -> void:
	stop()
	stance = new_stance
	_target = target


func _keep_fighting(delta: float) -> void:
	_fight_left -= delta
	if _fight_left <= 0.0:
		stay()
	elif _cooldown <= 0.0 and _is_within(STRIKE_DISTANCE):
		_cooldown = STRIKE_INTERVAL
		strike(_target as Actor)


func _steer() -> Vector2:
	if not is_instance_valid(_target):
		return Vector2.ZERO
	if _is_within(STRIKE_DISTANCE if stance == Stance.FIGHTING else FOLLOW_DISTANCE):
		return Vector2.ZERO
	return global_position.direction_to(_target.global_position) * speed


func _resting_animation() -> StringName:
	return &"cower" if stance == Stance.FLEEING else &"idle"


func _is_within(distance: float) -> bool:
	return global_position.distance_to(_target.global_position) <= distance
