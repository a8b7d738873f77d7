"""Each test_ function in cases/ runs in the real editor, with a real core and real models."""

import re
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from hub_server import Hub

from forbocai_py.cortex.library import cached_file

EMPTY_PROJECT = """config_version=5
[editor]
run/main_run_args="--headless"
[editor_plugins]
enabled=PackedStringArray("res://addons/cases/plugin.cfg")
[forboc]
model="smollm2-135m"
limits/timeout_ms=60000
"""
CASES = [
    (script.stem, function)
    for script in sorted((Path(__file__).parent / "cases").glob("*.gd"))
    for function in re.findall(r"^func (test_\w+)", script.read_text("utf-8"), re.MULTILINE)
]


@pytest.mark.parametrize(("script", "function"), CASES)
def test_in_the_editor(editor, script, function):
    editor.run(script, function)


def test_kept_exchanges_are_replayed_against_the_scene_as_it_is_now(editor):
    editor.run("talk", "keep_two_cases")
    command = [Path(sys.executable).with_name("forbocai"), "check", editor.project]

    def check():
        return subprocess.run(command, env=editor.environment, capture_output=True, check=False)

    assert len(list(editor.project.glob("forboc_cases/*.json"))) == 2
    assert check().returncode == 0
    scene = editor.project / "npc.tscn"
    scene.write_text(re.sub(r'(?m)^when = "(?=.*price)', 'when = "false and ', scene.read_text()))
    result = check()
    assert (result.returncode, b"CONDITION_NOT_MET" in result.stdout) == (1, True)


def test_a_model_is_downloaded_cancelled_timed_and_deleted(editor, tmp_path):
    model, hub = cached_file("smollm2-135m"), Hub()
    hub.files["model.gguf"], hub.seconds_per_mb = model.read_bytes(), 0.1
    editor.environment |= {
        "FORBOCAI_CACHE": str(tmp_path),
        "HF_ENDPOINT": hub.url,
        "HF_HUB_OFFLINE": "0",
        "HF_HUB_DISABLE_TELEMETRY": "1",
        "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1",
    }
    threading.Thread(target=hub.serve_forever).start()
    try:
        editor.run(
            "setup", "download_time_and_delete", model=str(model), cache=f"{tmp_path}/models"
        )
    finally:
        hub.stop()
    assert hub.starts[0] == 0 < hub.starts[1]
    assert [path.name for path in tmp_path.glob("models/*.gguf")] == ["acme--tiny--model.gguf"]


@pytest.mark.parametrize("debug", [True, False])
def test_exports_leave_out_the_editor_and_release_builds_the_feed(editor, tmp_path, debug):
    packed = editor.export(tmp_path / "game.pck", debug=debug)
    assert "addons/forbocai/link/hub.gdc" in packed
    assert "addons/forbocai/editor/core.gdc" not in packed
    assert ("addons/forbocai/debug/feed.gdc" in packed) == debug


def test_the_tutorial_works_in_an_empty_project(editor):
    shutil.rmtree(editor.project / "demo_project")
    shutil.rmtree(editor.project / ".godot")
    (editor.project / "project.godot").write_text(EMPTY_PROJECT, encoding="utf-8")
    editor.run("tutorial", "follow", python=editor.environment.pop("FORBOCAI_PYTHON"))
