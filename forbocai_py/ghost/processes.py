"""Start the programs of a run apart from the player's saves, and end all that they start."""

import os
import shutil
import subprocess
import sys
import time
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import psutil

from ..cortex import catalogue
from ..tooling.godot import failed

_MARK = "FORBOCAI_GHOST_RUN"
_PAUSES = (0, 0.05, 0.2)


def apart(home: Path) -> dict[str, str]:
    """Return an environment in which `user://` is inside `home`, and the models stay cached."""
    names = ["XDG_DATA_HOME", "XDG_CONFIG_HOME", "APPDATA"]
    names += ["HOME"] if sys.platform == "darwin" else []
    cache = {"FORBOCAI_CACHE": str(catalogue.cache_folder().absolute())}
    return os.environ | cache | dict.fromkeys(names, str(home))


@contextmanager
def running(
    command: Sequence[str | Path], env: Mapping[str, str], log: IO[bytes]
) -> Iterator["subprocess.Popen[bytes]"]:
    """Yield a process that is killed afterwards, with its descendants."""
    mark = uuid.uuid4().hex
    try:
        process = subprocess.Popen(
            command,
            env={**env, _MARK: mark},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    except OSError as error:
        raise failed(f"Godot could not be started: {error}.") from None
    try:
        yield process
    finally:
        process.kill()
        process.wait()
        _kill_marked(mark)


def _kill_marked(mark: str) -> None:
    """Godot's children have sessions of their own, and lose their parent if it crashes.

    One that is just starting its program shows no environment, so there is more than one look.
    """
    for pause in _PAUSES:
        time.sleep(pause)
        for pid in psutil.pids():
            with suppress(psutil.Error, OSError):
                if (other := psutil.Process(pid)).environ().get(_MARK) == mark:
                    other.kill()


def has_screen() -> bool:
    """Whether a window can be opened."""
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


@contextmanager
def hidden_screen() -> Iterator[str | None]:
    """Yield a virtual display's name, if there is a program to make one."""
    if sys.platform != "linux" or not (program := shutil.which("Xvfb")):
        yield None
        return
    command = [program, "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1920x1200x24"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server:
        try:
            number = server.stdout.readline().strip() if server.stdout else ""
            yield f":{number}" if number else None
        finally:
            server.terminate()
