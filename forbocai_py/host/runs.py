"""Each game process has a working database of its own, in a folder named after the process."""

import json
import shutil
from contextlib import suppress
from pathlib import Path

import psutil
from filelock import FileLock, Timeout

from ..memory.saves import copy_working_file, progress_of
from ..protocol.errors import ForbocError, file_errors

_DATABASE = "world.db"
_SET_ASIDE = "set-aside"
# Names the runs that were still playing when this one began, each with its progress then.
_ELDERS = "elders.json"
# Marks a second copy of the game whose elder has played on. It is never resumed.
_OVERTAKEN = "overtaken"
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


def _elders(folder: Path) -> dict[str, str]:
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads((folder / _ELDERS).read_bytes()))
    return {}


def _resumable(folder: Path, others: list[Path]) -> list[Path]:
    """Return the runs that `folder` may resume, and note in it those that are still playing.

    Of two copies that were open at once, the second counts only if the first has stood still.
    """
    standing = {each.name: each for each in others if not (each / _OVERTAKEN).exists()}
    elders = {name: _elders(each) for name, each in standing.items()}
    playing = {name for name, each in standing.items() if _is_running(each)}
    watched = playing.union(*elders.values()) & standing.keys()
    progress = {name: progress_of(standing[name] / _DATABASE) for name in watched}
    for name, seen in elders.items():
        if any(progress.get(elder, then) != then for elder, then in seen.items()):
            (standing.pop(name) / _OVERTAKEN).touch()
    (folder / _ELDERS).write_text(json.dumps({n: progress[n] for n in playing & standing.keys()}))
    saved = [name for name, each in standing.items() if (each / _DATABASE).exists()]
    return [standing[name] for name in saved if not any(name in elders[each] for each in saved)]


def _take_over(folder: Path, resume: bool) -> ForbocError | None:
    others = [
        other
        for other in folder.parent.iterdir()
        if other != folder and other.is_dir() and not (other / _SET_ASIDE).exists()
    ]
    saved = _resumable(folder, others) if resume else []
    if saved:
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
