extends Node2D
## Two agents. The keeper has one mistake of each kind, and the porter has none.


func _init():
	var keeper = _agent("Keeper", {"quest": "none"})
	(
		keeper
		. actions
		. assign(
			[
				_action("ACCEPT", "I will find your ring", "quest == 'none'", "quest = 'taken'"),
				_action("DECLINE", "No, I am far too busy", "quest == 'none'", "quest = 'dropped'"),
				_action(
					"TURN_IN", "Here is the ring", "quest == 'taken' and hasRing", "quest = 'done'"
				),
				_action("REWARD", "Pay me my reward", "quest == 'finished'"),
			]
		)
	)
	keeper.laws.assign(
		[_law("Wary", "danger > 2", "Be curt."), _law("Afraid", "danger > 5", "Run.")]
	)
	var porter = _agent("Porter", {})
	porter.actions.assign([_action("OPEN", "Open the cellar door", "gold >= 10 and not night")])
	porter.action_decided.connect(func(action): print("The game heard ", action.type))


func _agent(title, state):
	var agent = ForbocAgent.new()
	agent.name = title
	agent.persona = ForbocPersona.new()
	agent.persona.description = "The %s of an inn." % title.to_lower()
	agent.persona.fallback_lines = ["Hm."]
	agent.initial_state = state
	add_child(agent)
	return agent


func _action(type, example, condition, effect = ""):
	var action = ForbocAction.new()
	action.type = type
	action.examples = [example]
	action.when = condition
	action.effects = [effect] if effect else []
	return action


func _law(title, condition, directive):
	var law = ForbocLaw.new()
	law.name = title
	law.when = condition
	law.directive = directive
	return law
