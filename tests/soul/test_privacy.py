"""What a Soul does not give away."""

import json

import pytest

from forbocai_py import ActionSpec, Agent, Feeling, Ipfs, Lore, Parameter

HIDDEN = {"description": "The player hid the crown in the well", "private": True}


def shared(agent, **options):
    return json.dumps(agent.export_soul(**options))


def test_what_a_player_typed_goes_only_on_request(wren, tmp_path):
    assert ("spiders" in shared(wren), len(wren.export_soul()["memories"])) == (False, 3)
    assert "spiders" in shared(wren, conversations=True)
    wren.publish_soul(Ipfs(folder=tmp_path / "public"))
    (published,) = (tmp_path / "public").iterdir()
    assert (b"river" in published.read_bytes(), b"spiders" in published.read_bytes()) == (
        True,
        False,
    )


def test_typed_words_that_effects_put_in_the_state_go_only_on_request():
    effects = ["nickname = name", "guests[name] = true", "dish = meal", "visits += 1"]
    parameters = [Parameter(name="name"), Parameter(name="meal", choices=["stew"])]
    actions = [
        ActionSpec(type="CHECK_IN", parameters=parameters, effects=effects),
        ActionSpec(type="SIGN", effects=["ledger = state.nickname"]),
    ]
    feelings = [Feeling(when='action.type == "CHECK_IN"', effects=["last = action.payload.name"])]
    agent = Agent.create(None, "", {"nickname": "friend"}, actions, feelings=feelings)
    agent.choose("CHECK_IN", {"name": "Jane Doe", "meal": "stew"})
    agent.choose("SIGN")
    assert json.dumps(agent.export_soul(conversations=True)["state"]).count("Jane Doe") == 4
    state = agent.export_soul()["state"]
    assert "Jane" not in shared(agent)
    assert (state["nickname"], state["dish"], state["visits"]) == ("friend", "stew", 1)


@pytest.mark.parametrize("forgotten", [False, True])
def test_talk_of_a_private_event_stays_at_home_even_once_the_event_is_forgotten(forgotten):
    agent = Agent.create()
    agent.observe(HIDDEN, 0.9)
    (event,) = agent.memory.all()
    agent.process("Is the crown still in the well?")
    agent.override({"dialogue": "I saw who hid that crown."})
    agent.process("Fine weather today")
    if forgotten:
        agent.memory.forget(event.id)
    soul = shared(agent, conversations=True)
    assert ("crown" in soul, "weather" in soul) == (False, True)


def test_talk_from_before_a_private_event_stays_at_home_too():
    agent = Agent.create()
    agent.process("I will drop the crown down the well")
    agent.observe(HIDDEN)
    assert "crown" not in shared(agent, conversations=True)


def test_a_secret_that_was_told_stays_at_home():
    agent = Agent.create(lore=[Lore(text="The password is heron.", when="trusted")])
    assert "heron" in agent.process("What is the password?", {"trusted": True}).dialogue
    assert "heron" not in shared(agent, conversations=True)
