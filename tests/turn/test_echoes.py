"""A player's blocked words and markup are not said back, however they came in."""

import pytest

from forbocai_py import ActionSpec, Agent, Parameter, Persona, Safety

SAFETY = Safety(blocked_words=["grobnik"], deflection_lines=["Enough."])
ACTIONS = [
    ActionSpec(type="GREET", line="Hello, {speakerName}!"),
    ActionSpec(type="NAME", parameters=[Parameter(name="pet")], line="{pet} it is."),
    ActionSpec(type="TAKE", parameters=[Parameter(name="key", choices=["key[a]"])]),
]
MARKED = ["[b]Bo[/b]", "<B>Bo</B>", "<<b>b>Bo", "[[b]url=x]Bo"]


@pytest.fixture
def agent():
    return Agent.create(actions=ACTIONS, safety=SAFETY)


@pytest.mark.parametrize(("name", "said"), [("Sir Grobnik", "..."), *((m, "Bo") for m in MARKED)])
def test_in_the_speakers_name(agent, name, said):
    assert agent.choose("GREET", {}, {"speakerName": name}).dialogue == f"Hello, {said}!"


def test_in_the_payload_of_a_choice(agent):
    assert {agent.choose("NAME", {"pet": pet}).dialogue for pet in MARKED} == {"Bo it is."}
    for type, payload in (("NAME", {"pet": "grobnik"}), ("TAKE", {"key": "grobnik"})):
        reply = agent.choose(type, payload)
        assert (reply.action.type, reply.dialogue) == ("SPEAK", "Enough.")
    assert agent.choose("TAKE", {"key": "key[a]"}).action.payload == {"key": "key[a]"}


def test_in_a_strangers_soul(agent):
    lines = ["You grobnik", "[b]Hail[/b]"]
    persona = Persona(display_name="Grobnik", description="A cook. A grobnik.", sample_lines=lines)
    stranger = Agent.create(persona=persona)
    for text in ("He is a grobnik", "[i]Rain[/i] fell", "Gate [2] is shut"):
        stranger.memory.store(text)
    soul = stranger.export_soul()
    assert agent.import_soul(soul).notes == ["Memories with a blocked word were left out: 1."]
    assert agent.merge_soul(soul).added == 0
    taken = agent.export_soul()
    assert [memory["text"] for memory in taken["memories"]] == ["Rain fell", "Gate [2] is shut"]
    found = [taken[key] for key in ("displayName", "persona", "sampleLines")]
    assert found == ["", "A cook.", ["Hail"]]
