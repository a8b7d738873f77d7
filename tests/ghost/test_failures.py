"""What cannot be played is one failed run, and nothing is left behind or overwritten."""

import re
import signal
import subprocess
import sys
import time

import psutil
import pytest
from ghosting import GODOT, ROOMS

from forbocai_py import ForbocError
from forbocai_py.ghost import GhostAgent

OPEN = ROOMS.format(".")


def players(levels):
    running = psutil.process_iter(["cmdline"])
    return [p for p in running if {str(levels.folder), "--script"} <= set(p.info["cmdline"] or [])]


def test_each_bad_scene_fails_alone_and_leaves_no_process(levels):
    (levels.folder / "damaged.tscn").write_text("[gd_scene\n[node")
    scenes = ["missing.tscn", "damaged.tscn"]
    scenes += [levels.scene(OPEN, trouble=each) for each in ("throws", "crashes", "")]
    ended = []
    batch = GhostAgent.batch(
        scenes,
        project=levels.folder,
        godot=GODOT,
        player="Hero",
        on_run=lambda _run, done, total: ended.append((done, total)),
    )
    codes = ["scene_not_found", "damaged_scene", "script_error", "game_crashed", None]
    assert [run.error for run in batch.runs] == codes
    assert (batch.failures, batch.completion_rate, ended[-1]) == (4, 0.2, (5, 5))
    assert "player.gd:" in batch.runs[2].error_message
    assert all("Trouble ahead" in run.log for run in batch.runs[2:4])
    orphan = int(re.search(r"Child (\d+)", batch.runs[3].log)[1])
    # Its id may have been given to another process since.
    running = [(p.pid, p.info["cmdline"]) for p in psutil.process_iter(["cmdline"])]
    assert (orphan, ["sleep", "600"]) not in running
    assert players(levels) == []


def test_a_hang_fails_and_a_long_level_only_runs_out_of_time(levels):
    run = levels.play(OPEN, {"timeout": 8}, trouble="hangs")
    assert (run.error, "Trouble ahead" in run.log, players(levels)) == ("game_hung", True, [])
    run = levels.play(ROOMS.format("I"), {"timeout": 6}, trouble="dawdles")
    assert (run.outcome, run.error, run.findings) == ("timeout", None, [])


def test_a_hung_game_ends_when_its_ghost_is_killed(levels):
    scene = levels.scene(OPEN, trouble="hangs")
    command = [sys.executable, "-m", "forbocai_py", "ghost", "run", scene, "--player", "Hero"]
    with subprocess.Popen([*command, "--project", levels.folder, "--godot", GODOT]) as ghost:
        while not (found := players(levels)) and ghost.poll() is None:
            time.sleep(0.2)
        time.sleep(3)
        ghost.send_signal(signal.SIGKILL)
    deadline = time.monotonic() + 60
    while players(levels) and time.monotonic() < deadline:
        time.sleep(0.2)
    assert (len(found), players(levels)) == (1, [])


def test_the_players_saves_are_not_touched(levels, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    save = tmp_path / "godot" / "app_userdata" / "G" / "slot.save"
    save.parent.mkdir(parents=True)
    save.write_text("forty hours")
    assert "Saved" in levels.play(OPEN, trouble="saves").log
    assert (list(save.parent.iterdir()), save.read_text()) == ([save], "forty hours")


@pytest.mark.parametrize(
    ("options", "fields", "code"),
    [
        ({"player": "Nobody"}, {}, "player_not_found"),
        ({"move_actions": ["west", "ui_right", "ui_up", "ui_down"]}, {}, "unknown_action"),
        ({"adapter": "res://next.tscn"}, {}, "invalid_adapter"),
        ({"cell_size": 0.1}, {}, "level_too_large"),
        ({"goal": "test_dialogue"}, {}, "no_agents"),
        ({}, {"controls": "side"}, "side_on"),
        ({}, {"controls": "steps", "map": "none"}, "no_map"),
    ],
    ids=str,
)
def test_a_wrong_setting_is_named(levels, options, fields, code):
    assert levels.play(OPEN, options, **fields).error == code


@pytest.mark.parametrize(
    "options",
    [{"goal": "win"}, {"timeout": 0}, {"seeds": range(10**12)}, {"seeds": []}, {"sead": 1}],
    ids=str,
)
def test_bad_orders_are_refused_before_anything_starts(levels, options):
    with pytest.raises(ForbocError, match="invalid_input"):
        GhostAgent.batch(["a.tscn"], project=levels.folder, godot="/not/needed", **options)
