"""Lore: what agents know from files. It comes from the scene, and is in no save."""

import functools
import heapq
import math
import threading
import time
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress

import numpy as np

from ..protocol import words
from ..protocol.definitions import Lore
from ..protocol.errors import ForbocError
from ..protocol.messages import Memory
from ..protocol.vectors import Embeds, Vector
from .passages import Passage, passages

_EMBEDDED_PER_SEARCH, _EMBEDDED_AT_ONCE, _PAUSE = 6, 300, 0.001
_FLOOR = 0.3


class Book:
    """The passages of one text. Agents with the same lore share it."""

    def __init__(self, found: list[Passage]) -> None:
        self.passages = found
        self.texts = texts = [each.text for each in found]
        self._having: dict[str, list[int]] = {}
        self._vectors: dict[str, Vector] = {}
        self._reading: weakref.WeakSet[Embeds] = weakref.WeakSet()
        self.rows = np.array([each.table is not None for each in found], bool)
        for index, text in enumerate(texts):
            for stem in words.stems(text):
                self._having.setdefault(stem, []).append(index)

    def embed_all(self, embedder: Embeds) -> None:
        """Embed the start of the text now, and the rest of a long one in the background."""
        self._embed(embedder, range(min(len(self.texts), _EMBEDDED_AT_ONCE)))
        if len(self.texts) > _EMBEDDED_AT_ONCE and embedder not in self._reading:
            self._reading.add(embedder)
            name = "forbocai-lore"
            threading.Thread(
                target=self._embed_rest, args=[embedder], name=name, daemon=True
            ).start()

    def _embed_rest(self, embedder: Embeds) -> None:
        # The model may be closed meanwhile. The next one goes on from here.
        with suppress(ForbocError):
            for index in range(len(self.texts)):
                self._embed(embedder, [index])
                # A turn that waits for the model gets it now.
                time.sleep(_PAUSE)

    def _embed(self, embedder: Embeds, indices: Iterable[int]) -> Vector:
        """Work out the vectors of some passages, and return all. One that is not known is zero."""
        if embedder.name not in self._vectors:
            shape = (len(self.texts), len(embedder.embed(".")))
            self._vectors.setdefault(embedder.name, np.zeros(shape, np.float32))
        vectors = self._vectors[embedder.name]
        for index in indices:
            if not vectors[index].any():
                vectors[index] = embedder.embed(self.texts[index])
        return vectors

    def scores(self, query: str, embedder: Embeds | None) -> Vector:
        """Score each passage by words and meaning. Until all are embedded, words pick which are."""
        worded = np.zeros(len(self.texts), np.float32)
        lists = [self._having.get(stem, []) for stem in words.stems(query)]
        rarities = [math.log(1 + len(self.texts) / max(1, len(having))) for having in lists]
        for having, rarity in zip(lists, rarities, strict=True):
            worded[having] += 0.7 * rarity / (sum(rarities) or 1)
        if embedder is None or not self.texts:
            return worded
        likeliest = (-worded).argsort(kind="stable")[:_EMBEDDED_PER_SEARCH]
        meant = self._embed(embedder, likeliest) @ embedder.embed(query)
        return np.asarray(1 - (1 - meant.clip(0)) * (1 - worded), np.float32)


@functools.lru_cache(maxsize=256)
def _book(text: str, layout: str, name: str) -> Book:
    return Book(passages(text, layout, name))


def book(lore: Lore) -> Book:
    """Return the passages of `lore`, or raise `invalid_lore`."""
    return _book(lore.text, lore.format, lore.name)


def search(
    shelf: Sequence[Lore],
    query: str,
    embedder: Embeds | None,
    limit: int,
    *,
    rows: bool | None = None,
) -> list[Memory]:
    """Return the best passages as memories. A secret's has its condition in `metadata`.

    Where only the `rows` of tables are asked for, or only the rest, the faintest match counts.
    """
    found = []
    for number, each in enumerate(map(book, shelf)):
        scores = each.scores(query, embedder)
        places = np.flatnonzero(scores >= _FLOOR if rows is None else each.rows == rows)
        best = places[scores[places].argsort(kind="stable")[::-1][:limit]]
        found += [(float(scores[index]), int(index), number) for index in best]
    return [_memory(shelf, n, index, score) for score, index, n in heapq.nlargest(limit, found)]


def topical(shelf: Sequence[Lore]) -> Iterator[tuple[Passage, Callable[[], Memory]]]:
    """Yield each passage that has a subject, with what makes it a memory."""
    for number, lore in enumerate(shelf):
        for index, passage in enumerate(book(lore).passages):
            if passage.subject:
                yield passage, functools.partial(_memory, shelf, number, index, 1.0)


def _memory(shelf: Sequence[Lore], number: int, index: int, score: float) -> Memory:
    lore = shelf[number]
    passage = book(lore).passages[index]
    details: dict[str, object] = {"row": passage.table is not None, "heading": passage.heading}
    details["secrets"] = lore.when.strip() and [lore.when]
    return Memory(
        id=-1 - number - index * len(shelf),
        text=passage.text,
        type="lore",
        importance=0.7,
        timestamp=0,
        metadata={key: value for key, value in details.items() if value},
        score=min(1.0, score),
    )
