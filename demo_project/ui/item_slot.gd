extends HBoxContainer
## One item's icon and count in the HUD.

const Items := preload("res://demo_project/items.gd")

@onready var _icon: TextureRect = $Icon
@onready var _count: Label = $Count


## Shows [param count] of the item [param id].
func show_item(id: String, count: int) -> void:
	var item: Dictionary = Items.TABLE.get(id, {})
	tooltip_text = item.get("name", id)
	_icon.texture = item.get("icon")
	_count.text = "×%d" % count
