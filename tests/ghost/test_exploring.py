"""Ghosts in real Godot, on levels that know nothing of them."""

import pytest
from ghosting import ROOMS, kinds, tiles_from
from PIL import Image

OPEN, WALLED, SEALED = ROOMS.format("."), ROOMS.format("I"), ROOMS.format("#")
FURNISHED = """
#########
#@..C...###
#...C.....#
#......C..#
###.#######
  #.....#
  #######
"""
HALL = """
#########
#@......#
#.......#
#...{}...#
#.......#
#########
"""


@pytest.mark.parametrize(
    ("fields", "kind", "controls"),
    [
        ({}, "navigation mesh", "ui_left"),
        ({"map": "colliders"}, "colliders", "ui_left"),
        ({"map": "tiles"}, "tile grid", "ui_left"),
        ({"map": "tiles", "controls": "steps"}, "tile grid", "ui_left"),
        ({"controls": "agent"}, "navigation mesh", "navigation agent"),
        ({"solid": True}, "navigation mesh", "ui_left"),
        ({"solid": True, "controls": "turned"}, "navigation mesh", "ui_left"),
        ({"solid": True, "map": "colliders"}, "colliders", "ui_left"),
    ],
    ids=str,
)
def test_a_sound_level_is_covered_with_no_alarm(levels, fields, kind, controls):
    run = levels.play(FURNISHED, **fields)
    assert (run.outcome, run.findings, run.death_count) == ("explored", [], 0), run.error_message
    assert (run.map.kind, run.controls.split(",")[0]) == (kind, controls)
    assert run.exploration_coverage >= 0.98
    assert len(run.map.cells) >= 26


def test_an_adapter_gives_the_controls_and_the_map(levels):
    assert levels.play(OPEN, controls="own").error == "no_controls"
    options = {"adapter": "res://adapter.gd", "cell_size": 48}
    run = levels.play(OPEN, options, controls="own", map="none")
    assert (run.controls, run.map.kind, run.exploration_coverage) == ("adapter", "adapter", 1)
    assert len(run.map.cells) == 31


@pytest.mark.parametrize("fields", [{}, {"solid": True}, {"map": "colliders"}], ids=str)
def test_an_invisible_wall_is_a_dead_end_after_a_minute(levels, fields):
    run = levels.play(WALLED, **fields)
    assert (run.outcome, kinds(run)) == ("stuck", ["dead_end", "invisible_wall"])
    assert all(tiles_from(f, WALLED, "I") < 1 and f.subject == "Ghostly" for f in run.findings)
    assert (run.dead_ends[0].time > 60, 0.4 < run.exploration_coverage < 0.6) == (True, True)


def test_an_invisible_wall_with_a_way_round_is_no_dead_end(levels):
    assert kinds(levels.play(HALL.format("I"))) == ["invisible_wall"]


@pytest.mark.parametrize(
    "fields", [{}, {"map": "colliders"}, {"map": "tiles", "controls": "steps"}], ids=str
)
def test_a_sealed_room_cannot_be_reached(levels, fields):
    run = levels.play(SEALED, **fields)
    assert (kinds(run), round(run.exploration_coverage, 1)) == (["unreachable"], 0.5)
    assert run.findings[0].position == pytest.approx([9.5 * 48, 2.5 * 48], abs=40)


@pytest.mark.parametrize(("sign", "kind"), [("O", "fall"), ("P", "dead_end")])
def test_a_hole_or_a_pit_is_found_and_the_rest_is_still_walked(levels, sign, kind):
    plan = HALL.replace("#.......#\n#...{}.", "#...{0}{0}..#\n#...{0}{0}").format(sign)
    run = levels.play(plan, solid=True)
    assert (kinds(run), bool(run.death_count)) == ([kind], kind == "fall")
    assert tiles_from(run.findings[0], plan, sign) < 1
    assert run.exploration_coverage > 0.8


def test_a_lever_is_found_for_a_shut_door(levels):
    plan = ROOMS.format("D")
    assert [f.subject for f in levels.play(plan).dead_ends] == ["Door"]
    run = levels.play(plan.replace("#.....#.....#\n##", "#V....#.....#\n##"))
    assert (run.findings, run.exploration_coverage) == ([], 1)


def test_a_portal_reaches_a_room_that_has_no_door(levels):
    run = levels.play(
        SEALED.replace("#.....#.....#\n#.....#.....#", "#.....#.....#\n#T....#...U.#")
    )
    assert (run.findings, run.death_count, run.exploration_coverage > 0.95) == ([], 0, True)


def test_a_finished_level_is_no_dead_end(levels):
    run = levels.play(HALL.format("X"))
    assert (run.outcome, run.findings, run.exploration_coverage > 0.98) == ("finished", [], True)
    hurried = levels.play(HALL.format("X"), {"goal": "Reach exit"})
    assert (hurried.outcome, hurried.game_seconds < run.game_seconds) == ("finished", True)
    assert levels.play(OPEN, trouble="quits").outcome == "finished"


def test_a_reload_is_a_death(levels):
    run = levels.play(HALL.format("L"))
    assert (run.outcome, run.findings) == ("explored", [])
    assert (0 < run.death_count < 30, run.exploration_coverage > 0.9) == (True, True)


def test_the_seed_settles_the_run(levels):
    first, again, other = (levels.play(FURNISHED, {"seed": seed}) for seed in (5, 5, 6))
    assert first.model_dump(exclude={"wall_seconds"}) == again.model_dump(exclude={"wall_seconds"})
    assert (first.digest != other.digest, first.map.paths != other.map.paths) == (True, True)


def test_a_dead_end_in_3d_has_a_real_screenshot(levels, tmp_path):
    run = levels.play(WALLED, solid=True, screenshots=tmp_path / "shots")
    with Image.open(run.dead_ends[0].screenshot) as picture:
        assert (picture.width > 600, len(picture.getcolors(2**24)) > 1) == (True, True)
    assert (tmp_path / "shots" / ".gdignore").exists()


def test_floor_tiles_that_go_on_beyond_a_wall_are_no_dead_end(levels):
    plan = "\n".join(["########", "#@..#...", *["#...#..."] * 5, "########"])
    assert kinds(levels.play(plan, map="tiles")) == ["unreachable"]
