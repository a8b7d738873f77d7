extends RefCounted
## The project settings under [code]forboc/[/code]. docs/settings.md describes each.

const PREFIX := "forboc/"
## Each setting's default, then its hint and hint string if it has them.
const TABLE: Dictionary[String, Array] = {
	"model":
	["smollm2-360m", PROPERTY_HINT_ENUM_SUGGESTION, "smollm2-135m,smollm2-360m,smollm2-1.7b"],
	"larger_model": ["", PROPERTY_HINT_ENUM_SUGGESTION, "smollm2-360m,smollm2-1.7b"],
	"embedding_model":
	[
		"all-minilm-l6-v2",
		PROPERTY_HINT_ENUM_SUGGESTION,
		"all-minilm-l6-v2,multilingual-minilm-l12-v2"
	],
	"languages/authored": ["en", PROPERTY_HINT_LOCALE_ID, ""],
	"languages/model": ["en"],
	"autosave": [false],
	"day_length": [1200.0, PROPERTY_HINT_RANGE, "1,86400,1,or_greater,suffix:s"],
	"limits/timeout_ms": [2000, PROPERTY_HINT_RANGE, "1,60000,1,or_greater,suffix:ms"],
	"limits/deadline_ms": [0, PROPERTY_HINT_RANGE, "0,60000,1,or_greater,suffix:ms"],
	"limits/session_tokens": [0, PROPERTY_HINT_RANGE, "0,1000000,1,or_greater"],
	"limits/session_credits": [0, PROPERTY_HINT_RANGE, "0,1000000,1,or_greater"],
	"cloud/api_url": ["", PROPERTY_HINT_PLACEHOLDER_TEXT, "http://127.0.0.1:8080"],
	"cloud/api_key": ["", PROPERTY_HINT_PLACEHOLDER_TEXT, "fai_play_..."],
	"cloud/timeout_ms": [400, PROPERTY_HINT_RANGE, "1,5000,1,or_greater,suffix:ms"],
	"cloud/speech": ["off", PROPERTY_HINT_ENUM, "off,chosen_agents,weak_devices,all_agents"],
	"economy/rpc_url": [""],
	"economy/fai_mint": [""],
	"souls/trusted_signers": ["", PROPERTY_HINT_MULTILINE_TEXT, ""],
	"souls/ipfs_api": ["", PROPERTY_HINT_PLACEHOLDER_TEXT, "http://127.0.0.1:5001"],
	"souls/ipfs_gateway": [""],
	"souls/adapter_folder": [""],
	"runtime/threads": [0, PROPERTY_HINT_RANGE, "0,64"],
	"runtime/context_tokens": [1024, PROPERTY_HINT_RANGE, "256,8192,1,or_greater"],
	"runtime/cache_mb": [400, PROPERTY_HINT_RANGE, "1,4096,1,or_greater,suffix:MB"],
	"runtime/gpu_layers": [0, PROPERTY_HINT_RANGE, "0,999"],
	"runtime/host": ["child_process", PROPERTY_HINT_ENUM, "child_process,in_process"],
	"runtime/python": ["", PROPERTY_HINT_GLOBAL_FILE, ""],
}


static func register() -> void:
	for key: String in TABLE:
		var row: Array = TABLE[key] + [PROPERTY_HINT_NONE, ""]
		var path := PREFIX + key
		if not ProjectSettings.has_setting(path):
			ProjectSettings.set_setting(path, row[0])
		ProjectSettings.set_initial_value(path, row[0])
		ProjectSettings.add_property_info(
			{"name": path, "type": typeof(row[0]), "hint": row[1], "hint_string": row[2]}
		)
		ProjectSettings.set_as_basic(path, not key.begins_with("runtime/"))


static func value(key: String) -> Variant:
	if ProjectSettings.has_setting(PREFIX + key):
		return ProjectSettings.get_setting_with_override(PREFIX + key)
	return TABLE[key][0]


## Returns a setting that may be a path, as the core can open it.
static func path(key: String) -> String:
	return openable(str(value(key)))


static func openable(name_or_path: String) -> String:
	return ProjectSettings.globalize_path(name_or_path.strip_edges())


## Returns a limit, or null if it is 0 and so switched off.
static func limit(key: String) -> Variant:
	return value(key) if value(key) else null


## Returns how the models are to run, as the core takes it.
static func runtime() -> Dictionary:
	return {
		"timeoutMs": value("limits/timeout_ms"),
		"deadlineMs": limit("limits/deadline_ms"),
		"languages": str(value("languages/model")).split(",", false),
		"threads": value("runtime/threads"),
		"contextTokens": value("runtime/context_tokens"),
		"cacheMb": value("runtime/cache_mb"),
		"adapterFolder": path("souls/adapter_folder"),
		"gpuLayers": value("runtime/gpu_layers"),
	}


## Returns how to reach the Cloud Brain, as the core takes it, or nothing if there is none.
static func cloud() -> Dictionary:
	if str(value("cloud/api_url")).strip_edges().is_empty():
		return {}
	return {
		"apiUrl": value("cloud/api_url"),
		"apiKey": value("cloud/api_key"),
		"timeoutMs": value("cloud/timeout_ms"),
		"speech": value("cloud/speech"),
	}


## Returns where laws are published, whatever the server that the editor's own runs use.
static func publishing_url() -> String:
	return str(ProjectSettings.get_setting(PREFIX + "cloud/api_url", "")).strip_edges()
