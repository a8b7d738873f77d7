extends Node
## Four guards who answer without end and without a model, as fast as the core can.

const GUARD := preload("res://addons/forbocai/editor/presets/guard.tscn")


func _init() -> void:
	RenderingServer.render_loop_enabled = false
	Engine.max_fps = 200
	ProjectSettings.set_setting("forboc/autosave", false)
	ProjectSettings.set_setting("forboc/model", "")
	ProjectSettings.set_setting("forboc/embedding_model", "")


func _ready() -> void:
	for count in 4:
		var guard: ForbocAgent = GUARD.instantiate()
		guard.memory = ForbocMemoryConfig.new()
		guard.memory.max_memories = 20
		add_child(guard)
		_plead(guard)


func _plead(guard: ForbocAgent) -> void:
	while true:
		await guard.process("Let me through")
