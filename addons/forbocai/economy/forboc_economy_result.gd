class_name ForbocEconomyResult
extends RefCounted
## What each call of a [ForbocEconomy] returns. If it has an [member error], the rest is empty.

## The code of what went wrong, such as "too_little_fai". It is empty if nothing did.
var error := ""
## The cause of the [member error], and the remedy.
var error_message := ""


func _fill(fields: Variant) -> void:
	for key: String in fields:
		if fields[key] != null:
			set(key, fields[key])
