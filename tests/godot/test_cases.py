"""The functions in cases/ run in a real headless Godot, with a real core."""

import re
from pathlib import Path

import pytest


def cases(prefix):
    return [
        (script.stem, function)
        for script in sorted((Path(__file__).parent / "cases").glob("*.gd"))
        for function in re.findall(rf"(?m)^func ({prefix}_\w+)", script.read_text("utf-8"))
    ]


@pytest.mark.parametrize(("script", "function"), cases("test"))
def test_on_both_hosts(game, cortex, script, function):
    game.play(script, function)


@pytest.mark.parametrize(("script", "function"), cases("child"))
@pytest.mark.parametrize("game", ["child_process"], indirect=True)
def test_what_only_a_child_process_can_suffer(game, cortex, script, function):
    game.play(script, function)


@pytest.mark.parametrize("game", ["in_process"], indirect=True)
def test_the_core_starts_and_stops_a_hundred_times_in_process(game, cortex):
    game.play("hosting", "start_and_stop_a_hundred_times")
