import functools
import itertools

import numpy as np
from pytest_bdd import given, parsers, scenarios, then, when

from forbocai_py import Agent, Rule
from forbocai_py.cortex.engine import Sampling
from forbocai_py.speech import voice

scenarios("agent.feature")


@given("the player holds a pass")
def _(story):
    story.context = {"playerHasPass": True}


@given(parsers.parse('it carries "{item}"'))
def _(story, item):
    story.agent.set_state({"inventory": [item]})


@then(parsers.parse("it remembers nothing and has {hp:d} hp"))
def _(story, hp):
    assert (len(story.agent.memory), story.agent.get_state()["hp"]) == (0, hp)


@then("the agent answers")
def _(story):
    assert story.reply.error is None
    assert any(letter.isalpha() for letter in story.reply.dialogue)


@then(parsers.parse('the model was reminded that "{text}"'))
def _(story, text):
    assert text in story.reply.thought.prompt


@then("wary replies are likelier than from a friendly merchant who was never cheated")
def _(story, cortex, embedder, monkeypatch):
    """One line from so small a model proves little, so seeded samples are compared."""
    axis = embedder.embed("I do not trust you, cheat.") - embedder.embed("Gladly, my friend!")

    def wariness(persona, memories, seed):
        monkeypatch.setattr(voice, "Sampling", functools.partial(Sampling, seed=seed))
        agent = Agent.create(cortex, persona)
        for text in memories:
            agent.memory.store(text, importance=0.9)
        return axis @ embedder.embed(agent.process(story.reply.thought.input).dialogue)

    merchants = [("a suspicious merchant", ["The player cheated me"]), ("a friendly merchant", [])]
    scores = [
        wariness(*merchant, seed) for merchant, seed in itertools.product(merchants, range(40))
    ]
    assert np.mean(scores[:40]) > np.mean(scores[40:]) + 0.03


@then(parsers.parse('the action is "{kind}"'))
def _(story, kind):
    assert [action.type for action in story.emitted["action_decided"]] == [kind]
    assert story.reply.action.type == kind


@then(parsers.parse('the request is refused with "{reason}"'))
def _(story, reason):
    assert (story.reply.rejection.reason, story.reply.action.type) == (reason, "IDLE")


@when(parsers.parse('the game overrides its reply to "{line}" with "{dialogue}"'))
def _(story, line, dialogue):
    stop = story.agent.on("action_decided", lambda _: story.agent.override({"dialogue": dialogue}))
    story.reply = story.agent.process(line)
    stop()


@then(parsers.parse('only "{dialogue}" is heard'))
def _(story, dialogue):
    assert (story.emitted["dialogue_chunk"], story.reply.dialogue) == ([dialogue], dialogue)


@when(parsers.parse('the game forces a move to the "{place}" that the Bridge would refuse'))
def _(story, place):
    story.move = {"type": "MOVE", "target": place}
    story.bridge.add_rule(Rule(actions=["MOVE"], require="false"))
    assert not story.bridge.validate(story.move).valid
    story.agent.override({"action": story.move})


@then("the game has received that move")
def _(story):
    received = [{"type": a.type, "target": a.target} for a in story.emitted["action_decided"]]
    assert received == [story.move]


@then(parsers.parse('its last thought shows the choice of "{kind}" and the memory'))
def _(story, kind):
    thought = story.agent.thoughts[-1]
    assert (thought.candidates[0].type, thought.verdict.valid) == (kind, True)
    assert f"Chose {kind}" in str(thought)
    assert [memory.text for memory in thought.memories] == [story.agent.memory.all()[0].text]


@then("a thought was emitted with the model's raw output")
def _(story):
    (thought,) = story.emitted["thought_emitted"]
    # An unfinished line is given a full stop.
    assert (said := story.reply.dialogue.rstrip(".")) and said in thought.raw_output
