"""Each test_ function in cases/ runs in the real editor, with a real core and real models."""

import hashlib
import json
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from bundling.targets import LINUX
from hub_server import serving

from forbocai_py.cortex.library import cached_file
from forbocai_py.protocol import PROTOCOL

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
    model = cached_file("smollm2-135m")
    with serving({"model.gguf": model.read_bytes()}, 0.1) as hub:
        editor.environment |= hub.environment | {"FORBOCAI_CACHE": str(tmp_path)}
        editor.run(
            "setup", "download_time_and_delete", model=str(model), cache=f"{tmp_path}/models"
        )
    assert hub.starts[0] == 0 < hub.starts[1]
    assert [path.name for path in tmp_path.glob("models/*.gguf")] == ["acme--tiny--model.gguf"]


def test_laws_are_published_from_the_dock_and_their_cost_is_shown(editor, brain):
    game = brain.add_game(credits=100)
    keys = {"url": game.url, "play": game.play, "publish": game.publish}
    editor.run("cloud", "publish_play_and_roll_back", **keys)
    assert (game.now().spent, game.now().live) == (4, 0)
    files = (file for file in editor.project.rglob("*") if file.is_file())
    assert not [file for file in files if game.publish.encode() in file.read_bytes()]


def unpack_release(editor, release):
    del editor.environment["FORBOCAI_PYTHON"]
    with zipfile.ZipFile(release(LINUX).archive) as packed:
        packed.extractall(editor.project)


def test_the_tutorial_works_in_an_empty_project(editor, release):
    for folder in ("demo_project", ".godot", "addons/forbocai"):
        shutil.rmtree(editor.project / folder)
    unpack_release(editor, release)
    (editor.project / "project.godot").write_text(EMPTY_PROJECT, encoding="utf-8")
    editor.run("tutorial", "follow")


def test_the_in_process_host_survives_a_reload(editor, release):
    unpack_release(editor, release)
    editor.run("runtimes", "reload_in_process")


def test_a_ghost_plays_the_open_scene_and_a_finding_is_replayed(editor, release):
    unpack_release(editor, release)
    editor.run("ghosts", "play_and_replay")


def test_a_runtime_is_installed_from_a_zip_that_matches_its_hash(editor, release, tmp_path):
    del editor.environment["FORBOCAI_PYTHON"]
    start = f"addons/forbocai/runtime/{LINUX.name}/"
    whole = {"version": "9.0", "protocol": PROTOCOL}
    manifests = {
        "newer": whole | {"protocol": 99},
        "damaged": whole | {"files": {"core/file": "0" * 64}},
        "escaping": whole | {"files": {"../file": hashlib.sha256(b"").hexdigest()}},
    }
    for name, manifest in manifests.items():
        with zipfile.ZipFile(tmp_path / f"{name}.zip", "w") as packed:
            packed.writestr(start + "core/manifest.json", json.dumps(manifest))
            for file in manifest.get("files", ()):
                packed.writestr(start + file, "")
    archive = release(LINUX).archive
    data, digest = archive.read_bytes(), Path(f"{archive}.sha256").read_bytes()
    with serving({"a.zip": data, "a.zip.sha256": digest, "b.zip": data[:9000]}, 0.02) as hub:
        url = f"{hub.url}/acme/tiny/resolve/main/"
        editor.run("runtimes", "install", archive=str(archive), url=url, folder=str(tmp_path))
    left = sorted(path.name for path in (editor.project / start).parent.iterdir())
    assert left == [".gdignore", ".gitignore", LINUX.name]


def test_godots_template_gets_the_text_of_every_agent(editor):
    editor.run("life", "generate_the_template")
    texts = re.findall(r'(?m)^msgid "(.*)"', (editor.project / "game.pot").read_text("utf-8"))
    in_files = {"Borin", "Sell me a {item}", "No tricks at my gate.", "You are an idiot"}
    assert in_files | {"Wipe your boots, dear.", "Very well."} <= set(texts)
    assert "playerHasPass" not in texts
