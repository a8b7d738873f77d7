"""A scene and resources that the editor of commit bb84e6b saved open whole."""

import json
import shutil

import pytest
from released.stored import EXPECTED, STORED, assert_whole


@pytest.mark.parametrize("game", ["child_process"], indirect=True)
def test_every_property_is_as_it_was_saved(game, tmp_path):
    game.project = shutil.copytree(
        game.project, tmp_path / "town", ignore=shutil.ignore_patterns("runtime")
    )
    settings = shutil.ignore_patterns("project.godot")
    shutil.copytree(STORED / "game", game.project, ignore=settings, dirs_exist_ok=True)
    lines = game.play("released", "show_scene").splitlines()
    (found,) = (json.loads(line[6:]) for line in lines if line.startswith("SCENE "))
    assert_whole(found, EXPECTED["game"]["scene"])
