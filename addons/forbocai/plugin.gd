@tool
extends EditorPlugin
## Adds the Forboc autoload, the project settings, the inspector panels and the dock.

const Core := preload("editor/core.gd")
const DebuggerPlugin := preload("editor/dock/debugger_plugin.gd")
const Dock := preload("editor/dock/dock.gd")
const ExportPlugin := preload("editor/export_plugin.gd")
const InspectorPlugin := preload("editor/inspector/inspector_plugin.gd")
const Reviewer := preload("editor/inspector/reviewer.gd")
const Settings := preload("link/settings.gd")
const TranslationParser := preload("editor/translation_parser.gd")
const ValuesEditor := preload("editor/widgets/values_editor.gd")
const AUTOLOAD := "Forboc"

var _core: Core
var _reviewer: Reviewer
var _dock: Dock
var _inspector: InspectorPlugin
var _debugger: DebuggerPlugin
var _exporter: ExportPlugin
var _parser: TranslationParser


func _enter_tree() -> void:
	Settings.register()
	_core = Core.new()
	_reviewer = Reviewer.new(_core)
	add_child(_core)
	add_child(_reviewer)
	_dock = Dock.new(_core)
	add_dock(_dock)
	_inspector = InspectorPlugin.new(_reviewer)
	_inspector.talk_wanted.connect(_dock.talk_to)
	_inspector.models_wanted.connect(_dock.show_models)
	add_inspector_plugin(_inspector)
	_debugger = DebuggerPlugin.new()
	_debugger.game_added.connect(_dock.add_game)
	_debugger.game_started.connect(_dock.turn_to)
	_debugger.game_started.connect(_core.free_models.unbind(1))
	add_debugger_plugin(_debugger)
	_exporter = ExportPlugin.new(_core)
	add_export_plugin(_exporter)
	_parser = TranslationParser.new()
	add_translation_parser_plugin(_parser)
	_rebuild_inspector()


func _exit_tree() -> void:
	remove_translation_parser_plugin(_parser)
	remove_export_plugin(_exporter)
	_debugger.hang_up()
	remove_debugger_plugin(_debugger)
	remove_inspector_plugin(_inspector)
	remove_dock(_dock)
	_rebuild_inspector()
	for node: Node in [_dock, _reviewer, _core]:
		node.queue_free()
	_parser = null
	_exporter = null
	_debugger = null
	_inspector = null


func _apply_changes() -> void:
	get_tree().call_group(ValuesEditor.GROUP, "commit")


func _enable_plugin() -> void:
	var script: Script = get_script()
	add_autoload_singleton(AUTOLOAD, script.resource_path.get_base_dir() + "/link/forboc.gd")


func _disable_plugin() -> void:
	remove_autoload_singleton(AUTOLOAD)


func _rebuild_inspector() -> void:
	var inspected := EditorInterface.get_inspector().get_edited_object()
	if inspected:
		inspected.notify_property_list_changed()
