"""Do as a designer does: unpack a release zip into a project, export it, and start the game.

It needs only the standard library, so that a release can be tried on a bare machine:

    python3 tests/exporting.py dist/forbocai-0.1.0-linux-x86_64.zip
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import urllib.parse
import uuid
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
PROJECT = """config_version=5
[application]
config/name="Game"
run/main_scene="res://main.tscn"
run/max_fps=60
[autoload]
Forboc="*res://addons/forbocai/link/forboc.gd"
[editor_plugins]
enabled=PackedStringArray("res://addons/forbocai/plugin.cfg")
"""
SETTINGS = """
[autoload]
Probe="*res://probe.gd"
[rendering]
textures/vram_compression/import_etc2_astc=true
[forboc]
autosave=true
model="smollm2-135m"
limits/timeout_ms=60000
"""
PRESET = """[preset.0]
name="Game"
runnable=true
platform="{platform}"
export_filter="all_resources"
include_filter=""
exclude_filter=""
[preset.0.options]
custom_template/debug="{template}"
custom_template/release="{template}"
application/bundle_identifier="org.example.game"
application/modify_resources=false
forboc/download_model_on_first_run={download}
{options}
"""
# Godot's name for each system, the file to export to, and the program that results.
SYSTEMS = {
    "linux": ("Linux", "game.x86_64", "game.x86_64"),
    "win32": ("Windows Desktop", "game.exe", "game.exe"),
    "darwin": ("macOS", "game.app", "game.app/Contents/MacOS/Game"),
    "web": ("Web", "game.pck", ""),
}


class Project:
    def __init__(self, folder, godot, template):
        self.folder, self.godot, self.template = folder, godot, template
        self.environment = {k: v for k, v in os.environ.items() if k != "FORBOCAI_PYTHON"}
        self.environment |= dict.fromkeys(
            ("XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(folder.parent / "editor")
        )

    def create(self, archive, *, demo=False):
        shutil.copytree(ROOT / "tests" / "shipping" / "game", self.folder)
        settings = (ROOT / "project.godot").read_text(encoding="utf-8") if demo else PROJECT
        (self.folder / "project.godot").write_text(settings + SETTINGS, encoding="utf-8")
        if demo:
            shutil.copytree(ROOT / "demo_project", self.folder / "demo_project")
        self.unpack(archive)
        self.run("--import").check_returncode()
        return self

    def unpack(self, archive):
        """As with many tools, this loses the executable bit."""
        with zipfile.ZipFile(archive) as packed:
            packed.extractall(self.folder)

    def configure(self, settings):
        with (self.folder / "project.godot").open("a", encoding="utf-8") as file:
            file.write(f"\n[forboc]\n{settings}\n")

    def run(self, *arguments):
        return subprocess.run(
            [self.godot, "--headless", "--path", self.folder, *arguments],
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            timeout=500,
            check=False,
        )

    def export(
        self, to, *, system=sys.platform, mode="release", download=False, template=None, options=""
    ):
        platform, file, _ = SYSTEMS[system]
        preset = PRESET.format(
            platform=platform,
            template=Path(template or self.template).as_posix(),
            download=json.dumps(download),
            options=options,
        )
        (self.folder / "export_presets.cfg").write_text(preset, encoding="utf-8")
        (self.folder / to).mkdir(parents=True, exist_ok=True)
        return self.run(f"--export-{mode}", "Game", Path(to) / file)


class Play:
    """One run of a game that has the probe. `command` starts it, and `home` is its to write in."""

    def __init__(self, command, home, *lines, environment=None, **settings):
        home.mkdir(parents=True, exist_ok=True)
        self.report = home / f"{uuid.uuid4().hex}.json"
        given = {"lines": lines, "settings": settings, "report": str(self.report)}
        own = dict.fromkeys(("HOME", "XDG_DATA_HOME", "APPDATA"), str(home))
        self.process = subprocess.Popen(
            [*command, "--headless", "--", urllib.parse.quote(json.dumps(given))],
            env=os.environ | own | (environment or {}),
            cwd=home,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )

    def result(self):
        try:
            output = self.process.communicate(timeout=240)[0]
        except subprocess.TimeoutExpired:
            self.process.kill()
            output = self.process.communicate()[0]
        assert (self.process.returncode, self.report.exists()) == (0, True), output
        assert "SCRIPT ERROR" not in output, output
        return json.loads(self.report.read_text(encoding="utf-8"))


def check_it_talks_and_remembers(command, home, host):
    settings = {"runtime/host": host}
    first = Play(command, home, "My name is Ottoline", **settings).result()
    _action, line, error, raw = first["replies"][0]
    assert (first["failures"], first["modes"], error) == ([], ["model"], ""), first
    assert line.strip() and line.split()[0] in raw, first
    assert first["child"] == (host == "child_process")
    second = Play(command, home, **settings).result()
    assert any("Ottoline" in memory for memory in second["memories"]), second
    return line


def main(archive):
    sys.path.append(str(ROOT / "scripts"))
    from preparation import godot

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as work:
        folder = Path(work).resolve()
        program = godot.ensure()
        project = Project(folder / "project", program, godot.release_template(program))
        project.create(archive)
        (python,) = project.folder.glob("addons/*/runtime/*/core/**/python._pth")
        python = python.with_suffix(".exe" if sys.platform == "win32" else "")
        python.chmod(0o755)
        models = ["--download=all-minilm-l6-v2", "--download=smollm2-135m"]
        subprocess.run([python, "-m", "forbocai_py", "models", *models], check=True)
        exported = project.export(folder / "out")
        assert exported.returncode == 0, exported.stdout
        game = (folder / "out").rename(folder / "게임 é x") / SYSTEMS[sys.platform][2]
        shutil.rmtree(project.folder)
        for host in ("child_process", "in_process"):
            print(host, ascii(check_it_talks_and_remembers([game], folder / host, host)))


if __name__ == "__main__":
    main(sys.argv[1])
