"""`forbocai install`: put the addon into a Godot project, to run on this Python."""

import shutil
import sys
from pathlib import Path
from typing import Annotated

import typer

from ..protocol.errors import ForbocError, file_errors
from ..tooling.godot import own_addon
from .output import show


def install(
    project: Annotated[Path, typer.Argument(help="The folder that holds project.godot.")],
) -> None:
    """Put the addon into a Godot project, or update the one that is there."""
    project = project.parent if project.name == "project.godot" else project
    addon = project / "addons" / "forbocai"
    source = own_addon()
    if source is None:
        raise ForbocError(
            "invalid_input", "This runtime came inside an addon.", "Unpack that addon's zip."
        )
    with file_errors(addon):
        if not (project / "project.godot").is_file():
            remedy = "Give the folder of a Godot project."
            raise ForbocError("invalid_input", f"There is no project.godot in {project}.", remedy)
        if addon.resolve() != source.resolve():
            skipped = shutil.ignore_patterns("runtime")
            shutil.copytree(source, addon, ignore=skipped, dirs_exist_ok=True)
        # The path is this machine's, so it stays out of the project's settings and history.
        runtime = addon / "runtime"
        runtime.mkdir(exist_ok=True)
        (runtime / ".gdignore").touch()
        (runtime / ".gitignore").write_text("*\n", encoding="utf-8")
        (runtime / "python.txt").write_text(sys.executable, encoding="utf-8")
    show(f"Installed {addon}. Enable ForbocAI in Project > Project Settings > Plugins.")
