"""A Soul is the same character wherever it goes."""

import json
from datetime import UTC, datetime
from pathlib import Path

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from forbocai_py import Agent, ForbocError, MemoryConfig, Safety, SoulPolicy, World
from forbocai_py.memory import rows
from forbocai_py.soul.format import schema

PUBLISHED = Path(__file__).parents[2] / "docs" / "soul.schema.json"
WHOLE = SoulPolicy(accept_state=["*"])
TEXTS = st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1).filter(
    lambda text: text.strip()
)
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(2**53) + 1, 2**53 - 1)
    | st.floats(allow_nan=False, allow_infinity=False)
    | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=6,
)


def game(now, day_length):
    world = World(day_length=day_length)
    world.game_time = now
    return world


def stored(agent):
    return rows.read(agent._mind.record)


def test_state_memories_recall_and_actions_are_the_same(wren, mind, tmp_path):
    wren.export_soul(path := tmp_path / "wren.soul", conversations=True)
    actions = wren._mind.spec.actions
    twin = Agent.from_soul(path, mind, policy=WHOLE, actions=actions, world=game(1000, 100))
    assert repr(twin.get_state()) == repr(wren.get_state())
    assert (stored(twin), twin.soul_report.embedded, twin.id) == (stored(wren), 0, "wren")
    for query in ("water", "family", "What do I fear?"):
        assert twin.memory.recall(query, floor=0) == wren.memory.recall(query, floor=0)
    assert [twin.decide(line).action.type for line in ("Come on", "Hi")] == ["FOLLOW", "SPEAK"]
    assert twin.process("Hello").thought.prompt == wren.process("Hello").thought.prompt


@given(
    st.dictionaries(TEXTS.map("my".__add__), VALUES, max_size=4),
    st.lists(st.tuples(TEXTS, st.floats(0, 1), st.floats(-1e9, 1e9), st.booleans()), max_size=5),
    st.dictionaries(TEXTS.map("x-".__add__), VALUES, max_size=3),
)
def test_any_agent_survives_two_trips_with_fields_that_we_do_not_know(state, memories, unknown):
    agent = Agent.create(initial_state=state, world=game(50, 10))
    for text, importance, time, pinned in memories:
        agent.memory.store(text, "note", importance, time, pinned=pinned)
    soul = agent.export_soul() | unknown | {"trainingProof": "0xabc"}
    soul["memories"] = [memory | unknown for memory in soul["memories"]]
    unvetted = Safety(enabled=False)
    twin = Agent.from_soul(json.dumps(soul), policy=WHOLE, world=game(50, 10), safety=unvetted)
    assert repr(twin.get_state()) == repr(agent.get_state())
    assert [row._replace(carried={}) for row in stored(twin)] == stored(agent)
    again = twin.export_soul()
    for each in (soul, again):
        del each["exportedAt"]
        for memory in each["memories"]:
            del memory["timestamp"]
    assert again == soul


def test_ages_and_fading_survive_another_clock(mind):
    config = MemoryConfig(decay="temporal", decay_rate=0.2)
    agent = Agent.create(mind, memory=config, world=game(1000, 100))
    agent.memory.store("A wolf took a lamb", timestamp=700)
    twin = Agent.from_soul(agent.export_soul(), mind, world=game(5, 1200))
    assert twin.memory.all()[0].timestamp == pytest.approx(5 - 3 * 1200)
    assert twin.memory.recall("wolf")[0].score == pytest.approx(
        agent.memory.recall("wolf")[0].score
    )


def test_between_real_clocks_dates_stay():
    agent = Agent.create()
    agent.memory.store("We met", timestamp="2023-05-08T12:00:00Z")
    soul = agent.export_soul()
    assert soul["memories"][0]["timestamp"] == "2023-05-08T12:00:00.000Z"
    assert stored(Agent.from_soul(soul)) == stored(agent)


MARCH = datetime(2026, 3, 1, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    "time", ["2026-03-01T01:00:00+01:00", "2026-03-01", MARCH, MARCH * 1000, str(int(MARCH))]
)
def test_the_specifications_fields_are_enough(plain, mind, time):
    plain["memories"][0]["timestamp"], steps = time, []
    agent = Agent.from_soul(
        plain, mind, policy=WHOLE, world=game(0, 100), on_progress=lambda *step: steps.append(step)
    )
    assert [memory.timestamp for memory in agent.memory.all()] == pytest.approx([-1000, -100])
    assert [memory.text for memory in agent.memory.recall("trust issues")] == [
        "The player betrayed me"
    ]
    assert (steps, agent.get_state()["mood"]) == ([(2, 2)], "suspicious")


def test_another_model_of_the_same_name_is_found_out(wren, mind):
    soul = wren.export_soul(conversations=True)
    for memory in soul["memories"]:
        memory["embedding"].reverse()
    twin = Agent.from_soul(soul, mind, world=game(1000, 100))
    assert (twin.soul_report.embedded, stored(twin)) == (4, stored(wren))


def test_vectors_pass_through_a_game_with_no_embedding_model(wren, mind):
    passed = Agent.from_soul(wren.export_soul()).export_soul()
    assert Agent.from_soul(passed, mind).soul_report.embedded == 0


def test_the_published_schema_is_current_and_fits(wren, plain):
    assert json.loads(PUBLISHED.read_text("utf-8")) == schema()
    for soul in (wren.export_soul(sign=True), plain):
        jsonschema.validate(soul, schema())
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(plain | {"memories": [{}]}, schema())


def test_a_large_soul_is_not_pruned(plain):
    plain["memories"] = [plain["memories"][1] | {"text": f"Day {n}"} for n in range(1500)]
    agent = Agent.from_soul(plain, memory=MemoryConfig(max_memories=10))
    agent.memory.store("One more thing")
    assert len(agent.memory) == 1500


def test_the_persona_is_saved_and_a_new_game_ends_it(wren, plain):
    world = wren._world
    wren.import_soul(plain)
    saved = world.snapshot()
    world.new_game()
    assert wren.export_soul()["persona"] == "A ranger."
    world.restore(saved)
    assert "a chandler" in wren.process("Hello").thought.prompt
    assert (wren.get_state()["hp"], wren.export_soul()["id"]) == (40, "odo")


def test_an_agent_of_the_same_id_is_replaced_only_on_request(wren):
    soul, world = wren.export_soul(), wren._world
    wren.close()
    with pytest.raises(ForbocError, match="duplicate_agent_id"):
        Agent.from_soul(soul, world=world)
    assert len(Agent.from_soul(soul, world=world, id="wren").memory) == 3
