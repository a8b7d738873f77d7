class_name ForbocListings
extends ForbocEconomyResult
## One page of the market.

## What is for sale, newest first.
var assets: Array[ForbocSoulAsset] = []
## Pass it to [method ForbocEconomy.browse] for the next page. It is empty on the last.
var next := ""


func _fill(fields: Variant) -> void:
	next = fields.next
	for each: Dictionary in fields.assets:
		assets.append(ForbocSoulAsset.new())
		assets[-1]._fill(each)
