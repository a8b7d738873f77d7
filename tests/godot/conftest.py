"""A game project of its own, with a copy of the addon, at a path with spaces and accents."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from bundling.targets import LINUX

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
GODOT = os.environ.get("GODOT") or str(ROOT / ".tools" / "bin" / "godot")
PROJECT = """config_version=5
[application]
config/name="Forboc tests"
run/main_scene="res://runner.tscn"
run/max_fps=120
[autoload]
Forboc="*res://addons/forbocai/link/forboc.gd"
[debug]
gdscript/warnings/exclude_addons=false
[editor_plugins]
enabled=PackedStringArray("res://addons/forbocai/plugin.cfg")
"""


class Game:
    """Runs Godot on a project, with a user folder that lasts for one test."""

    def __init__(self, project, home):
        self.project = project
        self.home = home
        self.host = "child_process"

    def start(self, *arguments, stdin=None):
        folders = dict.fromkeys(("XDG_DATA_HOME", "XDG_CONFIG_HOME", "APPDATA"), str(self.home))
        return subprocess.Popen(
            [GODOT, "--headless", "--path", self.project, *arguments],
            env=os.environ | folders | {"FORBOCAI_PYTHON": sys.executable},
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )

    def run(self, *arguments, timeout=400):
        with self.start(*arguments) as process:
            try:
                output = process.communicate(timeout=timeout)[0]
            except subprocess.TimeoutExpired:
                process.kill()
                pytest.fail(f"Godot did not end:\n{process.communicate()[0]}")
        assert process.returncode == 0, output
        return output

    def play(self, script, function, **given):
        """Run one function of a script in cases/, and fail on any error that Godot prints."""
        output = self.run("--", script, function, json.dumps(given | {"host": self.host}))
        assert "CASE PASSED" in output, output
        if "CASE ERRS ON PURPOSE" not in output:
            assert "ERROR" not in output.replace("RULE_ERROR", ""), output
        assert "leaked" not in output, output
        return output


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("godot") / "mon jeu à 2 €"
    shutil.copytree(HERE / "cases", folder)
    addon, built = Path("addons", "forbocai"), shutil.ignore_patterns("runtime")
    shutil.copytree(ROOT / addon, folder / addon, ignore=built)
    (folder / "project.godot").write_text(PROJECT, encoding="utf-8")
    output = Game(folder, folder.parent / "home").run("--import")
    assert "ERROR" not in output, output
    return folder


@pytest.fixture(scope="session")
def runtime(project, release):
    """The in-process host needs the bundled runtime. A child runs on this Python."""
    folder = project / "addons" / "forbocai" / "runtime"
    shutil.copytree(release(LINUX).folder, folder / LINUX.name)
    (folder / ".gdignore").touch()


@pytest.fixture(params=["child_process", "in_process"])
def game(project, tmp_path, request):
    game = Game(project, tmp_path / "données d'été")
    game.host = request.param
    if game.host == "in_process":
        request.getfixturevalue("runtime")
    return game


@pytest.fixture
def demo(tmp_path):
    return Game(ROOT, tmp_path)
