"""Storing memories and finding them again."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import numpy as np
import pytest

from forbocai_py.protocol.errors import ForbocError

CHEATED = "The stranger paid me with counterfeit coins"
LIFE = [CHEATED, "Wolves howl in the northern forest", "My sister bakes bread every morning"]


def texts(memories):
    return [memory.text for memory in memories]


@pytest.fixture
def memory(village, embedder):
    village.embedder = embedder
    memory = village.memory()
    for text in LIFE:
        memory.store(text)
    return memory


@pytest.mark.parametrize(
    ("query", "index"), [("fake money", 0), ("dangerous animals", 1), ("family cooking", 2)]
)
def test_recall_goes_by_meaning(memory, query, index):
    assert memory.recall(query)[0].text == LIFE[index]


def test_a_rare_word_lifts_a_memory(memory):
    for name in ("Zorblat", "Zorblut", "Zorbleth"):
        memory.store(f"{name} owes me a favour")
    assert memory.recall("What about Zorblut?")[0].text.startswith("Zorblut")


def test_the_floor_drops_what_is_unrelated_and_the_limit_caps_the_rest(memory):
    assert memory.recall("quarterly spreadsheet software") == []
    everything = memory.recall("fake money", floor=0)
    assert [m.score for m in everything] == sorted((m.score for m in everything), reverse=True)
    assert len(everything) == 3
    assert memory.recall("fake money", limit=2, floor=0) == everything[:2]
    assert memory.recall("fake money", limit=0) == []


def test_importance_ranks_equal_matches_but_does_not_beat_relevance(memory):
    grave = memory.store(CHEATED, "sight", importance=1)
    memory.store(CHEATED, "rumour", importance=0)
    memory.store("The king is dead", importance=1)
    found = memory.recall("counterfeit coins", floor=0)
    assert found[0].id == grave.id
    assert texts(found[:3]) == [CHEATED] * 3


def test_words_alone_find_other_forms_and_ignore_accents(village):
    memory = village.memory()
    memory.store("Zoë cheated me at the café")
    memory.store("It is in the barn")
    assert texts(memory.recall("Is zoe cheating in the cafe?")) == ["Zoë cheated me at the café"]


def test_memories_stored_without_a_model_are_embedded_later(village, embedder):
    memory = village.memory()
    memory.store(CHEATED)
    assert memory.recall("fake money") == []
    village.embedder = embedder
    assert texts(memory.recall("fake money")) == [CHEATED]


def test_another_model_under_the_same_name_does_not_break_recall(village, embedder, memory):
    class Narrow:
        name = embedder.name

        def embed(self, text):
            return np.array([1, 0], np.float32)

    village.embedder = Narrow()
    assert texts(memory.recall("counterfeit")) == [CHEATED]


def test_a_memory_keeps_its_type_importance_and_time(village):
    memory, village.now = village.memory(), 42
    stored = memory.store("It rained", "observation", 0.25)
    assert (stored.type, stored.importance, stored.timestamp) == ("observation", 0.25, 42)
    assert memory.all() == [stored]


@pytest.mark.parametrize("when", [86_400, "1970-01-02T00:00:00", datetime(1970, 1, 2, tzinfo=UTC)])
def test_a_time_may_be_a_number_or_a_date(village, when):
    assert village.memory().store("It rained", timestamp=when).timestamp == 86_400


@pytest.mark.parametrize(
    ("event", "text"),
    [
        ({"description": "A bell rang", "times": 3}, "A bell rang"),
        ({"eventType": "DOOR_OPENED", "doorId": "north"}, "Door opened (door id: north)"),
        ({"type": "event", "data": {"event": "HIT", "by": ["Zoë"]}}, 'Hit (by: ["Zoë"])'),
    ],
)
def test_an_event_becomes_text_and_keeps_its_fields(village, event, text):
    memory = village.memory()
    memory.store(event)
    assert [(m.text, m.metadata) for m in memory.all()] == [(text, event)]


@pytest.mark.parametrize(
    "call",
    [
        lambda memory: memory.store("  "),
        lambda memory: memory.store({}),
        lambda memory: memory.store({"event": " "}),
        lambda memory: memory.store(3),
        lambda memory: memory.store("x" * 8001),
        lambda memory: memory.store("x", type=""),
        lambda memory: memory.store("x", importance=1.5),
        lambda memory: memory.store("x", timestamp=float("nan")),
        lambda memory: memory.store("x", timestamp="soon"),
        lambda memory: memory.recall(""),
        lambda memory: memory.recall("x", limit=-1),
        lambda memory: memory.recall("x", floor=2),
    ],
)
def test_bad_input_is_refused_and_stores_nothing(village, call):
    memory = village.memory()
    with pytest.raises(ForbocError, match=r"invalid_input|input_too_long"):
        call(memory)
    assert len(memory) == 0


@pytest.mark.parametrize(
    "text",
    [
        "'); DROP TABLE memories; --",
        'rope" OR agent:"1',
        "NEAR(rope lamp) AND NOT ^x*",
        "{text agent}: rope",
        "100% of ?1 and :name",
        "剣 🗡️ rope",
    ],
)
def test_query_syntax_is_only_text(village, text):
    village.memory("other").store("rope lamp memories text agent name")
    memory = village.memory()
    memory.store(text, importance=1)
    assert texts(memory.recall(text)) == texts(memory._weightiest(text, 5)) == [text]


def test_a_name_with_no_letters_matches_nothing(village):
    memory = village.memory()
    memory.store("The king is dead", importance=1)
    assert [memory._weightiest(name, 5) for name in ("", "***", '"', "a\0b")] == [[]] * 4


def test_unstorable_characters_are_replaced(village):
    assert village.memory().store("a\0b\ud83d").text == "a b?"


def test_agents_never_see_or_sway_each_other(village, memory):
    before = memory.recall("counterfeit coins")
    other = village.memory("bran")
    assert other.recall("counterfeit coins", floor=0) == other.all() == []
    assert not other.forget(before[0].id)
    for _ in range(5):
        other.store("coins coins coins", importance=1)
    assert memory.recall("counterfeit coins") == before
    assert memory._weightiest("coins", 5) == []


def test_a_new_agent_inherits_nothing_from_a_deleted_one(village, memory):
    with village.database.transaction() as connection:
        connection.execute("DELETE FROM agents")
    with pytest.raises(ForbocError, match="unknown_agent"):
        memory.store("Too late")
    assert village.memory("heir").recall("counterfeit", floor=0) == []


def test_a_forgotten_memory_is_gone(memory):
    first = memory.all()[0]
    assert [memory.forget(i) for i in (first.id, first.id, 2**70)] == [True, False, False]
    assert CHEATED not in texts(memory.recall("counterfeit", floor=0))


def test_the_latest_of_a_type_come_oldest_first(village):
    memory = village.memory()
    for index in range(6):
        memory.store(f"line {index}", "talk" if index % 2 else "other")
    assert texts(memory._latest("talk", 2)) == ["line 3", "line 5"]


def test_the_weightiest_memories_about_someone_need_no_query(village):
    memory = village.memory()
    for text, importance in [
        ("Ode waved", 0.2),
        ("Ode lied", 0.8),
        ("Ode saved me", 1),
        ("Fire", 1),
    ]:
        memory.store(text, importance=importance)
    assert texts(memory._weightiest("ode", 5)) == ["Ode saved me", "Ode lied"]


def test_threads_may_store_and_recall_together(village):
    memory = village.memory()
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda n: memory.recall(memory.store(f"word{n}").text), range(80))
        assert [texts(each) for each in found] == [[f"word{n}"] for n in range(80)]
