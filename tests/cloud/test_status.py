"""What a game may do when the Cloud Brain's status changes."""

import queue

from serving import publish

from forbocai_py import Agent, Cloud, Cortex, Law


def test_the_callback_may_play_a_turn_that_needs_the_server(brain):
    game, agents, done = brain.add_game(), queue.Queue(), queue.Queue()
    publish(game, [Law(action="WAVE")])

    def changed(_service, status, _message):
        done.put((status, agents.get(timeout=60).process("Hello").action.type))

    with (
        Cortex.init(None, embedding_model=None, timeout_ms=120_000) as cortex,
        Cloud(game.url, game.play, timeout_ms=60_000, on_change=changed) as cloud,
    ):
        agents.put(Agent.create(cortex, id="hale", cloud=cloud))
        assert done.get(timeout=60) == ("online", "WAVE")
