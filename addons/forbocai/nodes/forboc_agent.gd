@tool
@icon("../icons/agent.svg")
class_name ForbocAgent
extends Node
## A character that talks, remembers and acts.
##
## Add it under any 2D or 3D node, and fill in [member persona] and [member actions]. The agent
## decides first and speaks afterwards, so the game gets the action at once and the model never
## gets to break a rule.
## [codeblock]
## guard.action_decided.connect(func(action: ForbocAgentAction) -> void:
##     if action.type == "ALLOW_PASSAGE":
##         gate.open())
## var reply := await guard.process("Let me through", {"playerHasPass": true})
## print(reply.dialogue)
## [/codeblock]
## While the node is paused, its actions, words and timeouts wait.

## Emitted when the agent starts on a line. [signal responded] follows.
signal thinking_started
## Emitted once in each turn, with an action that has passed every rule. Act on it here.
signal action_decided(action: ForbocAgentAction)
## Emitted when [param action] was asked for and refused, just before [signal action_decided].
signal action_rejected(action: ForbocAgentAction, reason: String)
## Emitted for each piece of the line as it is spoken. It is plain text, never BBCode.
signal dialogue_chunk(text: String)
## Emitted when a line has ended, for any reason. Its dialogue replaces the pieces so far.
signal responded(response: ForbocResponse)
## Emitted when the state changes, and when it is first read from the save.
signal state_changed(state: Dictionary)
## Emitted with the trace of each finished turn. See [member ForbocResponse.thought].
signal thought_emitted(thought: Dictionary)
## Emitted when something fails. [param message] has the cause and the remedy.
signal failed(code: String, message: String)
## Emitted while a Soul's memories are embedded, which those from another embedding model need.
signal soul_progress(done: int, total: int)

const _AgentLink := preload("agent_link.gd")
const _Hub := preload("../link/hub.gd")
const _SoulFiles := preload("../link/soul_files.gd")
const _SoulLink := preload("soul_link.gd")
const _Telling := preload("telling.gd")
const _Translator := preload("translator.gd")
const _TurnPlayer := preload("turn_player.gd")
const _Warnings := preload("warnings.gd")
const _THOUGHTS_KEPT := 100

## The name that the agent is saved under. If it is empty, one is made from the scene and the
## node's path. Set it for a character who appears in several scenes, whose node may be renamed,
## or who is spawned by a script and must outlive the node.
@export var agent_id := "":
	set(value):
		agent_id = value
		update_configuration_warnings()
## Who the agent is.
@export var persona: ForbocPersona:
	set(value):
		persona = value
		update_configuration_warnings()
## The state in a new game: [code]mood[/code], [code]fear[/code], [code]confidence[/code],
## [code]inventory[/code], [code]skills[/code], [code]relationships[/code] and keys of your own.
@export var initial_state := {}
## What the agent can be asked to do.
@export var actions: Array[ForbocAction] = []:
	set(value):
		actions = value
		update_configuration_warnings()
## What the agent must do whatever it is asked. [method ForbocLaw.preset] has three usual ones.
@export var laws: Array[ForbocLaw] = []:
	set(value):
		laws = value
		update_configuration_warnings()
## How events and talk change its state. [method ForbocFeeling.preset] has the usual ones.
@export var feelings: Array[ForbocFeeling] = []
## What it knows besides its memories, and its secrets.
@export var lore: Array[ForbocLore] = []
## The keys of the context and state that it may tell a player of. With none, it tells of its
## surroundings and of the player's own values, such as [code]playerGold[/code].
@export var speaks_of: PackedStringArray
## Whether the model adds a sentence to its written lines, but for refusals and exact ones.
@export var adds_to_lines := false
## What it remarks on events, unasked.
@export var barks: Array[ForbocBark] = []
## Stands in for your game's context in the editor: in the tester, in Talk, and to catch misspelt
## keys. The running game does not read it.
@export var sample_context := {}
## More rules for its actions. If this is not set, a [ForbocBridge] child is used.
@export var bridge: ForbocBridge
## How its memories are kept. If this is not set, it keeps 1,000 and none fade.
@export var memory: ForbocMemoryConfig
## Changes to its guard against abusive and sexual text. The guard is on if this is not set.
@export var safety: ForbocSafety
## Whether its state and memories are saved, and outlive the node. Turn it off for passers-by.
@export var persistent := true:
	set(value):
		persistent = value
		if _link and _link.is_attached:
			_link.sync()
@export_group("Cloud Brain")
## The name that its laws are published under. If it is empty, that is [member agent_id], or else
## the persona's display name.
@export var law_set := ""
## Whether it is among the chosen agents of the project setting [code]forboc/cloud/speech[/code].
@export var cloud_speech := false

## Returns the game's facts as a dictionary, for conditions to read. It is called at the start of
## a turn and again just before the action, so keep it quick.
var context_provider := Callable()
## The traces of the last hundred turns, oldest first.
var thoughts: Array[Dictionary] = []

var _link := _AgentLink.new(self)
var _player := _TurnPlayer.new(self, _link)
var _souls := _SoulLink.new(self, _link)


func _init() -> void:
	_link.state.changed.connect(_on_state_changed)


func _notification(what: int) -> void:
	if Engine.is_editor_hint():
		return
	match what:
		NOTIFICATION_ENTER_TREE:
			_arrive()
		NOTIFICATION_EXIT_TREE:
			_depart()
		NOTIFICATION_PAUSED, NOTIFICATION_UNPAUSED when _link.is_attached:
			var held := what == NOTIFICATION_PAUSED
			_Hub.current.connection.notify("hold", {"agent": _link.id, "held": held})
			_player.resume.call_deferred()
		NOTIFICATION_PREDELETE:
			_depart()
			if _link.is_passing() and _link.id and _Hub.current:
				if not _Hub.current.holders.has(_link.id):
					_Hub.current.request("delete", {"agent": _link.id})


func _get_configuration_warnings() -> PackedStringArray:
	return _Warnings.for_agent(self)


## Hears a player's line of up to 1,000 characters, acts on it and answers. [param context] goes
## over the [member context_provider]'s. Lines that overlap are answered in order.
func process(text: String, context := {}) -> ForbocResponse:
	return await _player.play("line", {"input": text}, context)


## Returns the action that [method process] would take. Nothing is said, done, stored or emitted.
func decide(text: String, context := {}) -> ForbocResponse:
	return await _player.play("trial", {"input": text}, context)


## Says something in character, such as "warn the player about the wolves". There is no action.
func say(instruction: String, context := {}) -> ForbocResponse:
	return await _player.play("instruction", {"input": instruction}, context)


## Plays a turn in which the player picked an action instead of typing. All rules still apply.
func choose(type: String, payload := {}, context := {}) -> ForbocResponse:
	var params := {"input": type, "payload": _Hub.Wire.copy(payload)}
	return await _player.play("choice", params, context)


## Returns lines that the player could pick. Each has [code]text[/code], and the
## [code]type[/code] and [code]payload[/code] to pass to [method choose].
func suggestions(context := {}) -> Array[Dictionary]:
	var found: Array[Dictionary] = []
	found.assign(await _link.ask("suggestions", {"context": _context(context)}, []))
	return found


## Remembers [param event], which is text or an Observation dictionary, and runs the laws, feelings
## and barks. If a law reacts, the agent acts and speaks. There is no need to await it.
## [codeblock]
## agent.observe({"data": {"eventType": "PLAYER_ATTACKED_NPC", "attackerId": "player"}}, 0.9)
## [/codeblock]
func observe(event: Variant, importance := 0.5) -> ForbocResponse:
	var given: Variant = _Hub.Wire.copy(event)
	return await _player.play("event", {"input": given, "importance": importance}, {})


## Stores a memory, which is text or a dictionary, without running the laws. Returns it, or an
## empty dictionary on failure. [param importance] is from 0 to 1. One that is [param pinned] is
## never pruned.
func remember(
	text: Variant, type := "experience", importance := 0.5, pinned := false
) -> Dictionary:
	var given: Variant = _Hub.Wire.copy(text)
	var params := {"text": given, "type": type, "importance": importance, "pinned": pinned}
	return await _link.ask("remember", params, {})


## Passes on the weightiest memory that [param listener] lacks, and returns whether there was one.
## It becomes hearsay there. If [param aloud], this agent says it and the listener answers.
## [ForbocGossip] does this for you.
func tell(listener: ForbocAgent, aloud := true) -> bool:
	return await _Telling.pass_on(self, listener, aloud)


## Returns the memories that match [param query], best first. Each has [code]text[/code],
## [code]score[/code], [code]type[/code], [code]importance[/code] and [code]timestamp[/code].
## [param min_relevance] is from 0 to 1.
func recall(query: String, limit := 5, min_relevance := 0.15) -> Array[Dictionary]:
	var found: Array[Dictionary] = []
	var params := {"query": query, "limit": limit, "floor": min_relevance}
	found.assign(await _link.ask("recall", params, []))
	return found


## Waits until the saved state has been read, which needs no model. Returns whether it was.
## Await it in [method Node._ready] before you use [method get_state].
func until_ready() -> bool:
	var call := _link.request("state", {})
	_link.state.expect(call)
	return (await _link.finish(call)).error.is_empty()


## Returns a copy of the state. Before [method until_ready], that is [member initial_state].
func get_state() -> Dictionary:
	return _link.get_state()


## Sets the given entries of the state, at any depth, and leaves the others. A changed copy from
## [method get_state] sets, or removes, only what was changed in it. Numbers are then clamped to
## their ranges.
func set_state(changes: Dictionary) -> void:
	_link.set_state(changes)


## Returns the id in use: [member agent_id], or the one that was made for this node.
func get_id() -> String:
	_link.sync()
	return _link.id


## Makes the agent say [code]order.dialogue[/code], do [code]order.action[/code], or both, before
## this returns and past all rules. It remembers doing so. A line ends every pending turn, and an
## action ends those that have not acted yet.
## [codeblock]
## agent.override({"dialogue": "This way!", "action": {"type": "MOVE", "target": "door"}})
## [/codeblock]
func override(order: Dictionary) -> ForbocResponse:
	var dialogue: Variant = order.get("dialogue", "")
	var action: Variant = order.get("action")
	if action is Dictionary and action.get("type"):
		action = ForbocAgentAction.from_dict(action)
	if dialogue is String and (action is ForbocAgentAction or (dialogue and action == null)):
		return _player.override(dialogue, action)
	var response := ForbocResponse.new()
	response.error = "invalid_input"
	response.error_message = "The override is empty. Give it a dialogue, or an action with a type."
	_link.report(response.error, response.error_message)
	return response


## Ends the pending turns. An action that has been emitted stands, and only its speech stops.
func cancel() -> void:
	_player.cancel()


## Gets ready for a line that is being typed, so that the reply starts sooner. Call it as the
## player walks up, and at each key, with the [param context] that [method process] will get.
## [ForbocDialogueBox] does this for you.
func anticipate(text_so_far := "", context := {}) -> void:
	if _link.is_attached:
		var params := {"agent": _link.id, "text": text_so_far, "context": _context(context)}
		_Hub.current.connection.notify("anticipate", params)


## Writes the agent's persona, state and memories to a file. [param options] may hold
## [code]conversations[/code], true to include them, and [code]sign[/code], true for this user's
## key or else a keypair's path.
func export_soul(path: String, options := {}) -> ForbocSoulReport:
	return await _souls.send_off(path, options)


## Adds the Soul to IPFS, where it is public. The report has its [code]cid[/code]. It takes the
## [param options] of [method export_soul], and [code]ipfs_token[/code].
func publish_soul(options := {}) -> ForbocSoulReport:
	return await _souls.send_off(null, options)


## Makes the agent the character in a Soul's file or at a CID. Actions and laws stay.
## Its state is taken only as [param options] allow: [code]accept_state[/code] and
## [code]accept_items[/code] list the keys and items. They may also hold
## [code]trusted_signers[/code], [code]ipfs_token[/code] and [code]dry_run[/code].
func import_soul(source: String, options := {}) -> ForbocSoulReport:
	return await _souls.adopt(source, options, false)


## Adds a Soul's memories to the agent's, and settles the state. It takes the [param options] of
## [method import_soul], and [code]rules[/code]: keep, take, average, max or union, by state key.
func merge_soul(source: String, options := {}) -> ForbocSoulReport:
	return await _souls.adopt(source, options, true)


func _arrive() -> void:
	_link.in_tree = true
	if _Hub.current:
		_Hub.current.replacing.connect(_on_replacing)
		_Hub.current.core_lost.connect(_player.drop_proposals)
		_Hub.current.gathering.connect(_hand_in)
	# Deferred, so that a parent's _ready can still fill in the agent.
	_introduce.call_deferred()


func _introduce() -> void:
	if _link.in_tree:
		var problem := _link.sync()
		if problem:
			_link.report(problem[0], problem[1])


## Sends the state that was set before the node entered the tree, if that is still to do.
func _hand_in() -> void:
	if _link.state.early:
		_introduce()


func _depart() -> void:
	_hand_in()
	if agent_id and _link.id.is_empty():
		# It leaves in the frame that it came in, and a parent's _exit_tree may still write to it.
		_link.sync()
	if _link.in_tree and _Hub.current:
		_Hub.current.gathering.disconnect(_hand_in)
		_Hub.current.replacing.disconnect(_on_replacing)
		_Hub.current.core_lost.disconnect(_player.drop_proposals)
	_link.in_tree = false
	_leave()


func _leave() -> void:
	_player.cancel()
	_link.detach()


func _definition() -> Dictionary:
	var own := _link.authored_persona()
	var spec := {
		"persona": own._fields() if own else {},
		"initialState": _Hub.Wire.copy(initial_state),
		"actions": _fields_of(actions),
		"laws": _fields_of(laws),
		"feelings": _fields_of(feelings),
		"lore": _fields_of(lore),
		"barks": _fields_of(barks),
		"safety": safety._fields() if safety else {},
		"memory": memory._fields() if memory else {},
		"persistent": persistent,
		"lawSet": law_set,
		"cloudSpeech": cloud_speech,
		"addsToLines": adds_to_lines,
		"speaksOf": Array(speaks_of),
	}
	var rules := _bridge()
	var soul := _SoulFiles.source(own.starting_soul) if own and own.starting_soul else ""
	var definition := {"spec": spec, "bridge": rules._fields() if rules else {}, "soul": soul}
	return _Translator.localised(definition)


func _fields_of(resources: Array) -> Array[Dictionary]:
	var listed: Array[Dictionary] = []
	for resource: Resource in resources:
		if resource and resource.enabled:
			listed.append(resource._fields())
	return listed


func _bridge() -> ForbocBridge:
	if is_instance_valid(bridge):
		return bridge
	for child in get_children():
		if child is ForbocBridge:
			return child
	return null


func _context(given: Dictionary) -> Dictionary:
	var provided: Variant = context_provider.callv([]) if context_provider.is_valid() else {}
	if provided is not Dictionary:
		var remedy := "Make it return one, and see the debugger for errors in it."
		_link.report("invalid_input", "The context provider gave no dictionary. " + remedy)
		provided = {}
	var context := {}
	context.merge(provided)
	context.merge(given, true)
	return _Hub.Wire.copy(context)


func _think(thought: Dictionary) -> void:
	thoughts.append(thought)
	if thoughts.size() > _THOUGHTS_KEPT:
		thoughts.pop_front()
	thought_emitted.emit(thought)
	_link.report_faults(thought.faults)


func _on_replacing(id: String) -> void:
	if id.is_empty() or id == _link.id:
		_player.cancel()


func _on_state_changed() -> void:
	if state_changed.has_connections():
		state_changed.emit(get_state())
