extends Node2D
## A bubble of plain text that fits its words, stays on screen and fades by itself.

const MAX_TEXT_WIDTH := 290.0
const SCREEN_MARGIN := 6.0
const FADE_SECONDS := 0.5
const DOTS: Array[String] = ["•", "• •", "• • •"]

## How long the shortest line stays up.
@export_custom(PROPERTY_HINT_NONE, "suffix:s") var linger: float = 3.5
## Reading time added for each character.
@export_custom(PROPERTY_HINT_NONE, "suffix:s") var linger_per_character: float = 0.03

var _thinking := false
var _age := 0.0

@onready var _words: Label = $Words
@onready var _tail: Sprite2D = $Tail


func _ready() -> void:
	hide()


func _process(delta: float) -> void:
	if not visible:
		return
	_age += delta
	if _thinking:
		_words.text = DOTS[int(_age * 3.0) % DOTS.size()]
	else:
		var time_left := linger + linger_per_character * _words.text.length() - _age
		modulate.a = clampf(time_left / FADE_SECONDS, 0.0, 1.0)
		visible = time_left > 0.0
	_keep_on_screen()


## Replaces the text, or hides the bubble if [param text] is blank.
func show_words(text: String) -> void:
	_thinking = false
	_display(text.strip_edges())


## Shows animated dots until the next [method show_words].
func show_thinking() -> void:
	_thinking = true
	_display(DOTS[-1])


func _display(text: String) -> void:
	_age = 0.0
	modulate.a = 1.0
	visible = not text.is_empty()
	var font := _words.get_theme_font(&"font")
	var font_size := _words.get_theme_font_size(&"font_size")
	var width := font.get_string_size(text, HORIZONTAL_ALIGNMENT_LEFT, -1, font_size).x
	var padding := _words.get_theme_stylebox(&"normal").get_minimum_size().x
	_words.lines_skipped = 0
	_words.text = text
	_words.size.x = clampf(width + 2.0, 20.0, MAX_TEXT_WIDTH) + padding
	# A long speech scrolls, so that the newest words are the ones in view.
	_words.lines_skipped = maxi(0, _words.get_line_count() - _words.max_lines_visible)
	_keep_on_screen()


func _keep_on_screen() -> void:
	# A control grows to fit its text but never shrinks unasked.
	_words.size.y = 0.0
	var screen := get_viewport_rect().grow(-SCREEN_MARGIN)
	var corner := global_position - _words.size * Vector2(0.5, 1.0)
	_words.global_position = corner.clamp(screen.position, screen.end - _words.size).round()
	_tail.position.y = _words.position.y + _words.size.y
