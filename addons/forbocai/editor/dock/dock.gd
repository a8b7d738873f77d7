@tool
extends EditorDock
## ForbocAI's dock: Talk, a tab for each running game, Ghost, Cloud, Models and Runtimes.

const CloudPage := preload("cloud_page.gd")
const Core := preload("../core.gd")
const Game := preload("game.gd")
const GameView := preload("game_view.gd")
const GhostPage := preload("ghost_page.gd")
const Kit := preload("../widgets/kit.gd")
const ModelsPage := preload("models_page.gd")
const RuntimesPage := preload("runtimes_page.gd")
const TalkPage := preload("talk_page.gd")

var _core: Core
var _tabs := TabContainer.new()
var _talk: TalkPage
var _models: ModelsPage
var _runtimes: RuntimesPage
var _views: Dictionary[Game, GameView] = {}


func _init(core: Core) -> void:
	_core = core
	name = "ForbocAI"
	title = "ForbocAI"
	dock_icon = preload("../../icons/agent.svg")
	default_slot = EditorDock.DOCK_SLOT_BOTTOM
	available_layouts = EditorDock.DOCK_LAYOUT_ALL
	auto_translate_mode = Node.AUTO_TRANSLATE_MODE_DISABLED
	custom_minimum_size.y = Kit.scaled(300)
	_talk = TalkPage.new(core)
	_talk.name = "Talk"
	_talk.models_wanted.connect(show_models)
	_models = ModelsPage.new(core)
	_models.name = "Models"
	_models.hide()
	_runtimes = RuntimesPage.new(core)
	_runtimes.name = "Runtimes"
	_runtimes.hide()
	var ghost := GhostPage.new(core)
	ghost.name = "Ghost"
	ghost.hide()
	ghost.models_wanted.connect(show_models)
	var cloud := CloudPage.new(core)
	cloud.name = "Cloud"
	cloud.hide()
	cloud.models_wanted.connect(show_models)
	add_child(Kit.add(_tabs, [_talk, ghost, cloud, _models, _runtimes]))


func talk_to(agent: ForbocAgent) -> void:
	make_visible()
	_talk.show()
	_talk.talk_to(agent)


## The runtime comes first, as the models cannot be fetched without one.
func show_models() -> void:
	make_visible()
	(_runtimes if _core.failure else _models).show()


func add_game(game: Game) -> void:
	var view := GameView.new(game)
	view.name = "Game %d" % (_views.size() + 1) if _views else "Game"
	view.hide()
	_views[game] = view
	_tabs.add_child(view)
	_tabs.move_child(view, _views.size())


## Turns to the tab of [param game], without opening the dock.
func turn_to(game: Game) -> void:
	_views[game].show()
