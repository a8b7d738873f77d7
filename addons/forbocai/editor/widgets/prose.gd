@tool
extends RichTextLabel
## Styled text that is never read as BBCode. It is written again when the theme changes.

const Kit := preload("kit.gd")

var _writer := Callable()


func _init() -> void:
	fit_content = true
	selection_enabled = true
	context_menu_enabled = true
	auto_translate_mode = Node.AUTO_TRANSLATE_MODE_DISABLED
	size_flags_horizontal = Control.SIZE_EXPAND_FILL
	add_theme_stylebox_override("normal", StyleBoxEmpty.new())
	add_theme_stylebox_override("focus", StyleBoxEmpty.new())
	theme_changed.connect(rewrite, CONNECT_DEFERRED)


## Has [param writer] fill this, through [method put], now and whenever it has to be done again.
func write(writer: Callable) -> void:
	_writer = writer
	rewrite()


func rewrite() -> void:
	clear()
	if _writer.is_valid():
		_writer.call()


## Shows one message in the colour [param tone], or hides this if it is empty.
func say(message: String, tone := "dim") -> void:
	visible = not message.is_empty()
	write(put.bind(message, tone))


## [param font] is "", "bold" or "source".
func put(words: String, tone := "font", font := "") -> void:
	push_color(Kit.color(tone))
	if font:
		push_font(EditorInterface.get_editor_theme().get_font(font, "EditorFonts"))
	add_text(words)
	if font:
		pop()
	pop()
