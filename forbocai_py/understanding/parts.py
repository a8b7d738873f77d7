"""A part of a player's line: a sentence, or a piece of one that does one thing."""

import re
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ..protocol.vectors import Vector

# What the taggers label: a word, a number or a mark.
WORD = re.compile(r"(?<![\w-])-\d+|[^\W_]+(?:(?<=\d)[.,]\d+)*|[^\w\s]")
CORRECTING = frozenset(
    {"no", "not", "mean", "meant", "actually", "sorry", "wait", "rather", "instead", "make"}
)


class Act(IntEnum):
    """What a part does. ACCEPT is a yes that sets a deed going, and AGREE is any other yes."""

    REQUEST = 0
    ACCEPT = 1
    AGREE = 2
    HAGGLE = 3
    QUESTION = 4
    BROWSE = 5
    DECLINE = 6
    WITHDRAWN = 7
    CHAT = 8


class Role(IntEnum):
    """What a word gives to an action. MORE goes on with the VALUE before it."""

    NONE = 0
    VALUE = 1
    MORE = 2
    COUNT = 3
    PRICE = 4


class Span(NamedTuple):
    """Words of one role, from the character `start` of their part up to `end`."""

    role: Role
    start: int
    end: int


@dataclass(frozen=True, eq=False)
class Part:
    """`acts` has the probability of each `Act`. `spans` is None if the tagger does not mark words.

    The tuned encoder gives a `vector` to compare with actions, and the score for `none` of them.
    """

    text: str
    acts: Vector
    spans: tuple[Span, ...] | None = None
    vector: Vector = field(default_factory=lambda: np.zeros(0, np.float32))
    none: float = 0.0

    @property
    def act(self) -> Act:
        """The likeliest act."""
        return Act(int(self.acts.argmax()))

    @property
    def yes(self) -> float:
        """The probability that it says yes."""
        return float(self.acts[Act.ACCEPT] + self.acts[Act.AGREE])

    def marked(self, role: Role) -> list[Span]:
        """Return its spans of one role."""
        return [span for span in self.spans or () if span.role == role]


def softmax(logits: Vector) -> Vector:
    """Turn scores into probabilities."""
    raised = np.exp(logits - logits.max())
    return np.asarray(raised / raised.sum(), np.float32)


def unit(rows: Vector) -> Vector:
    """Return each row at length 1."""
    return np.asarray(rows / (np.linalg.norm(rows, axis=-1, keepdims=True) + 1e-9), np.float32)
