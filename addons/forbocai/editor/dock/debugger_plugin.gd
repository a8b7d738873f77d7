@tool
extends EditorDebuggerPlugin
## Carries messages between each running instance of the game and its view in the dock.

signal game_added(game: Game)
signal game_started(game: Game)

const Channel := preload("../../debug/channel.gd")
const Game := preload("game.gd")

var _games: Dictionary[int, Game] = {}


func _setup_session(id: int) -> void:
	var session := get_session(id)
	var game := Game.new(session.send_message)
	_games[id] = game
	game.running = session.is_active()
	session.started.connect(_on_started.bind(id))
	session.stopped.connect(game.stop)
	game_added.emit(game)
	game.ask("listen", {"on": true})


## Has the games stop sending, as the editor complains of messages that nothing takes.
func hang_up() -> void:
	for game: Game in _games.values():
		game.ask("listen", {"on": false})


func _has_capture(prefix: String) -> bool:
	return prefix == Channel.PREFIX


func _capture(message: String, data: Array, id: int) -> bool:
	match message:
		Channel.NEWS:
			_games[id].take_news(data[0])
		Channel.ANSWER:
			_games[id].take_answer(data[0], data[1], data[2])
	return true


func _on_started(id: int) -> void:
	_games[id].start()
	game_started.emit(_games[id])
