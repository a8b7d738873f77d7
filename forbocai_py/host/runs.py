"""Each game process has a working database of its own, in a folder named after the process."""

import shutil
from pathlib import Path

import psutil

from ..memory.saves import copy_working_file
from ..protocol.errors import ForbocError, file_errors

_DATABASE = "world.db"
_SET_ASIDE = "set-aside"


def _name(process: psutil.Process) -> str:
    """A process id is reused, but not with the same starting time."""
    return f"{process.pid}-{round(process.create_time())}"


def _is_running(folder: Path) -> bool:
    pid, _, started = folder.name.partition("-")
    try:
        # The reported starting time can drift when the system's clock is adjusted.
        return abs(psutil.Process(int(pid)).create_time() - int(started)) < 10
    except (psutil.Error, ValueError):
        return False


def _last_written(folder: Path) -> float:
    return max(
        file.stat().st_mtime for file in folder.glob(f"{_DATABASE}*") if "shm" not in file.name
    )


def new_run(home: Path, game: psutil.Process, resume: bool) -> tuple[Path, ForbocError | None]:
    """Return the path of a new working database. With `resume`, it is a copy of the last one.

    If that one cannot be read, it is left as it is, the new one is empty, and the error is given.
    """
    folder = home / ("runs" if resume else "scratch") / _name(game)
    path = folder / _DATABASE
    with file_errors(folder):
        folder.mkdir(parents=True, exist_ok=True)
        if path.exists():
            return path, None
        others = [
            other
            for other in folder.parent.iterdir()
            if other != folder and not (other / _SET_ASIDE).exists()
        ]
        saved = [other for other in others if (other / _DATABASE).exists()]
        if resume and saved:
            last, partial = max(saved, key=_last_written), folder / "copy.part"
            try:
                partial.unlink(missing_ok=True)
                copy_working_file(last / _DATABASE, partial)
                partial.replace(path)
            except ForbocError as error:
                if error.code not in ("damaged_save", "newer_save"):
                    raise
                (last / _SET_ASIDE).touch()
                return path, error
        for other in others:
            if not _is_running(other):
                shutil.rmtree(other, ignore_errors=True)
    return path, None
