"""Giving up threads on a busy machine. The clocks are moved by hand."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import psutil
import pytest

from forbocai_py.cortex import threads


@pytest.mark.parametrize(
    ("least", "expected"), [(1, [7, 7, 7, 5, 1, 7]), (7, [7, 7, 7, 7, 7, 7])], ids=["auto", "fixed"]
)
def test_threads_follow_the_free_cores(monkeypatch, least, expected):
    seconds = SimpleNamespace(wall=0.0, ours=0.0, others=0.0)
    clocks = SimpleNamespace(
        monotonic=lambda: seconds.wall,
        thread_time=lambda: seconds.wall,
        process_time=lambda: seconds.ours,
    )
    monkeypatch.setattr(threads, "time", clocks)
    monkeypatch.setattr(threads, "_allowed_cpus", lambda: list(range(8)))
    monkeypatch.setattr(threads, "_busy_seconds", lambda _cpus: seconds.ours + seconds.others)
    governor, used = threads.Governor(least, 7), []
    for wanted_by_others in (0, 1.1, 3, 8, 0.2, 0):
        with governor.batch() as count:
            used.append(count)
            seconds.wall += 1
            seconds.ours += count
            seconds.others += wanted_by_others
    assert used == expected


@pytest.mark.skipif(
    sys.platform != "linux" or (psutil.cpu_count(logical=False) or 1) < 2,
    reason="Needs Linux and two cores.",
)
def test_a_core_is_spared_and_only_by_the_threads_of_the_core():
    before, count = os.sched_getaffinity(0), threads.default_threads()

    def serve():
        threads.spare_a_core(psutil.Process())
        with ThreadPoolExecutor(1) as started_later:
            return started_later.submit(os.sched_getaffinity, 0).result(), threads.default_threads()

    with ThreadPoolExecutor(1) as request_thread:
        kept, later_count = request_thread.submit(serve).result()
    assert (kept < before, len(kept) >= count, later_count) == (True, True, count)
    assert os.sched_getaffinity(0) == before
