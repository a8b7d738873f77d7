extends RefCounted
## One agent tells another its news. It is static, so that it ends even if either is freed.

const AgentLink := preload("agent_link.gd")
const NEWS_SECONDS := 3.0


static func pass_on(teller: ForbocAgent, listener: ForbocAgent, aloud: bool) -> bool:
	if not is_instance_valid(listener) or listener._link.sync():
		var problem := "There is nobody to tell. Give an agent that is in the tree."
		teller._link.report("invalid_input", problem)
		return false
	var rumour: Dictionary = await teller._link.ask("rumour", {"listener": listener._link.id}, {})
	if rumour.is_empty() or not _is_here(teller):
		return false
	if aloud:
		if (await teller.say(rumour.telling)).error in AgentLink.STOPS or not _is_here(listener):
			return false
		# The player reads the news, and meanwhile the model reads the listener's persona.
		listener.anticipate()
		await listener.get_tree().create_timer(NEWS_SECONDS, false).timeout
	if not _is_here(listener):
		return false
	var heard := await listener.observe(rumour.event, rumour.importance)
	if aloud and not heard.error and heard.dialogue.is_empty() and _is_here(listener):
		if listener._player.is_idle():
			await listener.say(rumour.reacting)
	return heard.error not in AgentLink.STOPS


static func _is_here(agent: Variant) -> bool:
	return is_instance_valid(agent) and agent.is_inside_tree()
