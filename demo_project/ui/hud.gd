extends CanvasLayer
## The player's health, belongings and quest, short messages and the pause overlay.

const Player := preload("res://demo_project/actors/player.gd")
const ItemSlot := preload("res://demo_project/ui/item_slot.gd")
const ITEM_SLOT := preload("res://demo_project/ui/item_slot.tscn")
const TOAST_SECONDS := 3.5

var _player: Player

@onready var _health: ProgressBar = %Health
@onready var _health_text: Label = %HealthText
@onready var _gold: Label = %Gold
@onready var _items: HBoxContainer = %Items
@onready var _quest: Label = %Quest
@onready var _messages: VBoxContainer = %Messages
@onready var _status: Label = %Status
@onready var _hints: Label = $Screen/Hints
@onready var _paused: ColorRect = %Paused


func _process(_delta: float) -> void:
	_paused.visible = get_tree().paused
	_hints.visible = _player == null or _player.controls_enabled


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed(&"pause"):
		get_viewport().set_input_as_handled()
		get_tree().paused = not get_tree().paused


## Keeps the health, gold and items of [param player] on display. Call it once.
func watch(player: Player) -> void:
	_player = player
	player.hp_changed.connect(_show_health)
	player.inventory.changed.connect(_show_inventory)
	_show_health()
	_show_inventory()


## Shows [param text] in the top right corner until it is replaced. Empty text hides it.
func set_status(text: String) -> void:
	_status.text = text
	_status.visible = not text.is_empty()


## Shows [param text] under the player's belongings. Empty text hides it.
func set_quest(text: String) -> void:
	_quest.text = text
	_quest.visible = not text.is_empty()


## Shows [param text] for a few seconds.
func notify(text: String) -> void:
	var toast := Label.new()
	toast.text = text
	toast.theme_type_variation = &"Prompt"
	toast.size_flags_horizontal = Control.SIZE_SHRINK_END
	_messages.add_child(toast)
	var tween := toast.create_tween()
	tween.tween_property(toast, "modulate:a", 0.0, 0.4).set_delay(TOAST_SECONDS)
	tween.tween_callback(toast.queue_free)


func _show_health() -> void:
	_health.max_value = _player.max_hp
	_health.value = _player.hp
	_health_text.text = "%d / %d" % [_player.hp, _player.max_hp]


func _show_inventory() -> void:
	_gold.text = str(_player.inventory.gold)
	for old_slot: Control in _items.get_children():
		old_slot.hide()
		old_slot.queue_free()
	for id: String in _player.inventory.items:
		var slot: ItemSlot = ITEM_SLOT.instantiate()
		_items.add_child(slot)
		slot.show_item(id, _player.inventory.count(id))
	_items.visible = not _player.inventory.items.is_empty()
