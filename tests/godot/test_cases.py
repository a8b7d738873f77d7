"""Each test_ function in cases/ runs in a real headless Godot, with a real core."""

import re
from pathlib import Path

import pytest

CASES = [
    (script.stem, function)
    for script in sorted((Path(__file__).parent / "cases").glob("*.gd"))
    for function in re.findall(r"^func (test_\w+)", script.read_text("utf-8"), re.MULTILINE)
]


@pytest.mark.parametrize(("script", "function"), CASES)
def test_in_godot(game, cortex, script, function):
    game.play(script, function)
