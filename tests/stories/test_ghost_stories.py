import math
import statistics

import pytest
from ghosting import in_this_project, planted
from PIL import Image
from pytest_bdd import parsers, scenarios, then, when

scenarios("ghost.feature")
FOLDER = "demo_project/dungeon/"


@when(parsers.parse('a ghost explores "{scene}"'))
def _(story, scene, tmp_path):
    batch = in_this_project([FOLDER + scene], [12345], tmp_path, goal="maximize exploration")
    (story.run,) = batch.runs


@then("it has walked all of it, and found nothing wrong")
def _(story):
    assert (story.run.outcome, story.run.findings) == ("finished", [])
    assert story.run.exploration_coverage >= 0.98


@then("it has the times to kill, and the curves of hit points and gold")
def _(story):
    balance = story.run.balance
    assert 0 < statistics.median(balance.time_to_kill["slime"]) < 60
    assert balance.resources["gold"][0][1] == 0 < balance.resources["gold"][-1][1]
    assert min(hp for _, hp in balance.resources["hp"]) < 100


@then("a potential dead end is flagged at the fault, after a minute there")
def _(story):
    (story.end,) = story.run.dead_ends
    assert math.dist(story.end.position, planted(story.run)) < 48
    assert (story.end.time > 60, "potential dead end" in story.end.message.lower()) == (True, True)


@then("that has a picture of the game")
def _(story):
    with Image.open(story.end.screenshot) as picture:
        assert len(picture.getcolors(2**24)) > 100


@when(parsers.parse("ghosts make for the exit of {count:d} dungeons"))
def _(story, count):
    story.batch = in_this_project([FOLDER + "dungeon.tscn"], range(count), goal="reach_exit")


@then("all are completed, each in its own time, and the average is given")
def _(story):
    times = [run.game_seconds for run in story.batch.runs]
    assert (story.batch.completion_rate, story.batch.failures, len(set(times))) == (1, 0, 10)
    assert story.batch.average_time == pytest.approx(statistics.mean(times), abs=0.01)
