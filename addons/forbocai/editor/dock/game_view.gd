@tool
extends VBoxContainer
## One running instance of the game: its agents, and a page for each thing to see or do.

const Game := preload("game.gd")
const GamePage := preload("game_page.gd")
const Kit := preload("../widgets/kit.gd")
const PAGES: Dictionary[String, Script] = {
	"Turns": preload("turns_page.gd"),
	"Memory": preload("memory_page.gd"),
	"State": preload("state_page.gd"),
	"Game Master": preload("master_page.gd"),
	"Usage": preload("usage_page.gd"),
}
const MODES := {
	"": "Play the game to see its agents think.",
	"loading": "Loading the model...",
	"model": "Playing",
	"legacy": "Legacy Rules: no language model",
	"unavailable": "The core cannot run",
}

var game: Game
var _agents := OptionButton.new()
var _ids: Array = []
var _chosen := ""
var _status := Kit.label()
var _pages: Array[GamePage] = []


func _init(shown: Game) -> void:
	game = shown
	_agents.fit_to_longest_item = false
	_agents.clip_text = true
	_agents.custom_minimum_size.x = Kit.scaled(130)
	_agents.tooltip_text = "Agent"
	_agents.item_selected.connect(
		func(index: int) -> void: _choose(_agents.get_item_metadata(index))
	)
	_status.text_overrun_behavior = TextServer.OVERRUN_TRIM_ELLIPSIS
	_status.horizontal_alignment = HORIZONTAL_ALIGNMENT_RIGHT
	_status.custom_minimum_size.x = Kit.scaled(50)
	var bar := Kit.flow([_agents])
	var group := ButtonGroup.new()
	add_child(bar)
	for title in PAGES:
		var page: GamePage = Kit.fill(PAGES[title].new(game))
		var tab := Kit.button(title, "", _show_page.bind(page))
		tab.theme_type_variation = &"FlatButton"
		tab.toggle_mode = true
		tab.button_group = group
		tab.button_pressed = _pages.is_empty()
		page.visible = _pages.is_empty()
		_pages.append(page)
		bar.add_child(tab)
		add_child(page)
	bar.add_child(Kit.wide(_status))
	game.agents_changed.connect(_list_agents)
	_list_agents()


func _show_page(shown: GamePage) -> void:
	# These pages are about one agent, so the one who last took a turn is a fair guess.
	if _chosen.is_empty() and shown not in [_pages[0], _pages[-1]] and game.agents:
		_choose(game.turns.values()[-1].agent if game.turns else game.agents.keys()[0])
	for page in _pages:
		page.visible = page == shown


func _choose(id: String) -> void:
	_chosen = id
	for page in _pages:
		page.agent = id
	_ids = []
	_list_agents()


func _list_agents() -> void:
	_status.text = "Stopped" if game.mode and not game.running else MODES[game.mode]
	var ids := [""] + game.agents.keys()
	var titles := ids.map(_title)
	if _ids != [ids, titles]:
		_ids = [ids, titles]
		_agents.clear()
		for index in ids.size():
			_agents.add_item(titles[index])
			_agents.set_item_metadata(index, ids[index])
			_agents.set_item_tooltip(index, ids[index])
		_agents.selected = maxi(ids.find(_chosen), 0)
	if _chosen not in ids:
		_choose("")


func _title(id: String) -> String:
	if id.is_empty():
		return "All agents"
	var copy := " #" + id.get_slice("#", 1) if "#" in id and game.name_of(id) != id else ""
	return (
		game.name_of(id)
		+ copy
		+ (" (gone)" if game.agents[id].has("gone") and game.running else "")
	)
