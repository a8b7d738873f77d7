"""The Python package, installed outside the checkout as a user would."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from exporting import PROJECT, ROOT, SETTINGS, check_it_talks_and_remembers
from ghosting import ROOMS, Levels
from preparation import godot, python_env

from forbocai_py.cortex.library import cached_file


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The checkout as it would be committed."""
    folder = tmp_path_factory.mktemp("packages")
    git = ["git", f"--git-dir={folder / '.git'}", "-c", "user.name=Test", "-c", "user.email=none"]
    run("git", "init", folder)
    run(*git, f"--work-tree={ROOT}", "add", "--all", cwd=ROOT)
    run(*git, "commit", "--no-gpg-sign", "--no-verify", "-m", "All", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    """Both ways of installing share one set of dependencies, which the first one fetches."""
    folder = tmp_path_factory.mktemp("packages") / "mes outils"
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    return folder / "bin"


@pytest.mark.skipif(sys.platform == "win32", reason="The paths are Unix's.")
@pytest.mark.parametrize("way", ["git", "wheel"])
def test_the_package_chats_plays_a_level_and_installs_an_addon_that_works(
    cortex, repository, environment, tmp_path, monkeypatch, way
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FORBOCAI_PYTHON", raising=False)
    pip = [sys.executable, "-m", "pip", "--python", environment / "python"]
    source = f"git+{repository.as_uri()}"
    if way == "wheel":
        run(*pip, "wheel", "--no-deps", ROOT)
        (source,) = tmp_path.glob("*.whl")
        assert source.stat().st_size < 12e6
    run(*pip, "uninstall", "--yes", "forbocai")
    run(*pip, "install", "--no-compile", python_env.llama_wheel(), source)
    chat = ["chat", "--persona", "A guard", "--name", "Hale", "--model", "smollm2-135m"]
    said = run(environment / "forbocai", *chat, "--timeout-ms", "60000", input="Hello\n")
    assert said.partition("Hale:")[2].strip(" .\n"), said
    levels = Levels(tmp_path / "mes niveaux")
    ghost = ["ghost", "run", levels.scene(ROOMS.format(".")), "--project", levels.folder]
    ghost += ["--player", "Hero", "--strict", "--html", "ghost.html"]
    run(environment / "forbocai", *ghost, env=os.environ | {"GODOT": str(godot.ensure())})
    assert b"<svg" in Path("ghost.html").read_bytes()
    project = Path(shutil.copytree(ROOT / "tests" / "shipping" / "game", tmp_path / "mon jeu"))
    (project / "project.godot").write_text(PROJECT + SETTINGS, encoding="utf-8")
    assert "Enable ForbocAI" in run(environment / "forbocai", "install", project)
    game, home = [godot.ensure(), "--path", project], tmp_path / "home"
    own = dict.fromkeys(("XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(home))
    run(*game, "--headless", "--import", env=os.environ | own)
    monkeypatch.setenv("FORBOCAI_CACHE", str(cached_file("smollm2-135m").parents[1]))
    check_it_talks_and_remembers(game, home, "child_process")
