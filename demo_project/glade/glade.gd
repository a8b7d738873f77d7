extends Node3D
## A camp in the forest. Its agent has no persona and no memories until it takes Wren's Soul.

## Emitted once the Soul has been taken, or refused.
signal met(report: ForbocSoulReport)

const Journey := preload("res://demo_project/journey.gd")
const PINE := preload("res://demo_project/glade/pine.tscn")
const HINTS := "Esc: stop talking    WASD: walk    E: talk    T: back to town"
const FEELINGS := ["relationships", "mood", "fear", "confidence"]
const SPEED := 3.0
const RADIUS := 4.0
const FOLLOW_DISTANCE := 1.6

var following := false
var _may_leave := false

@onready var agent: ForbocAgent = $Stranger/Agent
@onready var dialogue: ForbocDialogueBox = $Overlay/DialogueBox
@onready var _player: Sprite3D = $Player
@onready var _wren: Sprite3D = $Stranger
@onready var _news: Label = $Overlay/News


func _ready() -> void:
	_plant_forest()
	agent.action_decided.connect(_act)
	var report := await agent.import_soul(Journey.OUTWARD, {"accept_state": FEELINGS})
	var arrived := "%s's Soul has arrived. Memories: %d" % [report.display_name, report.added]
	_news.text = "%s\n%s" % [report.error_message if report.error else arrived, HINTS]
	_may_leave = true
	if not report.error:
		dialogue.open(agent)
	met.emit(report)


func _process(delta: float) -> void:
	if dialogue.agent == null:
		var input := Input.get_vector(&"move_left", &"move_right", &"move_up", &"move_down")
		_walk(_player, Vector3(input.x, 0.0, input.y) * SPEED * delta)
	var apart := _player.position - _wren.position
	if following and apart.length() > FOLLOW_DISTANCE:
		_walk(_wren, apart.normalized() * SPEED * delta)


func _unhandled_input(event: InputEvent) -> void:
	if dialogue.agent or not _may_leave:
		return
	if event.is_action_pressed(&"talk"):
		get_viewport().set_input_as_handled()
		dialogue.open(agent)
	elif event.is_action_pressed(&"travel"):
		go_home()


## Sends Wren's Soul ahead, and returns to the town.
func go_home() -> void:
	_may_leave = false
	if agent.persona:
		await agent.export_soul(Journey.HOMEWARD, Journey.PACKING)
	get_tree().change_scene_to_file(Journey.TOWN)


func _act(action: ForbocAgentAction) -> void:
	if action.type in ["FOLLOW", "STAY"]:
		following = action.type == "FOLLOW"


func _walk(figure: Sprite3D, step: Vector3) -> void:
	figure.position = (figure.position + step).limit_length(RADIUS)
	if step.x:
		figure.flip_h = step.x < 0.0


func _plant_forest() -> void:
	var random := RandomNumberGenerator.new()
	random.seed = 3
	for number in 90:
		var pine: Node3D = PINE.instantiate()
		var away := Vector3.FORWARD.rotated(Vector3.UP, random.randf_range(-1.7, 1.7))
		pine.position = away * random.randf_range(7.5, 20.0)
		pine.scale *= random.randf_range(0.9, 1.6)
		add_child(pine)
