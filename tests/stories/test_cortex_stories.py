import json

import jsonschema
import pytest
from pytest_bdd import given, parsers, scenarios, then, when

from forbocai_py import Agent, Cortex, ForbocError
from forbocai_py.cortex import machine

scenarios("cortex.feature")

MONSTER = {
    "type": "object",
    "properties": {"name": {"type": "string"}, "hp": {"type": "integer", "minimum": 1}},
    "required": ["name", "hp"],
    "additionalProperties": False,
}


@when(parsers.parse('the game asks for the model "{name}"'))
def _(story, name):
    story.name, story.cortex = name, Cortex.init(model=name, timeout_ms=60_000)


@then("its file is in the cache")
def _(story):
    assert story.name in [model.name for model in Cortex.list_models() if model.cached]


@then(parsers.parse('it can continue "{prompt}"'))
def _(story, prompt):
    with story.cortex as cortex:
        completion = cortex.complete(prompt, max_tokens=4, seed=1)
        assert (completion.error, bool(completion.text), cortex.mode) == (None, True, "model")


@then("the catalogue lists three models, each with a size, a licence and capabilities")
def _():
    listed = [m.name for m in Cortex.list_models() if m.size and m.licence and m.capabilities]
    assert listed == ["smollm2-135m", "smollm2-360m", "smollm2-1.7b"]


@given(parsers.parse('the system prompt "{text}"'))
def _(story, text):
    story.system = text


@when(parsers.parse('the model is asked "{prompt}"'))
def _(story, cortex, prompt):
    story.completion = cortex.complete(prompt, system=story.system, max_tokens=32, temperature=0)


@then("the reply comes in several pieces, with no timeout")
def _(story):
    pieces = list(story.completion)
    assert len(pieces) > 1
    assert ("".join(pieces), story.completion.error) == (story.completion.text, None)


@then(parsers.parse('the reply mentions "{word}"'))
def _(story, word):
    assert word in story.completion.text


@when("the model is asked for a monster under a schema")
def _(story, cortex):
    story.completion = cortex.complete("Invent a monster.", schema=MONSTER, seed=1)


@then("the reply is JSON that fits the schema")
def _(story):
    assert jsonschema.Draft202012Validator(MONSTER).is_valid(json.loads(story.completion.text))


@given(parsers.parse("a machine with {size:d} MB of free memory"))
def _(cortex, monkeypatch, size):
    monkeypatch.setattr(machine, "available_memory", lambda: size << 20)


@then(parsers.parse('loading a model fails with "{code}"'))
def _(code):
    with pytest.raises(ForbocError, match=code):
        Cortex.init(model="smollm2-135m")


@then("a guard in Legacy Rules mode still opens the gate for a pass")
def _(gate):
    guard = Agent.create(Cortex.init(None, embedding_model=None), "a guard", actions=[gate])
    assert guard.process("Open the gate", {"playerHasPass": True}).action.type == gate.type


@when(parsers.parse("the model is given a long prompt and {time:d} ms to answer"))
def _(story, cortex, time):
    story.completion = cortex.complete("Sum these up: " + "17, " * 200, timeout_ms=time)


@then(parsers.parse('the reply is "{text}" with the error "{code}"'))
def _(story, text, code):
    assert (story.completion.text, story.completion.error) == (text, code)


@then("the agent's tokens are counted in the session's")
def _(story, cortex):
    usage = cortex.usage()
    assert 0 < usage.agents[story.agent.id].tokens <= usage.tokens


@then("with the limit set two tokens higher, the count stops there")
def _(story, cortex):
    cortex.token_limit = limit = cortex.usage().tokens + 2
    try:
        errors = [story.agent.process("Thank you, friend").error for _ in range(3)]
    finally:
        cortex.token_limit = None
    assert (errors[-1], cortex.usage().tokens) == ("token_limit", limit)
