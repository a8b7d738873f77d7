class_name ForbocResponse
extends RefCounted
## The outcome of a [ForbocAgent]'s turn.

## The whole line. If speech failed, it is one of [member ForbocPersona.fallback_lines].
var dialogue := ""
## What the agent did. It is never null, and it stands even if there is an [member error].
var action := ForbocAgentAction.new()
## Every action of the turn, in order, as [signal ForbocAgent.action_decided] gave them. A line
## may ask for several, and [member action] is the first.
var actions: Array[ForbocAgentAction] = []
## The last refusal, if the agent was asked for something that the rules forbid, or asked a
## question before acting. Otherwise null.
var rejection: ForbocVerdict
## The trace of the turn. [code]thought.steps[/code] tells it in words. It is empty if the turn
## ended before the core could finish it.
var thought := {}
## The code of what went wrong or ended the turn early, such as "timeout". Otherwise empty.
var error := ""
## The cause of the [member error], and the remedy.
var error_message := ""
