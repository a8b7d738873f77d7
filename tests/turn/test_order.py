"""What a call has asked for is not undone by what comes beside it."""

import math
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from forbocai_py import ActionSpec, Agent, Feeling, ForbocError, Law, Persona, World
from forbocai_py.host.commits import Commits

CHEAT = {"eventType": "CHEATED", "description": "The player cheated me."}


def test_a_change_to_one_entry_undoes_no_other():
    agent = Agent.create(feelings=Feeling.preset(), initial_state={"quests": {"mill": 1}})
    state, whole = agent.get_state(), agent.get_state()
    agent.observe(CHEAT)
    agent.set_state({"relationships": {"mira": 10}, "quests": {"well": 2}})
    state["gold"] = 5
    del state["quests"]["mill"]
    agent.set_state(state)
    found = [agent.get_state()[key] for key in ("gold", "quests", "relationships")]
    assert found == [5, {"well": 2}, {"player": -40, "mira": 10}]
    agent.set_state(whole)
    assert agent.get_state() == whole | {"gold": 5}


def test_a_changed_copy_of_another_agents_state_is_taken_whole():
    state = Agent.create(initial_state={"gold": 3}).get_state()
    state["fear"] = 9
    (other := Agent.create()).set_state(state)
    assert other.get_state() == state


def test_an_event_that_waits_for_an_earlier_turn_is_whole_in_a_save():
    world, deciding, saved = World(), threading.Event(), threading.Event()
    agent = Agent.create(id="hale", world=world, feelings=Feeling.preset())
    agent.on("thinking_started", lambda: (deciding.set(), saved.wait(60)))
    with ThreadPoolExecutor() as pool:
        pool.submit(agent.process, "Hello")
        assert deciding.wait(60)
        event = pool.submit(agent.observe, CHEAT)
        while len(agent._mind.queue.pending()) < 2 and not event.done():
            saved.wait(0.01)
        before, snapshot = agent.get_state()["relationships"], world.snapshot()
        saved.set()
    assert (before, agent.get_state()["relationships"]) == ({}, {"player": -40})
    world.restore(snapshot)
    assert (len(agent.memory), agent.get_state()["relationships"]) == (1, {"player": -40})


def test_feelings_can_still_follow_from_the_action_that_an_event_brings():
    law = Law(when='event.eventType == "RAID"', action="SULK")
    sulk = ActionSpec(type="SULK", effects=["relationships.player -= 30"])
    shame = Feeling(when='action.type == "SULK"', effects=["confidence -= 5"])
    agent = Agent.create(actions=[sulk], laws=[law], feelings=[*Feeling.preset(), shame])
    agent.observe({"eventType": "RAID"})
    assert [agent.get_state()[key] for key in ("mood", "confidence")] == ["suspicious", 45]


def test_a_context_may_hold_infinity_and_a_state_may_not():
    agent = Agent.create(actions=[ActionSpec(type="REST", when="enemy > 10")])
    assert agent.choose("REST", None, {"enemy": math.inf}).action.type == "REST"
    with pytest.raises(ForbocError, match="nan, under 'enemy'"):
        agent.choose("REST", None, {"enemy": math.nan})
    with pytest.raises(ForbocError, match="inf, under 'best'"):
        agent.set_state({"best": math.inf})


def test_a_new_game_starts_its_memories_at_the_start_of_the_games_clock():
    world = World()
    world.game_time = 500
    agent = Agent.create(persona=Persona(starting_memories=["Born here"]), world=world)
    world.new_game()
    assert (world.game_time, agent.memory.all()[0].timestamp) == (0, 0)


def test_effects_that_the_disk_refused_are_stored_before_the_agent_acts_again(tmp_path):
    with World(tmp_path / "world.db") as world:
        agent = Agent.create(id="marta", world=world, initial_state={"given": 0})
        commits, connection = Commits(world._database), world._database._connection
        change = {"path": ["given"], "operator": "+=", "value": 1}
        effects = {"step": 0, "changes": [change], "directives": []}
        connection.pragma("query_only", True)
        assert commits.add({"agent": "marta", "turn": "t", "effects": effects}).code == "file_error"
        assert commits.state(agent._mind.record, "marta")["given"] == 1
        with pytest.raises(ForbocError, match="file_error"):
            commits.require_room("marta", "next")
        connection.pragma("query_only", False)
        commits.require_room("marta", "next")
        commits.settle()
        assert agent.get_state()["given"] == 1
