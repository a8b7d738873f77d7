"""How memories fade, and which go when there are too many."""

import pytest


def left(village, memory, **moved):
    """Return each memory's share of its first score, after the clock or the agent has moved."""
    first = {found.text: found.score for found in memory.recall("bell", floor=0)}
    vars(village).update(moved)
    return {m.text: m.score / first[m.text] for m in memory.recall("bell", floor=0)}


@pytest.mark.parametrize(
    ("decay", "trivial", "vital"),
    [("none", 1, 1), ("temporal", 0.99**30, 0.99**30), ("importance", 0.99**30, 1)],
)
def test_thirty_days_take_their_toll(village, decay, trivial, vital):
    memory = village.memory(decay=decay)
    memory.store("trivial bell", importance=0)
    memory.store("vital bell", importance=1)
    expected = {"trivial bell": trivial, "vital bell": vital}
    assert left(village, memory, now=3000) == pytest.approx(expected)


def test_distance_fades_what_happened_far_away(village):
    memory = village.memory(decay="distance", decay_rate=0.5, decay_distance=10)
    memory.store("bell from nowhere")
    village.position = (0, 0, 0)
    memory.store("bell at home")
    expected = {"bell from nowhere": 1, "bell at home": 0.25}
    assert left(village, memory, position=(12, 0, 16), now=9000) == pytest.approx(expected)


def test_turning_the_clock_back_strengthens_nothing(village):
    memory = village.memory(decay="temporal")
    memory.store("bell")
    assert left(village, memory, now=-5000) == {"bell": 1}


def test_a_faded_memory_falls_under_the_floor_but_is_kept(village):
    memory = village.memory(decay="temporal", decay_rate=1)
    memory.store("bell", importance=1)
    village.now = 1
    assert memory.recall("bell") == memory._weightiest("bell", 5) == []
    assert len(memory) == 1


@pytest.mark.parametrize("decay", ["none", "temporal", "importance", "distance"])
def test_the_least_important_go_first(village, decay):
    kept = ["old", "new"]
    neighbour = village.memory("bran")
    neighbour.store("older still", importance=0, timestamp=0)
    memory = village.memory(decay=decay, max_memories=2)
    for text, importance, timestamp in [("dull", 0.1, 2), ("old", 0.9, 1), ("new", 0.5, 3)]:
        memory.store(text, importance=importance, timestamp=timestamp)
    assert [found.text for found in memory.all()] == kept
    assert {found.text for found in memory.recall("dull old new")} == set(kept)
    assert len(neighbour) == 1


def test_a_thousand_memories_are_kept_by_default(village):
    memory = village.memory()
    for index in range(1003):
        memory.store(f"day {index}")
    assert (len(memory), memory.all()[0].text) == (1000, "day 3")


def test_a_mind_full_of_weighty_memories_keeps_the_latest_trifles(village):
    memory = village.memory(max_memories=20)
    for number in range(20):
        memory.store(f"Murder {number}", importance=1)
    for number in range(10):
        memory.store(f"Cart {number}", importance=0.1)
    kept = [f"Murder {number}" for number in range(3, 20)] + ["Cart 7", "Cart 8", "Cart 9"]
    assert [found.text for found in memory.all()] == kept
