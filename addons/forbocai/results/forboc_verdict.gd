class_name ForbocVerdict
extends RefCounted
## What the rules made of an action.

## Whether the action may be done.
var valid := false
## Why not, as a code such as "ITEM_NOT_OWNED".
var reason := ""
## The item, resource or parameter that the [member reason] is about, if there is one.
var item := ""
## More about the [member reason], for the designer.
var message := ""
## The action that was judged.
var action: ForbocAgentAction
## What to do instead of a refused action: a valid one, or "IDLE". It is null if [member valid].
var corrected_action: ForbocAgentAction


static func _from(fields: Dictionary) -> ForbocVerdict:
	var verdict := ForbocVerdict.new()
	verdict.valid = fields.valid
	for key: String in ["reason", "item", "message"]:
		if fields.get(key):
			verdict.set(key, fields[key])
	if fields.get("action"):
		verdict.action = ForbocAgentAction.from_dict(fields.action)
	if fields.get("correctedAction"):
		verdict.corrected_action = ForbocAgentAction.from_dict(fields.correctedAction)
	return verdict
