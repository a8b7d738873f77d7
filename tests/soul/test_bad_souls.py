"""Each gets a clear error, and leaves the agent as it was."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from forbocai_py import Agent, ForbocError, World
from forbocai_py.memory import rows
from forbocai_py.protocol import limits


def nested(depth):
    return json.loads("[" * depth + "]" * depth)


def memory(soul, **fields):
    return soul | {"memories": [*soul["memories"], soul["memories"][0] | fields]}


def whole(agent):
    record = agent._mind.record
    return record.state, record.heritage, rows.read(record)


FAULTS = {
    "cut": (lambda s: json.dumps(s)[:-9], "invalid_soul: The Soul is cut short"),
    "empty": (lambda s: b"", "invalid_soul"),
    "list": (lambda s: b"[]", "not a Soul"),
    "picture": (lambda s: b"\x89PNG\r\n\x1a\n\xff", "invalid_soul"),
    "newer": (lambda s: {"formatVersion": 2}, "newer_soul"),
    "deep": (lambda s: s | {"extra": nested(40)}, "32 levels"),
    "deep memory": (lambda s: memory(s, metadata={"a": nested(40)}), "32 levels"),
    "bottomless": (lambda s: b"[" * 200_000, "32 levels"),
    "many lists": (lambda s: b"[]" * 1_000_001, "soul_too_large"),
    "many memories": (lambda s: s | {"memories": [{}] * 20_001}, "20,000 memories"),
    "NaN": (lambda s: json.dumps(memory(s, embedding=[float("nan")])), "memory 2 has NaN"),
    "huge number": (lambda s: memory(s, embedding=[1e39]), "too large"),
    "huge integer": (lambda s: memory(s, embedding=[10**400]), "memory 2"),
    "words for a vector": (lambda s: memory(s, embedding=["1"]), "not a list of"),
    "NaN in the state": (lambda s: s | {"state": {"hp": float("nan")}}, "under 'hp'"),
    "mood": (lambda s: s | {"state": {"mood": "giddy"}}, "mood"),
    "time": (lambda s: memory(s, timestamp="last week"), "memories.2.timestamp"),
    "blank": (lambda s: memory(s, text=" "), "memories.2.text"),
    "no persona": (lambda s: {k: v for k, v in s.items() if k != "persona"}, "persona"),
    "no file": (lambda s: "nowhere.soul", "soul_not_found"),
    "no source": (lambda s: None, "invalid_input"),
    "cut CID": (lambda s: "bafybeigdyrzt5sfp7udm7hu76uh7y26nf3", "invalid_cid"),
    "unknown CID": (lambda s: "bafybei" + "a" * 52, "soul_not_found"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_it_is_refused(wren, plain, fault):
    spoil, said = FAULTS[fault]
    before = whole(wren)
    for adopt in (wren.import_soul, wren.merge_soul):
        with pytest.raises(ForbocError, match=said):
            adopt(spoil(plain))
    assert whole(wren) == before


def test_an_oversized_file_is_refused_unread(tmp_path):
    with (tmp_path / "big.soul").open("wb") as file:
        file.truncate(2 * limits.SOUL_BYTES)
    with pytest.raises(ForbocError, match="limit of 128 MB"):
        Agent.from_soul(tmp_path / "big.soul")


def test_a_failure_halfway_leaves_nothing(wren, plain, mind, monkeypatch):
    def fail(*_arguments):
        raise ForbocError("disk_full", "No room.", "Make some.")

    before, world = whole(wren), World()
    monkeypatch.setattr(rows, "insert", fail)
    for adopt in (wren.import_soul, lambda soul: Agent.from_soul(soul, mind, world=world)):
        with pytest.raises(ForbocError, match="disk_full"):
            adopt(plain)
    assert (whole(wren), world._stored_ids()) == (before, [])


ODD = st.sampled_from([None, True, -1, 1e300, 2**62, "", "\0\ud800", [], [[]], {}, {"a": None}])
FIELDS = "id createdAt persona state memories signer gameTime dayLength memoryConfig embeddingModel"
FIELDS += " baseModelWeights exportedAt text embedding timestamp position metadata formatVersion"


@settings(max_examples=200, suppress_health_check=list(HealthCheck))
@given(st.sampled_from(FIELDS.split()), ODD, st.booleans())
def test_any_odd_value_is_refused_or_leaves_an_agent_that_works(plain, field, value, in_memory):
    soul = memory(plain, **{field: value}) if in_memory else plain | {field: value}
    world = World()
    world.game_time = 0
    try:
        agent = Agent.from_soul(json.dumps(soul), world=world)
    except ForbocError as error:
        assert error.code in ("invalid_soul", "newer_soul")
    else:
        assert agent.process("Who betrayed you?").error is None
        twin = Agent.from_soul(agent.export_soul(conversations=True))
        assert len(twin.memory) == len(agent.memory)
