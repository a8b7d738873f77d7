"""Lore: what agents know from files. It comes from the scene, and is in no save."""

import functools
import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from ..protocol import words
from ..protocol.definitions import Lore
from ..protocol.messages import Memory
from ..protocol.vectors import Embeds, Vector
from .passages import Passage, passages

_EMBEDDED_PER_SEARCH = 6
_FLOOR = 0.3


class Book:
    """The passages of one text. Agents with the same lore share it."""

    def __init__(self, found: list[Passage]) -> None:
        self.passages = found
        self.texts = texts = [each.text for each in found]
        self._having: dict[str, list[int]] = {}
        self._vectors: dict[str, dict[int, Vector]] = {}
        for index, text in enumerate(texts):
            for stem in words.stems(text):
                self._having.setdefault(stem, []).append(index)

    def embed(self, embedder: Embeds, indices: Sequence[int]) -> dict[int, Vector]:
        """Work out the vectors of some passages, and return all that are known."""
        vectors = self._vectors.setdefault(embedder.name, {})
        for index in indices:
            if index not in vectors:
                vectors[index] = embedder.embed(self.texts[index])
        return dict(vectors)

    def scores(self, query: str, embedder: Embeds | None) -> dict[int, float]:
        """Score by words and meaning. Until all are embedded, words choose which are."""
        if not self.texts:
            return {}
        found: Counter[int] = Counter()
        lists = [self._having.get(stem, []) for stem in words.stems(query)]
        rarities = [math.log(1 + len(self.texts) / max(1, len(having))) for having in lists]
        for having, rarity in zip(lists, rarities, strict=True):
            found.update(dict.fromkeys(having, 0.7 * rarity / sum(rarities)))
        if embedder is None:
            return dict(found)
        asked = embedder.embed(query)
        vectors = self.embed(embedder, [i for i, _ in found.most_common(_EMBEDDED_PER_SEARCH)])
        return {
            i: 1 - (1 - max(0.0, float(v @ asked))) * (1 - found[i]) for i, v in vectors.items()
        }


@functools.lru_cache(maxsize=256)
def _book(text: str, layout: str, name: str) -> Book:
    return Book(passages(text, layout, name))


def book(lore: Lore) -> Book:
    """Return the passages of `lore`, or raise `invalid_lore`."""
    return _book(lore.text, lore.format, lore.name)


def search(shelf: Sequence[Lore], query: str, embedder: Embeds | None, limit: int) -> list[Memory]:
    """Return the best passages as memories. A secret's has its condition in `metadata`."""
    found = [
        (score, index, number, lore)
        for number, lore in enumerate(shelf)
        for index, score in book(lore).scores(query, embedder).items()
        if score >= _FLOOR
    ]
    found.sort(key=lambda each: each[:3], reverse=True)
    return [_memory(shelf, number, index, score) for score, index, number, _ in found[:limit]]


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
