extends RefCounted
## The demo's command line.


## The core takes its settings in the first frame, so the first scene must call this.
static func apply() -> void:
	for argument in OS.get_cmdline_user_args():
		if argument.begins_with("--model="):
			ProjectSettings.set_setting("forboc/model", argument.trim_prefix("--model="))
		elif argument.begins_with("--timeout-ms="):
			ProjectSettings.set_setting(
				"forboc/limits/timeout_ms", argument.get_slice("=", 1).to_int()
			)
