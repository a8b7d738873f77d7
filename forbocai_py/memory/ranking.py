"""Score memories for recall. No I/O and no clock: the caller passes the time and the place."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..protocol import words
from ..protocol.definitions import MemoryConfig
from . import dates

Position = tuple[float, float, float]
Column = NDArray[np.floating[Any]]
DEFAULT_FLOOR = 0.15
_WORDS_WEIGHT = 0.6
_IMPORTANCE_WEIGHT = 0.3
# What each sign of a match adds to the cosine. benchmarks/quality.md says how these were fitted.
_WORDS, _ANSWER, _SUBJECT, _DATE, _WHEN, _LENGTH = 0.95, 0.48, 0.28, 0.4, 0.27, 0.13
# The share that a word counts for when it is so many memories earlier, in the same hour.
_NEARBY = {1: 0.7, 2: 0.5, -1: 0.5}
_SHORT, _LONG = 60, 240


class Traits(NamedTuple):
    """What scoring needs of a memory. `cosine` is None if it has no comparable vector."""

    id: int
    importance: float
    timestamp: float
    x: float | None
    y: float | None
    z: float | None
    pinned: bool
    cosine: float | None = None
    length: int = 0
    asks: bool = False
    start: str = ""


class Moment(NamedTuple):
    """When and where the agent is recalling."""

    now: float
    day_length: float
    position: Position | None


class Query(NamedTuple):
    """A question, the memories that have each of its words, and those that say when."""

    text: str
    having: dict[str, list[int]]
    dating: list[int]


def scores(
    memories: Sequence[Traits], query: Query, floor: float, config: MemoryConfig, moment: Moment
) -> dict[int, float]:
    """Return the score, from 0 to 1, of each memory that passes `floor`. They come in their order.

    Only a memory's own meaning and words count toward the floor.
    """
    if not memories:
        return {}

    def column(values: Any) -> Column:
        return np.fromiter(values, np.float64, len(memories))

    ids, times = column(m.id for m in memories), column(m.timestamp for m in memories)
    meaning = column(m.cosine or 0.0 for m in memories).clip(0, 1)

    near = {n: abs(np.roll(times, n) - times) <= moment.day_length / 24 for n in _NEARBY}
    for n, within in near.items():
        within[slice(n) if n > 0 else slice(n, None)] = False

    def earlier(values: Column, steps: int) -> Column:
        return np.asarray(np.roll(values, steps) * near[steps], np.float64)

    # Rarity is counted within one agent, so what others remember never changes a score.
    own, around, whole = np.zeros(len(ids)), np.zeros(len(ids)), 1e-9
    for having in query.having.values():
        rarity = math.log(1 + (len(ids) + 1) / (len(having) + 0.5))
        has = np.isin(ids, having) * rarity
        own += has
        around += np.max([has, *(earlier(has, n) * share for n, share in _NEARBY.items())], axis=0)
        whole += rarity if having else rarity / 4
    match = meaning + own / whole / 2
    # What follows a question that matches is likely to be its answer.
    asked = (match - match.mean()).clip(0) * column(m.asks for m in memories)
    total = (
        meaning
        + _WORDS * around / whole
        + _ANSWER * earlier(asked, 1)
        + _SUBJECT * column(_about(memories, query))
        + _DATE * (dated := dates.nearness(query.text, times))
        + _WHEN * np.isin(ids, query.dating)
        + _LENGTH * np.log(column(m.length for m in memories).clip(_SHORT, _LONG) / _SHORT)
    )
    weight = 1 - _IMPORTANCE_WEIGHT * (1 - column(m.importance for m in memories))
    fading = config.decay != "none"
    left = column(strength(m, config, moment) for m in memories) if fading else np.ones(len(ids))
    relevance = np.maximum(1 - (1 - meaning) * (1 - _WORDS_WEIGHT * own / whole), dated / 2)
    found = np.tanh(total * weight * 0.7) * left
    kept = relevance * left >= floor
    return dict(zip(ids[kept].astype(int).tolist(), found[kept].tolist(), strict=True))


def _about(memories: Sequence[Traits], query: Query) -> list[bool]:
    """A memory that starts with a name is mostly about that person, or is what they said."""
    firsts = {start: "".join(words.words(start)[:1]) for start in {m.start for m in memories}}
    named = [word for word in query.having if word in firsts.values()]
    return [len(named) == 1 and firsts[memory.start] == named[0] for memory in memories]


def strength(memory: Traits, config: MemoryConfig, moment: Moment) -> float:
    """Return how much of a memory is left, from 1 down to 0."""
    if config.decay == "none" or memory.pinned:
        return 1.0
    # Setting the clock back can put `now` before the memory was formed.
    steps = max(0.0, moment.now - memory.timestamp) / moment.day_length
    if config.decay == "importance":
        steps *= 1 - memory.importance
    elif config.decay == "distance":
        steps = 0.0
        if moment.position and memory.x is not None:
            place = (memory.x, memory.y or 0.0, memory.z or 0.0)
            steps = math.dist(moment.position, place) / config.decay_distance
    return math.pow(1 - config.decay_rate, steps)
