"""Steps that several features share. The model and the embeddings are real."""

from collections import defaultdict
from types import SimpleNamespace

import pytest
from pytest_bdd import given, parsers, when

from forbocai_py import ActionSpec, Agent, Bridge, Parameter, World


@pytest.fixture
def story():
    return SimpleNamespace(context={}, system=None, emitted=defaultdict(list))


@pytest.fixture
def gate():
    return ActionSpec(
        type="ALLOW_PASSAGE",
        description="Open the gate",
        examples=["Let me in"],
        when="playerHasPass",
    )


@given(parsers.parse('an agent who is "{persona}"'))
def _(story, cortex, gate, persona):
    trade = ActionSpec(
        type="TRADE", examples=["I want to buy a sword"], parameters=[Parameter(name="item")]
    )
    story.world, story.bridge = World(), Bridge([Bridge.require_ownership("TRADE")])
    story.agent = Agent.create(
        cortex, persona, {"hp": 85}, [gate, trade], bridge=story.bridge, world=story.world
    )
    for event in ("action_decided", "dialogue_chunk", "thought_emitted"):
        story.agent.on(event, story.emitted[event].append)


@given(parsers.parse('it remembers "{text}" as important'))
def _(story, text):
    story.agent.memory.store(text, importance=0.9)


@when(parsers.parse('the player says "{line}"'))
def _(story, line):
    story.reply = story.agent.process(line, story.context)
