class_name ForbocOwnership
extends ForbocEconomyResult
## Who owns a number of assets.

## The owner's address for each asset's, or "" where there is no such asset.
var owners: Dictionary[String, String] = {}


func _fill(fields: Variant) -> void:
	owners.assign(fields)
