"""Choose how many threads the model runs on.

llama.cpp's threads spin while they wait for each other, so one thread too many is tens of times
slower than one too few.
"""

import os
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

_MOST_THREADS = 8
_WINDOW_SECONDS = 0.25
# A core that others use for less than this share still counts as free.
_SLACK = 0.3
_spared: set[int] = set()


def _allowed_cpus() -> list[int]:
    if hasattr(psutil.Process, "cpu_affinity"):
        return sorted({*psutil.Process().cpu_affinity(), *_spared})
    return list(range(psutil.cpu_count() or 1))


def default_threads() -> int:
    """Return a thread count that leaves the game a core."""
    cores = min(psutil.cpu_count(logical=False) or 1, len(_allowed_cpus()))
    return max(1, min(cores - 1, _MOST_THREADS))


def spare_a_core(game: psutil.Process) -> None:
    """Keep the calling thread, and those that it starts, off one core.

    Otherwise embedding and generating at once take the game's core too, and it drops frames.
    macOS has no such setting. On Windows it holds for a whole process, so not in the game's own.
    """
    allowed = set(_allowed_cpus())
    with suppress(OSError, psutil.Error):
        if sys.platform == "linux":
            topology = Path(f"/sys/devices/system/cpu/cpu{game.cpu_num()}/topology")
            twins = (topology / "thread_siblings_list").read_text(encoding="ascii")
            os.sched_setaffinity(0, allowed - set(map(int, re.findall(r"\d+", twins))) or allowed)
        elif sys.platform == "win32" and game.pid != os.getpid():
            # Windows numbers the threads of a core side by side.
            core = sorted(allowed)[: 1 + (psutil.cpu_count() != psutil.cpu_count(logical=False))]
            if rest := allowed.difference(core):
                psutil.Process().cpu_affinity(sorted(rest))
                _spared.update(core)


def _busy_seconds(cpus: list[int]) -> float:
    listed = enumerate(psutil.cpu_times(percpu=True))
    return sum(t.user + t.system + getattr(t, "nice", 0.0) for cpu, t in listed if cpu in cpus)


class Governor:
    """Gives up threads, from `most` down to `least`, while other work wants their cores."""

    def __init__(self, least: int, most: int) -> None:
        self.most = self._threads = most
        self._least = least
        self._cpus = _allowed_cpus()
        self._since, self._busy, self._own = time.monotonic(), _busy_seconds(self._cpus), 0.0

    @contextmanager
    def batch(self) -> Iterator[int]:
        """Yield the thread count for the batch that the block runs."""
        if self._least < self.most and time.monotonic() - self._since >= _WINDOW_SECONDS:
            self._review()
        process, thread = time.process_time(), time.thread_time()
        yield self._threads
        # In process, the first figure has the game's time in it too.
        self._own += min(
            time.process_time() - process, (time.thread_time() - thread) * self._threads
        )

    def _review(self) -> None:
        now, busy = time.monotonic(), _busy_seconds(self._cpus)
        others = (busy - self._busy - self._own) / (now - self._since)
        self._threads = max(self._least, min(self.most, int(len(self._cpus) - others + _SLACK)))
        self._since, self._busy, self._own = now, busy, 0.0
