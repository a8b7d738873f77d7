"""Each game process has a working database of its own, in a folder named after the process."""

import shutil
from contextlib import suppress
from pathlib import Path

import psutil
from filelock import FileLock, Timeout

from ..memory.saves import copy_working_file
from ..protocol.errors import ForbocError, file_errors

_DATABASE = "world.db"
_SET_ASIDE = "set-aside"
_IN_USE = "in-use.lock"
_LONGEST_WAIT_SECONDS = 20


class Run:
    """A game's hold on its folder.

    A lock shows that the folder is in use, even to a game in another sandbox, which sees other
    process ids. The id in the folder's name shows it while the core is being restarted.
    """

    def __init__(self, game: psutil.Process) -> None:
        # A process id is reused, but not with the same starting time.
        self._name = f"{game.pid}-{round(game.create_time())}"
        self._lock: FileLock | None = None

    def begin(self, home: Path, resume: bool) -> tuple[Path, ForbocError | None]:
        """Return the path of a new working database. With `resume`, it is a copy of the last one.

        If that cannot be read, it is left as it is, the new one is empty, and the error is given.
        """
        folder = home / ("runs" if resume else "scratch") / self._name
        # One game at a time, or it could remove the save that another is about to copy.
        with file_errors(folder), FileLock(home / "runs.lock", _LONGEST_WAIT_SECONDS):
            while not self.claim(folder):
                folder = folder.with_name(f"{folder.name}-2")
            path = folder / _DATABASE
            return path, None if path.exists() else _take_over(folder, resume)

    def claim(self, folder: Path) -> bool:
        """Mark `folder` as in use, unless it is already."""
        with file_errors(folder):
            folder.mkdir(parents=True, exist_ok=True)
            self._lock = _locked(folder)
        return self._lock is not None

    def release(self) -> None:
        """Let a later run remove the folder."""
        if self._lock:
            self._lock.release()


def _locked(folder: Path) -> FileLock | None:
    lock = FileLock(folder / _IN_USE, thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return None
    return lock


def _is_running(folder: Path) -> bool:
    if (lock := _locked(folder)) is None:
        return True
    lock.release()
    try:
        pid, started = folder.name.split("-")[:2]
        # The reported starting time can drift when the system's clock is adjusted.
        return abs(psutil.Process(int(pid)).create_time() - int(started)) < 10
    except (psutil.Error, ValueError):
        return False


def _last_written(folder: Path) -> float:
    """A game that is closing may remove its journal at any moment."""
    times = [0.0]
    for name in (_DATABASE, f"{_DATABASE}-wal"):
        with suppress(FileNotFoundError):
            times.append((folder / name).stat().st_mtime)
    return max(times)


def _take_over(folder: Path, resume: bool) -> ForbocError | None:
    others = [
        other
        for other in folder.parent.iterdir()
        if other != folder and other.is_dir() and not (other / _SET_ASIDE).exists()
    ]
    saved = [other for other in others if (other / _DATABASE).exists()]
    if resume and saved:
        last, partial = max(saved, key=_last_written), folder / "copy.part"
        try:
            partial.unlink(missing_ok=True)
            copy_working_file(last / _DATABASE, partial)
            partial.replace(folder / _DATABASE)
        except ForbocError as error:
            if error.code not in ("damaged_save", "newer_save"):
                raise
            (last / _SET_ASIDE).touch()
            return error
    for other in others:
        if not _is_running(other):
            shutil.rmtree(other, ignore_errors=True)
    return None
