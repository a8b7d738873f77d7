"""Which run the autosave resumes, when copies of a game were open at once."""

import itertools
from types import SimpleNamespace

import pytest

from forbocai_py import Agent, World
from forbocai_py.host.runs import Run

UNUSED_PIDS = itertools.count(2**22 + 1)


class Copy:
    def __init__(self, home):
        self.run = Run(SimpleNamespace(pid=next(UNUSED_PIDS), create_time=lambda: 1))
        self.world = World(self.run.begin(home, resume=True)[0])
        self.agent = Agent.create(id="borin", world=self.world, initial_state={"gold": 0})

    def close(self, gold=None):
        if gold:
            self.agent.set_state({"gold": gold})
        found = self.agent.get_state()["gold"]
        self.world.game_time = 99
        self.world.close()
        self.run.release()
        return found


@pytest.mark.parametrize("first_closes_last", [False, True])
@pytest.mark.parametrize(("earned", "resumed"), [((1, 0), 1), ((0, 2), 2), ((1, 2), 1)])
def test_the_second_copy_counts_only_if_the_first_stood_still(
    tmp_path, earned, resumed, first_closes_last
):
    plays = [(Copy(tmp_path), gold) for gold in earned]
    for copy, gold in reversed(plays) if first_closes_last else plays:
        copy.close(gold)
    assert [Copy(tmp_path).close() for _ in range(2)] == [resumed] * 2
    assert len(list(tmp_path.rglob("world.db"))) == 1


def test_a_second_copy_that_stays_open_does_not_come_back_later(tmp_path):
    first, second = Copy(tmp_path), Copy(tmp_path)
    first.close(1)
    third = Copy(tmp_path)
    second.close(2)
    assert (third.close(), Copy(tmp_path).close()) == (1, 1)
