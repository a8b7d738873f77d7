class_name ForbocCompletion
extends RefCounted
## What [code]Forboc.complete()[/code] returns.

## The whole reply, or "..." if it failed.
var text := "..."
## The code of what went wrong, such as "timeout". It is empty if nothing did.
var error := ""
## The cause of the [member error], and the remedy.
var error_message := ""
