"""What lasts from one run of a game to the next, and what must not."""

import json
import re
import sys

import psutil
import pytest

from forbocai_py import Law

child_only = pytest.mark.parametrize("game", ["child_process"], indirect=True)


def said(output, label):
    return json.loads(re.search(rf"^{label} (.*)$", output, re.MULTILINE)[1])


def test_the_next_run_resumes_agents_and_the_clock(game):
    first = said(game.play("runs", "live_a_little"), "FOUND")
    second = said(game.play("runs", "live_a_little"), "FOUND")
    assert (first["visits"], first["memories"], first["passer_by"]) == (0, 0, 0)
    assert (second["visits"], second["memories"], second["passer_by"]) == (1, 1, 0)
    assert second["time"] >= 5000 > first["time"]
    assert len(list(game.home.rglob("world.db"))) == 1


def test_with_autosave_off_each_run_starts_afresh_and_the_autosave_is_kept(game):
    game.play("runs", "live_a_little")
    assert said(game.play("runs", "live_a_little", autosave=False), "FOUND")["visits"] == 0
    assert said(game.play("runs", "live_a_little"), "FOUND")["visits"] == 1


def test_quitting_waits_for_writes_and_by_default_no_run_resumes_them(game):
    game.play("runs", "write_and_quit")
    (soul,) = game.home.rglob("last.soul")
    assert len(json.loads(soul.read_bytes())["memories"]) == 300
    assert said(game.play("runs", "count_memories"), "COUNT") == 0
    assert said(game.play("runs", "count_memories", autosave=True), "COUNT") == 300


@child_only
@pytest.mark.skipif(sys.platform != "linux", reason="It limits the size of the core's files.")
def test_a_reward_is_given_once_though_the_disk_is_full_for_a_while(game, tmp_path):
    given, unlimited = json.dumps({"folder": str(tmp_path)}), psutil.RLIM_INFINITY
    with game.start("--", "runs", "ask_for_a_reward_on_a_full_disk", given) as process:
        for stage, size in (("full", 0), ("free", unlimited)):
            line = next(line for line in process.stdout if line.startswith("CORE "))
            psutil.Process(int(line.split()[1])).rlimit(psutil.RLIMIT_FSIZE, (size, unlimited))
            (tmp_path / stage).touch()
        output = process.stdout.read()
    assert "CASE PASSED" in output, output


def test_a_damaged_autosave_is_reported_and_left_untouched(game):
    game.play("runs", "live_a_little")
    (saved,) = game.home.rglob("world.db")
    damaged = saved.read_bytes()[:5000]
    saved.write_bytes(damaged)
    found = said(game.play("runs", "live_a_little"), "FOUND")
    assert (found["visits"], found["failures"]) == (0, ["damaged_save"])
    assert said(game.play("runs", "live_a_little"), "FOUND")["visits"] == 1
    assert saved.read_bytes() == damaged


@child_only
@pytest.mark.parametrize("ending", ["quit", "kill"])
def test_no_process_outlives_the_game(game, ending):
    with game.start("--", "runs", "linger", json.dumps({"ending": ending})) as process:
        line = next(line for line in process.stdout if line.startswith("CORE "))
        core = psutil.Process(int(line.split()[1]))
        if ending == "kill":
            process.kill()
        process.communicate(timeout=60)
    psutil.wait_procs([core], timeout=10)
    assert not core.is_running() or core.status() == psutil.STATUS_ZOMBIE
    assert said(game.play("runs", "live_a_little"), "FOUND")["memories"] == 1


@child_only
def test_the_preset_laws_are_the_same_in_godot_and_python(game):
    laws = said(game.play("runs", "show_preset"), "LAWS")
    assert [Law(**fields) for fields in laws] == Law.preset()


@child_only
def test_in_the_editor_nodes_warn_start_nothing_and_save_edited_laws(game):
    output = game.run("--editor", "--script", "res://in_editor.gd")
    found = said(output, "EDITOR")
    assert "SCRIPT ERROR" not in output, output
    assert ["Persona" in warning for warning in found["bare"]] == [True]
    assert found["complete"] == []
    assert len(found["faulty"]) == 3
    assert found["laws"] == {"untouched": 0, "emptied": 0, "edited": "hp < 30"}
    assert 'move_actions = PackedStringArray("west", "east", "north", "south")' in found["ghost"]
    assert 'buttons = PackedStringArray("kick")' in found["ghost"]
    assert not found["core"]
    assert found["setting"] == "smollm2-360m"


def test_the_scripted_visit_passes_on_the_smallest_model(demo, cortex):
    output = demo.run(
        "res://demo_project/visit/visit.tscn",
        "--",
        "--model=smollm2-135m",
        "--timeout-ms=60000",
        "--hurry",
        timeout=500,
    )
    assert " 0 failures" in output
    assert "ERROR" not in output, output


def test_the_companion_remembers_the_town_in_the_forest_and_the_forest_in_the_town(demo, cortex):
    options = ["--model=smollm2-135m", "--timeout-ms=60000"]
    output = demo.run("res://demo_project/visit/journey.tscn", "--", *options)
    assert ("6 turns, 0 failures" in output, "ERROR" in output) == (True, False), output


@pytest.mark.parametrize("scene", ["visit", "journey"])
def test_a_scripted_visit_exits_with_an_error_when_it_cannot_be_played(demo, scene):
    with demo.start(f"res://demo_project/visit/{scene}.tscn", "--", "--model=nowhere.gguf") as game:
        output = game.communicate(timeout=120)[0]
    assert game.returncode == 1
    assert "model_not_found" in output


@pytest.mark.skipif(sys.platform != "linux", reason="It reads the core's size from /proc.")
def test_a_short_soak_loses_nothing(demo, cortex):
    output = demo.run("res://benchmarks/soak.tscn", "--", "--turns=200")
    assert "Soak of 200 turns" in output
    assert "ERROR" not in output, output
