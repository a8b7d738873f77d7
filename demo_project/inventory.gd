extends Resource
## Someone's gold and belongings. Emits [signal Resource.changed] when either changes.

## Coins in the purse.
@export var gold: int = 0:
	set(value):
		gold = value
		emit_changed()
## How many of each item, by its id in items.gd. Change it with [method add] and [method remove].
@export var items: Dictionary[String, int] = {}:
	set(value):
		items = value.duplicate()
		emit_changed()


## Returns how many of the item [param id] there are.
func count(id: String) -> int:
	return items.get(id, 0)


## Adds [param amount] of the item [param id]. An amount below 1 adds nothing.
func add(id: String, amount: int = 1) -> void:
	if amount > 0:
		items[id] = count(id) + amount
		emit_changed()


## Removes [param amount] of the item [param id]. Returns false, changing nothing, if it cannot.
func remove(id: String, amount: int = 1) -> bool:
	if amount < 1 or amount > count(id):
		return false
	items[id] -= amount
	if items[id] == 0:
		items.erase(id)
	emit_changed()
	return true


## Returns the contents in a form that can be saved as JSON.
func to_dict() -> Dictionary:
	return {"gold": gold, "items": items.duplicate()}


## Replaces the contents with [param data] from [method to_dict].
func load_dict(data: Dictionary) -> void:
	var saved: Dictionary = data.get("items", {})
	var loaded: Dictionary[String, int] = {}
	for id: String in saved:
		# Parsing JSON turns every number into a float.
		loaded[id] = int(saved[id])
	items = loaded
	gold = int(data.get("gold", 0))
