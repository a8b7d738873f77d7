"""A small classifier, fitted to a designer's examples when the agent is made.

It is ridge regression on four views of a line: its meaning, its letters, its pairs of words, and
the meaning of its first word of substance, which in a request is nearly always the verb.
"""

import itertools
import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..protocol import words
from ..protocol.vectors import Embeds, Vector
from .parts import unit

# Each view's share of the likeness of two lines.
_MEANING, _VERB, _LETTERS, _PAIRS = 0.58, 0.1, 0.18, 0.14
_RIDGE = 0.4
# Fitting costs the cube of this. Further examples still count toward closeness.
_MOST_FITTED = 1_000
_CONNECTIVES = frozenset({"want", "need", "like", "let's", "go", "hey", "ok", "okay", "help"})


class Likeness(NamedTuple):
    """For each class: its `score` among the others, and how `close` the line is to its texts."""

    score: Vector
    close: Vector


def verb(text: str) -> str:
    """Return the first word of substance in `text`."""
    telling = words.telling(text)
    return next((word for word in telling if word not in _CONNECTIVES), "".join(telling[:1]))


def _letters(text: str) -> set[str]:
    padded = [f" {word} " for word in words.telling(text) or words.words(text)]
    return {w[i : i + n] for w in padded for n in (3, 4) for i in range(len(w) - n + 1)}


def _pairs(text: str) -> set[str]:
    return set(map("+".join, itertools.pairwise(["^", *words.words(text)])))


class Classifier:
    """The first text of each of `classes` is its name, which counts double."""

    def __init__(self, classes: Sequence[Sequence[str]], embedder: Embeds | None) -> None:
        self._embedder = embedder
        each = max(3, _MOST_FITTED // len(classes))
        texts = [text for group in classes for text in group[:each]]
        owners = np.repeat(np.arange(len(classes)), [len(group[:each]) for group in classes])
        targets = np.eye(len(classes), dtype=np.float32)[owners]
        targets[np.flatnonzero(np.diff(owners, prepend=-1))] *= math.sqrt(2)
        counts = Counter(gram for text in texts for gram in sorted(_letters(text) | _pairs(text)))
        self._columns = {gram: column for column, gram in enumerate(counts)}
        self._rarity = {gram: math.log(1 + len(texts) / (n + 1)) for gram, n in counts.items()}
        self._rarest = math.log(1 + len(texts))
        views = [np.array(view) for view in zip(*map(self._views, texts), strict=True)]
        kernel = sum(share * view @ view.T for share, view in zip(self._shares, views, strict=True))
        weights = np.linalg.solve(kernel + _RIDGE * np.eye(len(texts)), targets).astype(np.float32)
        self._weights = [
            share * weights.T @ v for share, v in zip(self._shares, views, strict=True)
        ]
        self._means = [unit(targets.T @ view) for view in views]
        self._starts = np.cumsum([0, *map(len, classes)])[:-1]
        every = [text for group in classes for text in group]
        self._examples = np.array([embedder.embed(text) for text in every]) if embedder else None
        self._spellings = [] if embedder else list(map(_letters, every))

    @property
    def _shares(self) -> tuple[float, ...]:
        return (_LETTERS, _PAIRS, _MEANING, _VERB) if self._embedder else (0.7, 0.3)

    def compare(self, text: str) -> Likeness:
        """Return how like each class `text` is."""
        views = self._views(text)
        score = np.sum([w @ view for w, view in zip(self._weights, views, strict=True)], axis=0)
        if self._examples is None:
            grams = _letters(text)
            overlaps = [
                len(grams & s) / (math.sqrt(len(grams) * len(s)) or 1) for s in self._spellings
            ]
            return Likeness(
                score, np.maximum.reduceat(np.array(overlaps, np.float32), self._starts)
            )
        letters, _, meaning, verbs = (m @ view for m, view in zip(self._means, views, strict=True))
        # The mean generalises best, but an example that is nearly the line itself should count.
        nearest = np.maximum.reduceat(self._examples @ views[2], self._starts)
        return Likeness(score, 0.74 * np.maximum(meaning, nearest - 0.1) + 0.13 * (verbs + letters))

    def _views(self, text: str) -> list[Vector]:
        views = [self._counted(_letters(text)), self._counted(_pairs(text))]
        if self._embedder:
            views += [self._embedder.embed(text), self._embedder.embed(verb(text) or text)]
        return views

    def _counted(self, grams: set[str]) -> Vector:
        row = np.zeros(len(self._columns), np.float32)
        known = [gram for gram in grams if gram in self._columns]
        row[[self._columns[gram] for gram in known]] = [self._rarity[gram] for gram in known]
        size = math.sqrt(float(row @ row) + (len(grams) - len(known)) * self._rarest**2)
        return row / np.float32(size or 1)
