"""A callback may call any agent."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from forbocai_py import Agent


@pytest.mark.parametrize("count", [1, 2, 3])
@pytest.mark.parametrize("event", ["thinking_started", "action_decided", "dialogue_chunk"])
def test_agents_in_a_ring_each_make_the_next_one_speak(scripted, event, count):
    cortex, _ = scripted()
    agents = [Agent.create(cortex) for _ in range(count)]
    all_began, thread, inner = threading.Barrier(count), threading.local(), []

    def pass_on(to):
        if not hasattr(thread, "called"):
            thread.called = True
            all_began.wait(60)
            inner.append(to.process("And you?").dialogue)

    for agent, following in zip(agents, [*agents[1:], agents[0]], strict=True):
        agent.on(event, lambda *_, to=following: pass_on(to))
    with ThreadPoolExecutor(count) as pool:
        try:
            turns = [pool.submit(agent.process, "Hello") for agent in agents]
            assert [turn.result(60).dialogue for turn in turns] == inner == ["Aye."] * count
        finally:
            for agent in agents:
                agent.cancel()


def test_a_line_from_a_callback_still_waits_for_one_that_is_under_way(scripted, mid_line):
    cortex, _ = scripted("One two three four five six.", "Seven.", delay_ms=20)
    ann, bob, said = Agent.create(), Agent.create(cortex), []
    bob.on("dialogue_chunk", said.append)
    turn = mid_line(bob, "Hello")
    ann.on("action_decided", lambda _action: bob.say("count on"))
    ann.process("Hello")
    assert (turn.result().error, "".join(said)) == (None, "One two three four five six.Seven.")
