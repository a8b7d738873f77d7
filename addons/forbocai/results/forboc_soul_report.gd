class_name ForbocSoulReport
extends RefCounted
## What a Soul holds, and what came of exporting, importing or merging it.

## The code of what went wrong, such as "tampered_soul". It is empty if nothing did.
var error := ""
## The cause of the [member error], and the remedy.
var error_message := ""
## The Soul's id.
var id := ""
## The character's name.
var display_name := ""
## The character's description.
var persona := ""
## The state in the Soul.
var state := {}
## How many memories the Soul has.
var memories := 0
## How many of those are exchanges of talk, which hold what a player typed.
var conversations := 0
## "valid", "unsigned" or "tampered".
var signature := ""
## The Solana address that the Soul names as its signer. Only a valid signature proves it.
var signer := ""
## After an export, the Soul's address on IPFS.
var cid := ""
## How many memories the agent gained.
var added := 0
## How many of those had to be embedded again.
var embedded := 0
## The agent's state keys that changed, with their new values.
var changes := {}
## The Soul's state keys that were not accepted.
var refused_keys := PackedStringArray()
## The Soul's items that were not accepted.
var refused_items := PackedStringArray()
## What else the designer should know, such as why an adapter was not applied.
var notes := PackedStringArray()


static func _from(fields: Variant, code: String, message: String) -> ForbocSoulReport:
	var report := ForbocSoulReport.new()
	report.error = code
	report.error_message = message
	if code == "tampered_soul":
		report.signature = "tampered"
	for key: String in {} if code else fields:
		report.set(key.to_snake_case(), fields[key])
	return report
