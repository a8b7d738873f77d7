extends RefCounted
## The loopback line to the Python that thinks for the ghost. The game stands still while it waits.

const Wire := preload("../link/wire.gd")

var _peer := StreamPeerTCP.new()
var _lifeline := StreamPeerTCP.new()
var _watch := Thread.new()


func _init() -> void:
	var address := OS.get_environment("FORBOCAI_GHOST").split(" ")
	for peer: StreamPeerTCP in [_peer, _lifeline]:
		peer.connect_to_host("127.0.0.1", address[0].to_int())
		while peer.poll() == OK and peer.get_status() == StreamPeerTCP.STATUS_CONNECTING:
			OS.delay_msec(1)
		peer.set_no_delay(true)
		peer.put_data(("%s %d" % [address[1], Wire.PROTOCOL]).to_utf8_buffer())
	_watch.start(_end_with_python)


func send(message: Dictionary) -> void:
	_peer.put_data(Wire.encode(message))


func receive() -> Dictionary:
	return Wire.decode(_peer.get_utf8_string())


## This works even while the game is in an endless loop.
func _end_with_python() -> void:
	_lifeline.get_data(1)
	OS.kill(OS.get_process_id())
