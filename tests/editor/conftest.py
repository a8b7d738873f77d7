"""The real editor, drawn on a virtual display, on a copy of the addon and the demo."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
GODOT = os.environ.get("GODOT") or str(ROOT / ".tools" / "bin" / "godot")
# The editor looks for Vulkan whatever it draws with.
NO_VULKAN = re.compile(r"ERROR: .*\n +at: .*drivers/vulkan/.*")
SETTINGS = """
[editor]
run/main_run_args="--headless"
[editor_plugins]
enabled=PackedStringArray("res://addons/forbocai/plugin.cfg", "res://addons/cases/plugin.cfg")
[forboc]
model="smollm2-135m"
limits/timeout_ms=60000
"""


class Editor:
    def __init__(self, project, environment):
        self.project = project
        self.environment = environment

    def start(self, script, function, given):
        options = ["--rendering-driver", "opengl3", "--audio-driver", "Dummy", "--single-window"]
        options += ["--windowed", "--position", "0,0", "--resolution", "1600x1000"]
        case = ["--", script, function, json.dumps(given)]
        return psutil.Popen(
            [GODOT, "--editor", "--path", self.project, *options, *case],
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )

    def run(self, script, function, **given):
        """Run one function of a script in cases/, and fail on any error that the editor prints."""
        with self.start(script, function, given) as process:
            try:
                output = process.communicate(timeout=900)[0]
            except subprocess.TimeoutExpired:
                for each in [*process.children(recursive=True), process]:
                    each.kill()
                pytest.fail(f"The editor did not end:\n{process.communicate()[0]}")
        assert (process.returncode, "CASE PASSED" in output) == (0, True), output
        assert not re.search("ERROR|leaked", NO_VULKAN.sub("", output)), output
        return output


@pytest.fixture(scope="session")
def display():
    if sys.platform != "linux":
        pytest.skip("The editor's tests need Xvfb, and so Linux.")
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1600x1000x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield ":" + server.stdout.readline().strip()
        server.terminate()


@pytest.fixture(scope="session")
def imported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("editor") / "project"
    shutil.copytree(HERE / "cases", folder / "addons" / "cases")
    for part in ("addons/forbocai", "demo_project"):
        shutil.copytree(ROOT / part, folder / part, ignore=shutil.ignore_patterns("runtime"))
    settings = (ROOT / "project.godot").read_text(encoding="utf-8") + SETTINGS
    (folder / "project.godot").write_text(settings, encoding="utf-8")
    home = dict.fromkeys(("XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(folder.parent / "home"))
    command = [GODOT, "--headless", "--path", folder, "--import"]
    subprocess.run(command, env=os.environ | home, check=True, capture_output=True, timeout=300)
    return folder


@pytest.fixture
def editor(display, imported, tmp_path, cortex):
    project = shutil.copytree(imported, tmp_path / "mon jeu à 2 €")
    home = dict.fromkeys(("XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(tmp_path / "home"))
    return Editor(
        project, os.environ | home | {"DISPLAY": display, "FORBOCAI_PYTHON": sys.executable}
    )
