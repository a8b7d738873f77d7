"""A game uses its larger model only on a machine that runs it in time."""

import queue
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from forbocai_py import Cortex
from forbocai_py.cortex import library, machine, speed
from forbocai_py.cortex.runtime import Runtime, Settings
from forbocai_py.host.loader import Loader
from forbocai_py.host.studio.cargo import gather


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.setenv("FORBOCAI_CACHE", str(tmp_path / "cache"))
    for name in ("small", "large"):
        (tmp_path / f"{name}.txt").write_text(name)
    return str(tmp_path / "small.txt"), str(tmp_path / "large.txt")


@pytest.fixture
def clock(monkeypatch):
    """It gives each timing's `figures`, and counts them."""
    clock = SimpleNamespace(figures=(100, 30), timings=0)

    def measure(name, *_how):
        clock.timings += 1
        first, rate = clock.figures
        return speed.Speed(name=name, first_word_ms=first, tokens_per_second=rate, measured=True)

    monkeypatch.setattr(speed, "_measure", measure)
    return clock


def launch(model, larger, fetching="never", **settings):
    """Return what the loaded model says, and the codes of the failures that the game hears of."""
    heard, runtime, codes = queue.SimpleQueue(), Runtime(Settings(**settings)), []
    server = SimpleNamespace(notify=lambda method, **params: heard.put((method, params)))
    server.reporting = contextmanager(lambda: (yield))
    loader = Loader(server, runtime, fetching, lambda: None)
    loader.start(model, "", larger)
    while (message := heard.get(timeout=120))[0] != "mode":
        codes += [message[1]["code"]] if message[0] == "failed" else []
    said = runtime.language and Cortex(runtime).complete("Who?", timeout_ms=60_000).text
    loader.close()
    return said, codes


@pytest.mark.parametrize(
    ("figures", "used"), [((1100, 7), "large"), ((1300, 30), "small"), ((100, 5), "small")]
)
def test_it_is_timed_once_and_used_if_in_time(files, clock, figures, used):
    clock.figures = figures
    assert [launch(*files), launch(*files), clock.timings] == [(used, []), (used, []), 1]


def test_it_is_timed_again_when_the_settings_change_or_the_note_is_damaged(files, clock, tmp_path):
    clock.figures = (1300, 30)
    assert [launch(*files)[0], launch(*files, timeout_ms=5000)[0]] == ["small", "large"]
    for note in tmp_path.glob("cache/speeds/*"):
        note.write_bytes(b"\xff")
    assert (launch(*files)[0], clock.timings) == ("small", 3)


def test_memory_is_checked_at_every_launch(files, clock, monkeypatch):
    assert launch(*files)[0] == "large"
    monkeypatch.setattr(machine, "available_memory", lambda: 8)
    assert launch(*files) == ("small", [])


def test_nothing_is_timed_without_the_setting_or_with_the_model_off(files, clock):
    assert [launch(files[0], ""), launch("", files[1])] == [("small", []), (None, [])]
    assert clock.timings == 0


def test_a_missing_one_is_not_fetched_and_only_the_developer_is_told(files):
    assert launch(files[0], "smollm2-1.7b", "meanwhile") == ("small", [])
    assert launch(files[0], "smollm2-1.7b", "wait") == ("small", ["model_not_cached"])


def test_one_that_does_not_load_gives_way(files, clock, tmp_path):
    (tmp_path / "large.txt").write_bytes(b"\xff")
    assert launch(*files) == ("small", ["invalid_model"])


def test_a_real_model_is_timed(cortex, monkeypatch, tmp_path):
    path = library.cached_file("smollm2-135m")
    monkeypatch.setenv("FORBOCAI_CACHE", str(tmp_path))
    monkeypatch.setattr(speed, "_LEAST_SPEED", 0.01)
    assert speed.runs_in_time(path, Settings(timeout_ms=600_000))
    monkeypatch.setattr(speed, "_LEAST_SPEED", 100_000)
    assert not speed.runs_in_time(path, Settings(timeout_ms=0.01))
    assert len(list(tmp_path.glob("speeds/*"))) == 2


def test_an_export_carries_it_even_if_the_other_is_downloaded_later(files, tmp_path):
    shipped = gather("smollm2-360m", files[1], "", tmp_path / "out", download=True)
    assert shipped == {files[1]: "large.txt"}
    assert (tmp_path / "out/large.txt").read_text() == "large"
    assert gather("", files[1], "", tmp_path / "none", download=False) == {}
