"""Score memories for recall. No I/O and no clock: the caller passes the time and the place."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ..protocol.definitions import MemoryConfig

Position = tuple[float, float, float]
DEFAULT_FLOOR = 0.15
_WORDS_WEIGHT = 0.6
_IMPORTANCE_WEIGHT = 0.3


class Traits(NamedTuple):
    """What scoring needs of a memory. `cosine` is None if it has no comparable vector."""

    id: int
    importance: float
    timestamp: float
    x: float | None
    y: float | None
    z: float | None
    cosine: float | None


class Moment(NamedTuple):
    """When and where the agent is recalling."""

    now: float
    day_length: float
    position: Position | None


def word_scores(matches: Sequence[Sequence[int]], total: int) -> dict[int, float]:
    """Return each memory's share of the query's words, rare words counting most.

    `matches` lists, for each word, the memories that have it. Rarity is counted within one agent,
    so that what other agents remember never changes a score.
    """
    weights = [math.log(1 + (total + 1) / (max(len(ids), 1) + 0.5)) for ids in matches]
    whole = sum(weights)
    scores: dict[int, float] = {}
    for ids, weight in zip(matches, weights, strict=True):
        for memory_id in ids:
            scores[memory_id] = scores.get(memory_id, 0.0) + weight / whole
    return scores


def strength(memory: Traits, config: MemoryConfig, moment: Moment) -> float:
    """Return how much of a memory is left, from 1 down to 0."""
    # Setting the clock back can put `now` before the memory was formed.
    days = max(0.0, moment.now - memory.timestamp) / moment.day_length
    steps = 0.0
    if config.decay == "temporal":
        steps = days
    elif config.decay == "importance":
        steps = days * (1 - memory.importance)
    elif config.decay == "distance" and moment.position and memory.x is not None:
        place = (memory.x, memory.y or 0.0, memory.z or 0.0)
        steps = math.dist(moment.position, place) / config.decay_distance
    return math.pow(1 - config.decay_rate, steps)


def relevance(memory: Traits, words: float) -> float:
    """Return how well a memory answers the query, from 0 to 1: either kind of match can lift it."""
    meaning = min(1.0, max(0.0, memory.cosine or 0.0))
    return 1 - (1 - meaning) * (1 - _WORDS_WEIGHT * words)


def weight(memory: Traits) -> float:
    """Return the factor that importance puts on a memory's relevance."""
    return 1 - _IMPORTANCE_WEIGHT * (1 - memory.importance)
