"""Find Godot and the addon, and run Godot on a project."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..cortex import catalogue
from ..protocol.errors import ForbocError, file_errors

OLDEST_GODOT = (4, 6)
_PATIENCE_SECONDS = 60
_IMPORT_SECONDS = 1_800
_READ_SECONDS = 300
_SHOWN_ERRORS = 3
_SCRIPTS = "addons/forbocai/editor"
_WANTED = "Godot {}.{} or later".format(*OLDEST_GODOT)
_PACKAGE = Path(__file__).parents[1]


def own_addon() -> Path | None:
    """Return the addon that came with this package, in a wheel or a checkout."""
    folders = (_PACKAGE / "addon", _PACKAGE.parent / "addons" / "forbocai")
    return next((folder for folder in folders if folder.is_dir()), None)


def find_godot() -> tuple[str, tuple[int, int]]:
    """Find a Godot that is new enough, where the set-up script would, and give its version."""
    if chosen := os.environ.get("GODOT"):
        programs: list[str | Path] = [chosen]
    else:
        installed = catalogue.cache_folder() / "godot"
        patterns = ("*/Godot_v*linux*", "*/*_console.exe", "*/*.app/*/MacOS/Godot", "*/bin/godot")
        programs = ["godot", "godot4", *(path for p in patterns for path in installed.glob(p))]
    for program in programs:
        if (version := _version(program)) >= OLDEST_GODOT:
            return str(shutil.which(program)), version
    raise ForbocError(
        "godot_not_found",
        f"GODOT is set to {chosen}, which is not {_WANTED}."
        if chosen
        else f"There is no {_WANTED}.",
        "Set GODOT to its program file, or put godot on PATH.",
    )


def chosen_godot(chosen: str | None) -> str:
    """Return the program that a user named, or else the one that is found."""
    if chosen is None:
        return find_godot()[0]
    if _version(chosen) < OLDEST_GODOT:
        raise ForbocError(
            "godot_not_found", f"{chosen} is not {_WANTED}.", "Give --godot its program file."
        )
    return shutil.which(chosen) or chosen


def project_folder(given: Path) -> Path:
    """Return the folder of the project that `given` is, or is the settings file of."""
    folder = given.parent if given.name == "project.godot" else given
    if not (folder / "project.godot").is_file():
        raise ForbocError(
            "project_not_found", f"{folder} has no project.godot.", "Name the project's folder."
        )
    return folder


def import_project(godot: str, project: Path, env: Mapping[str, str] | None = None) -> None:
    """After a clone or a pull, Godot does not know the new classes and assets."""
    stamp = project / ".godot" / "forboc_imported"
    with suppress(OSError):
        if stamp.read_text(encoding="utf-8") == godot and _changed(project) < stamp.stat().st_mtime:
            return
    run(godot, project, ["--import"], _IMPORT_SECONDS, env)
    with suppress(OSError):
        stamp.write_text(godot, encoding="utf-8")


def _changed(folder: Path) -> float:
    """Return when anything that Godot would scan was last written, added or removed."""
    if (folder / ".gdignore").exists():
        return 0
    seen = [each for each in folder.iterdir() if not each.name.startswith(".")]
    times = [max(about.st_mtime, about.st_ctime) for about in map(Path.stat, [folder, *seen])]
    return max(times + [_changed(each) for each in seen if each.is_dir()])


def run(
    godot: str,
    project: Path,
    arguments: list[str],
    seconds: int,
    env: Mapping[str, str] | None = None,
) -> str:
    """Run Godot headless to its end, and return its errors."""
    try:
        return subprocess.run(
            [godot, "--headless", "--path", project.absolute(), *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            env=env,
            encoding="utf-8",
            errors="replace",
            timeout=seconds,
            check=False,
        ).stderr
    except subprocess.TimeoutExpired:
        raise failed(f"Godot was still busy after {seconds // 60} minutes.") from None
    except OSError as error:
        raise failed(f"Godot could not be started: {error}.") from None


def answer_of(godot: str, project: Path, script: str, *request: object) -> tuple[Any, str]:
    """Run one of the addon's editor scripts, on a JSON file for each `request` and one to write.

    Returns what it wrote, and a sentence with Godot's errors if it had any.
    """
    if not (project / _SCRIPTS / script).is_file():
        cause = f"{project} has no {_SCRIPTS}/{script}."
        raise ForbocError("addon_missing", cause, "Copy the whole addon into it.")
    with file_errors("a temporary folder"), tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{number}.json") for number in range(len(request) + 1)]
        for file, content in zip(files, request, strict=False):
            file.write_text(json.dumps(content), encoding="utf-8")
        arguments = ["--script", f"res://{_SCRIPTS}/{script}", "--", *map(str, files)]
        output = run(godot, project, arguments, _READ_SECONDS)
        errors = list(dict.fromkeys(re.findall(r"ERROR: *(.+)", output)))[:_SHOWN_ERRORS]
        log = f" Godot's first errors: {' | '.join(errors)}" if errors else ""
        try:
            return json.loads(files[-1].read_bytes()), log
        except (FileNotFoundError, ValueError):
            raise failed(f"Godot ended without describing the scenes.{log}") from None


def failed(cause: str) -> ForbocError:
    """Return the error for a Godot that did not do its part."""
    return ForbocError("godot_failed", cause, "Check that the project opens in the editor.")


def _version(program: str | Path) -> tuple[int, int]:
    try:
        said = subprocess.check_output(
            [shutil.which(program) or program, "--version"],
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            errors="replace",
            timeout=_PATIENCE_SECONDS,
        )
    except (OSError, subprocess.SubprocessError):
        said = ""
    found = re.search(r"^(\d+)\.(\d+)\.", said, re.MULTILINE)
    return (int(found[1]), int(found[2])) if found else (0, 0)
