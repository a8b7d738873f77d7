"""Folders, messages and commands that each set-up step shares."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WINDOWS = sys.platform == "win32"
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if WINDOWS else "bin/python")


class SetupError(Exception):
    """A step failed. The message says why, and what to do."""


def say(text: str) -> None:
    """Print progress."""
    print(text, file=sys.stderr, flush=True)


def hidden_from_godot(folder: Path) -> Path:
    """Create `folder` with the marker that keeps Godot's importer out of it."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / ".gdignore").touch()
    return folder


def cache_folder() -> Path:
    """Return the user's cache, the one that the core keeps its models in."""
    if chosen := os.environ.get("FORBOCAI_CACHE"):
        return Path(chosen).resolve()
    ask = "import platformdirs; print(platformdirs.user_cache_dir('forbocai', False), end='')"
    found = subprocess.check_output([PYTHON, "-X", "utf8", "-c", ask], encoding="utf-8")
    return Path(found)


def run(
    title: str, command: Sequence[str | Path], remedy: str, env: Mapping[str, str] | None = None
) -> None:
    """Run a slow command, showing that it is alive, and its output only if it fails."""
    say(f"{title} ...")
    began = time.monotonic()
    live = sys.stderr.isatty()
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log:
        with subprocess.Popen(
            command,
            stdout=log,
            stderr=subprocess.STDOUT,
            cwd=ROOT,
            env=os.environ | dict(env or {}),
        ) as process:
            while True:
                try:
                    process.wait(1 if live else 60)
                    break
                except subprocess.TimeoutExpired:
                    minutes, seconds = divmod(int(time.monotonic() - began), 60)
                    print(f"  {minutes}:{seconds:02}", end="\r" if live else "\n", file=sys.stderr)
        if process.returncode:
            log.seek(0)
            raise SetupError(f"{''.join(log.readlines()[-30:])}\n{title} failed. {remedy}")
