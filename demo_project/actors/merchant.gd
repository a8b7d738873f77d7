extends "res://demo_project/actors/npc.gd"
## Borin, who keeps the market stall. His stock and gold are the game's, lent to his mind.

const Inventory := preload("res://demo_project/inventory.gd")
const Items := preload("res://demo_project/items.gd")
const BAG_SIZE := 6
const COIN_PRICE := 10
const CHEAT_MARKUP := 1.5

## His stock and his purse.
@export var inventory: Inventory

## Returns whether there is a fight in the square. The town sets it.
var is_fighting := func() -> bool: return false

@onready var _bridge: ForbocBridge = $Agent/Bridge
@onready var _coin_timer := Timer.new()


func _ready() -> void:
	super()
	_bridge.add_rule(_fits_in_bag)
	agent.responded.connect(_after_line)
	_coin_timer.one_shot = true
	_coin_timer.timeout.connect(_notice_false_coin)
	add_child(_coin_timer)


## Returns what he asks for the item [param id]. A cheat pays more.
func price_of(id: String) -> int:
	var markup := CHEAT_MARKUP if agent.get_state().cheated else 1.0
	return ceili(Items.TABLE[id].price * markup)


func _facts() -> Dictionary:
	var wares: Array[Dictionary] = []
	var goods: Array[Dictionary] = []
	var names: Array[String] = []
	for id: String in Items.TABLE:
		var item: Dictionary = Items.TABLE[id]
		if item.price == Items.NOT_FOR_SALE:
			continue
		var choice := {"id": id, "name": item.name, "aliases": item.aliases}
		wares.append(choice.merged({"price": price_of(id), "stock": inventory.count(id)}))
		if inventory.count(id):
			names.append("a " + item.name)
		if player.inventory.count(id):
			goods.append(choice.merged({"price": _offer_for(id)}))
	var last: String = names.pop_back() if names else "nothing left"
	return {
		"wares": wares,
		"wareList": "%s and %s" % [", ".join(names), last] if names else last,
		"playerGoods": goods,
		"playerGold": player.inventory.gold,
		"merchantGold": inventory.gold,
		"playerHasFalseCoin": player.inventory.count("false_coin") > 0,
		"inCombat": is_fighting.call(),
	}


func _act(action: ForbocAgentAction) -> void:
	var id: String = action.payload.get("item", "")
	match action.type:
		"TRADE":
			var amount: int = action.payload.amount
			# The payload has a price if the player haggled.
			var gold: int = action.payload.get("price", price_of(id) * amount)
			_hand_over(inventory, player.inventory, id, amount, gold)
		"BUY_BACK":
			_hand_over(player.inventory, inventory, id, 1, _offer_for(id))
		"CHANGE_COIN":
			_hand_over(player.inventory, inventory, "false_coin", 1, COIN_PRICE)
		"REPAY":
			player.inventory.gold -= COIN_PRICE
			inventory.gold += COIN_PRICE
			agent.remember("The player paid me back for the false coin.", "experience", 0.95)


func _offer_for(id: String) -> int:
	return floori(Items.TABLE[id].price / 2.0)


func _hand_over(seller: Inventory, buyer: Inventory, id: String, amount: int, gold: int) -> void:
	seller.remove(id, amount)
	buyer.add(id, amount)
	buyer.gold -= gold
	seller.gold += gold


func _fits_in_bag(action: ForbocAgentAction, _context: Dictionary) -> Variant:
	var carried: int = action.payload.get("amount", 0)
	for count: int in player.inventory.items.values():
		carried += count
	if action.type == "TRADE" and carried > BAG_SIZE:
		return {"valid": false, "reason": "BAG_FULL", "line": "No, your bag is too full for that."}
	return true


func _after_line(response: ForbocResponse) -> void:
	for action in response.actions:
		if action.type == "CHANGE_COIN":
			_coin_timer.start(2.0)


func _notice_false_coin() -> void:
	# A save from before the deal may have been loaded since.
	if inventory.count("false_coin"):
		var text := "The player cheated me with a false coin."
		agent.observe({"eventType": "CHEATED", "description": text}, 0.95)
