"""The default model with our adapter."""

import pytest

from forbocai_py import ActionSpec, Agent, Cortex, Parameter, Persona
from forbocai_py.logic.parameters import numbers


@pytest.fixture(scope="module")
def tuned():
    with Cortex.init(timeout_ms=60_000) as cortex:
        yield cortex


@pytest.fixture
def smith(tuned):
    buy = ActionSpec(
        type="BUY",
        examples=["Sell me the {item}", "I'll buy a {item}"],
        parameters=[Parameter(name="item", choices_from="wares")],
        when="purse >= item.price",
    )
    persona = Persona(display_name="Borin", description="A gruff smith.")
    agent = Agent.create(tuned, persona, actions=[buy])
    wares = [{"id": "rope", "price": 1250}, {"id": "lamp", "price": 9}]
    agent.context_provider = lambda: {"wares": wares, "purse": 12}
    return agent


def test_it_words_a_fact_from_a_short_script(smith):
    reply = smith.process("Is the rope 5 gold? How much is the rope?")
    assert "Answer: The rope costs 1250" in reply.thought.prompt
    assert numbers(reply.thought.raw_output)[:1] == numbers(reply.dialogue) == [1250]


def test_small_talk_streams_and_ends_whole(smith):
    chunks = []
    smith.on("dialogue_chunk", chunks.append)
    reply = smith.process("Good morning to you!")
    assert "".join(chunks) == reply.dialogue and len(chunks) > 1
    assert reply.dialogue[-1] in ".!?" and reply.dialogue[:-1] in reply.thought.raw_output


def test_small_talk_does_not_start_as_the_last_line_did(smith):
    first, second = (smith.process("Nice forge.").dialogue.split()[:3] for _ in range(2))
    assert first != second


def test_what_was_said_to_one_player_is_not_in_anothers_prompt(smith):
    said = smith.process("Good morning!", {"speaker": "a"}).dialogue
    assert said not in smith.process("Nice forge.", {"speaker": "b"}).thought.prompt


def test_asking_the_model_directly_goes_without_the_adapter(smith, tuned):
    before = tuned.complete("Name a colour.", temperature=0, max_tokens=8).text
    smith.process("Hello there.")
    assert tuned.complete("Name a colour.", temperature=0, max_tokens=8).text == before
