@tool
extends RefCounted
## Puts an agent's authored text through Godot's translations.

const Settings := preload("../link/settings.gd")
## The fields that hold text for players or for the model.
const FIELDS: PackedStringArray = [
	"description",
	"sampleLines",
	"startingMemories",
	"fallbackLines",
	"examples",
	"line",
	"lines",
	"refusalLine",
	"confirmLine",
	"directive",
	"text",
	"choices",
	"deflectionLines",
	"blockedExamples",
	"allowedExamples"
]
## What agents say where no line is written. refusals.py has the same list.
const PHRASES: PackedStringArray = [
	"No, I have no {item}.",
	"No, I have no {item} to spare.",
	"No, not in the middle of a fight.",
	"No, I see no such thing here.",
	"No, I cannot go there.",
	"No, there is not enough {item} for that.",
	"Which {item} do you mean?",
	"No, that {item} will not do.",
	"No, the price is {item}. Is it a deal?",
	"Make it {item}. Is it a deal?",
	"No, I will not do that.",
	"Very well.",
	"I know nothing about that.",
	"I will not talk about that.",
	"Which will it be, {item}?",
	"Shall I {item}?",
	"Do you mean '{item}'?",
	"What do you offer?",
	"I would rather not say.",
	"What is it that you are after?",
	"Would you like to {item}?",
]


## Gives [param definition] its locale. It stays in the authored language unless some of its text
## has a translation.
static func localised(definition: Dictionary) -> Dictionary:
	var spec: Dictionary = definition.spec
	var locale := TranslationServer.get_locale()
	spec.locale = Settings.value("languages/authored")
	if TranslationServer.get_loaded_locales().is_empty():
		return definition
	var translated: Dictionary = _changed(definition, _translate)
	# With no translation for the player's locale, Godot gives the fallback locale's.
	if TranslationServer.find_translations(locale, false).is_empty():
		locale = ProjectSettings.get_setting("internationalization/locale/fallback", "en")
	if translated != definition:
		translated.spec.locale = locale
	var phrases := {}
	for phrase in PHRASES:
		phrases[phrase] = _translate(phrase, "")
	if translated.spec.locale == locale:
		translated.spec.persona.phrases = phrases
	return translated


## Returns the text in the [param fields] of a resource.
static func texts(fields: Dictionary) -> PackedStringArray:
	var found := []
	var keep := func(text: String, _field: String) -> String:
		found.append(text)
		return text
	_changed(fields, keep)
	return PackedStringArray(found)


## A choice keeps its id, which is what the game gets.
static func _translate(text: String, field: String) -> Variant:
	var translated := str(TranslationServer.translate(text))
	if field == "choices" and translated != text:
		return {"id": text, "name": translated}
	return translated


static func _changed(value: Variant, change: Callable, field := "") -> Variant:
	if value is String and field in FIELDS and value.strip_edges():
		return change.call(value, field)
	if value is Dictionary and field != "initialState":
		var fields := {}
		for key: String in value:
			fields[key] = _changed(value[key], change, key)
		return fields
	if value is Array or value is PackedStringArray:
		var items := []
		for item: Variant in value:
			items.append(_changed(item, change, field))
		return value if items == Array(value) else items
	return value
