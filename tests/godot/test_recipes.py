"""The recipes that need no other addon run in real Godot, just as docs/recipes.md has them."""

import re
from functools import partial
from pathlib import Path

import pytest

DOC = Path(__file__).parents[2] / "docs" / "recipes.md"
BLOCK = re.compile(r"^```gdscript\n(# (\w+\.gd)\n.*?)^```$", re.MULTILINE | re.DOTALL)


@pytest.fixture
def play(game, cortex, tmp_path):
    for source, name in BLOCK.findall(DOC.read_text("utf-8")):
        (tmp_path / name).write_text(source, encoding="utf-8")
    return partial(game.play, "recipes", folder=tmp_path.as_posix())


def test_a_shop_sells_from_the_games_own_stock(play):
    play("keep_shop")


def test_the_games_own_save_file_carries_agents_to_another_run(play):
    play("save")
    play("load_in_another_run")


def test_spawned_villagers_keep_their_own_memories_and_passers_by_keep_none(play):
    play("spawn_villagers")
