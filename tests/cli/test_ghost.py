import json

import pytest
from ghosting import GODOT, ROOMS


@pytest.fixture
def ghost(forbocai, levels):
    return lambda *given: forbocai("ghost", *given, "--project", levels.folder, "--godot", GODOT)


def test_a_build_that_gains_a_wall_is_a_regression(forbocai, ghost, levels, tmp_path):
    scene = levels.folder / "hall.tscn"

    def play(door, report, *more):
        scene.write_bytes((levels.folder / levels.scene(ROOMS.format(door))[6:]).read_bytes())
        options = ["--goal", "maximize_exploration", "--player", "Hero", "--seed", 12345]
        return ghost("run", "hall", *options, "--timeout", 200, "--json", tmp_path / report, *more)

    assert play(".", "old.json", "--strict").status == 0
    result = play("I", "new.json", "--strict", "--no-screenshots")
    assert (result.status, "dead_end at (" in result.out) == (1, True)
    new = json.loads((tmp_path / "new.json").read_bytes())
    assert (round(new["explorationCoverage"], 1), new["deathCount"]) == (0.5, 0)
    assert new["deadEnds"][0]["position"] == pytest.approx([312, 120], abs=48)
    worse = forbocai("ghost", "compare", tmp_path / "old.json", tmp_path / "new.json")
    assert (worse.status, "WORSE" in worse.out) == (1, True)
    assert forbocai("ghost", "compare", tmp_path / "new.json", tmp_path / "old.json").status == 0


def test_a_batch_goes_on_past_a_missing_scene(ghost, levels, tmp_path):
    scenes = ["[b]gone.tscn", levels.scene(ROOMS.format("."))]
    result = ghost("batch", *scenes, "--seeds", "1-2, 2", "--player", "Hero")
    assert (result.status, "[4/4]" in result.err, "[b]gone" in result.out) == (1, True, True)
    assert "completed: 50%" in result.out


@pytest.mark.parametrize("seeds", ["ten", "5-1", "1-99999999999"])
def test_bad_seeds_are_refused(ghost, seeds):
    result = ghost("run", "a.tscn", "--seeds", seeds)
    assert (result.status, "seed" in result.err) == (1, True)
