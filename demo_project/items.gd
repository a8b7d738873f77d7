extends RefCounted
## Every item in the game.

## The price of an item that nobody trades.
const NOT_FOR_SALE := 0

## Each item's name, other names, price in gold and icon, by id.
const TABLE: Dictionary[String, Dictionary] = {
	"rope":
	{
		"name": "rope",
		"aliases": ["coil of rope", "cord"],
		"price": 5,
		"icon": preload("res://demo_project/art/items/rope.svg"),
	},
	"potion":
	{
		"name": "healing potion",
		"aliases": ["potion", "health potion"],
		"price": 12,
		"icon": preload("res://demo_project/art/items/potion.svg"),
	},
	"lantern":
	{
		"name": "lantern",
		"aliases": ["lamp"],
		"price": 8,
		"icon": preload("res://demo_project/art/items/lantern.svg"),
	},
	"sword":
	{
		"name": "sword",
		"aliases": ["blade"],
		"price": 30,
		"icon": preload("res://demo_project/art/items/sword.svg"),
	},
	"pass":
	{
		"name": "gate pass",
		"aliases": ["pass", "permit"],
		"price": 20,
		"icon": preload("res://demo_project/art/items/pass.svg"),
	},
	"false_coin":
	{
		"name": "false coin",
		"aliases": ["fake coin", "counterfeit coin"],
		"price": NOT_FOR_SALE,
		"icon": preload("res://demo_project/art/items/false_coin.svg"),
	},
}
