extends RefCounted
## One request to the core. It finishes exactly once.

signal finished(call: RefCounted)

var method: String
var params: Dictionary
var result: Variant
var error := ""
var error_message := ""
var done := false
## How many more times it may be sent, should the core die before answering.
var sends_left := 2
## A call that must not be sent again once this one has been answered.
var supersedes: RefCounted


func _init(called: String, given: Dictionary) -> void:
	method = called
	params = given


func succeed(value: Variant) -> void:
	if not done:
		if supersedes:
			supersedes.sends_left = 0
		result = value
		done = true
		finished.emit(self)


func fail(code: String, message: String) -> void:
	if not done:
		error = code
		error_message = message
		done = true
		finished.emit(self)


## Passes this call to [param callback] once it has finished. Use it where the waiter may be freed
## first: Godot leaks the variables of a coroutine that never resumes.
func then(callback: Callable) -> void:
	if done:
		callback.call(self)
	else:
		finished.connect(callback, CONNECT_ONE_SHOT)


func wait() -> void:
	if not done:
		await finished
