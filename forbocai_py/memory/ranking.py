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


class Traits:
    """What scoring needs of some memories, a column for each trait.

    A row is an id, importance, timestamp, x, y, z and pinned. For `scores` it goes on with a cosine
    (None without a comparable vector), the text's length, whether it asks, and its first word.
    """

    def __init__(self, rows: Sequence[Sequence[Any]]) -> None:
        columns = list(zip(*rows, strict=True))
        columns += [()] * (11 - len(columns))
        self.starts: Sequence[str] = columns.pop()
        # None becomes NaN.
        numbers = [np.array(column, np.float64) for column in columns]
        self.ids, self.importance, self.times, self.x, self.y, self.z, self.pinned = numbers[:7]
        self.cosine, self.length, self.asks = numbers[7:]

    def by_id(self, values: Column, kept: NDArray[np.bool]) -> dict[int, float]:
        """Return the `values` that are `kept`, each under its memory's id."""
        return dict(zip(self.ids[kept].astype(int).tolist(), values[kept].tolist(), strict=True))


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
    memories: Traits, query: Query, floor: float, config: MemoryConfig, moment: Moment
) -> dict[int, float]:
    """Return the score, from 0 to 1, of each memory that passes `floor`. They come in their order.

    Only a memory's own meaning and words count toward the floor.
    """
    ids, times = memories.ids, memories.times
    if not len(ids):
        return {}
    meaning = np.nan_to_num(memories.cosine).clip(0, 1)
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
    asked = (match - match.mean()).clip(0) * memories.asks
    total = (
        meaning
        + _WORDS * around / whole
        + _ANSWER * earlier(asked, 1)
        + _SUBJECT * _about(memories.starts, query)
        + _DATE * (dated := dates.nearness(query.text, times))
        + _WHEN * np.isin(ids, query.dating)
        + _LENGTH * np.log(memories.length.clip(_SHORT, _LONG) / _SHORT)
    )
    weight = 1 - _IMPORTANCE_WEIGHT * (1 - memories.importance)
    left = strength(memories, config, moment)
    relevance = np.maximum(1 - (1 - meaning) * (1 - _WORDS_WEIGHT * own / whole), dated / 2)
    found = np.tanh(total * weight * 0.7) * left
    return memories.by_id(found, relevance * left >= floor)


def _about(starts: Sequence[str], query: Query) -> Column:
    """A memory that starts with a name is mostly about that person, or is what they said."""
    firsts = {start: "".join(words.words(start)[:1]) for start in set(starts)}
    named = [word for word in query.having if word in firsts.values()]
    matching = {start for start, first in firsts.items() if [first] == named}
    return np.fromiter(map(matching.__contains__, starts), np.float64, len(starts))


def strength(memories: Traits, config: MemoryConfig, moment: Moment) -> Column:
    """Return how much of each memory is left, from 1 down to 0."""
    steps = np.zeros(len(memories.ids))
    if config.decay in ("temporal", "importance"):
        # Setting the clock back can put `now` before the memory was formed.
        steps = (moment.now - memories.times).clip(0) / moment.day_length
        steps *= 1 - memories.importance * (config.decay == "importance")
    elif config.decay == "distance" and moment.position:
        places = np.nan_to_num(np.stack([memories.x, memories.y, memories.z], axis=1))
        away = np.hypot.reduce(places - moment.position, axis=1)
        steps = np.where(np.isnan(memories.x), 0, away) / config.decay_distance
    return np.where(memories.pinned, 1.0, (1 - config.decay_rate) ** steps)
