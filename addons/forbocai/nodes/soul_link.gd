extends RefCounted
## Carries out one ForbocAgent's exports, imports and merges.

const AgentLink := preload("agent_link.gd")
const Call := preload("../link/call.gd")
const Hub := preload("../link/hub.gd")
const Settings := preload("../link/settings.gd")
const SoulFiles := preload("../link/soul_files.gd")

var _agent: Node
var _link: AgentLink


func _init(agent: Node, link: AgentLink) -> void:
	_agent = agent
	_link = link


## A [param path] of null publishes the Soul.
func send_off(path: Variant, options: Dictionary) -> ForbocSoulReport:
	var given := SoulFiles.with_ipfs(options)
	if given.get("sign") is String:
		given.sign = Settings.openable(given.sign)
	var params := {"path": null if path == null else Settings.openable(path), "options": given}
	var call := await _link.finish(_link.request("export_soul", params))
	return ForbocSoulReport._from(call.result, call.error, call.error_message)


func adopt(source: String, options: Dictionary, merging: bool) -> ForbocSoulReport:
	var policy := SoulFiles.policy(options)
	policy.erase("dry_run")
	var params := {
		"source": SoulFiles.source(source),
		"policy": policy,
		"merging": merging,
		"dryRun": options.get("dry_run", false),
		"soul": Hub.current.new_key() if Hub.current else "",
	}
	var call := await _read(params)
	if call.error or params.dryRun:
		return ForbocSoulReport._from(call.result, call.error, call.error_message)
	if not merging:
		_agent.cancel()
	call = _link.request("take_soul", params.duplicate())
	_link.mirror(call)
	await _link.finish(call)
	var fields: Variant = null if call.error else call.result.report
	return ForbocSoulReport._from(fields, call.error, call.error_message)


func _read(params: Dictionary) -> Call:
	var call := _link.request("read_soul", params.duplicate())
	if not call.done:
		var listeners: Dictionary = Hub.current.listeners
		listeners[params.soul] = _on_progress
		call.then(func(_call: Call) -> void: listeners.erase(params.soul))
	return await _link.finish(call)


func _on_progress(_method: String, step: Dictionary) -> void:
	if is_instance_valid(_agent):
		_agent.soul_progress.emit(step.done, step.total)
