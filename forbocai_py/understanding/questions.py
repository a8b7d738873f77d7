"""Tell what an English sentence asks for, by a linear model over its words and meaning."""

from collections.abc import Sequence
from enum import StrEnum, auto
from typing import NamedTuple

import numpy as np

from ..protocol.vectors import Embeds, Vector, weights
from .parts import softmax
from .word_tagger import buckets


class Kind(StrEnum):
    """training/questions/data/README.md says what each stands for."""

    TALK = auto()
    OPINION = auto()
    INTRO = auto()
    DO = auto()
    NEED = auto()
    ABOUT = auto()
    HAVE = auto()
    LIST = auto()
    MORE = auto()
    BEST = auto()
    COMPARE = auto()
    SAME = auto()
    STOCK = auto()
    FACT = auto()
    NAME = auto()
    SELF = auto()
    MYNAME = auto()
    TOLD = auto()
    DID = auto()
    MINE = auto()
    WEATHER = auto()
    TIME = auto()
    PLACE = auto()
    NEARBY = auto()


NO_QUESTION = (Kind.TALK, Kind.OPINION, Kind.INTRO, Kind.DO)
ASPECTS = (
    *("", "price", "reward", "power", "defence", "weight", "size", "speed", "duration"),
    *("difficulty", "place", "maker", "material", "effect", "weakness", "type"),
)
DIRECTIONS = (0, 1, -1)
# The model's outputs are these, one after another.
HEADS = (len(Kind), len(ASPECTS), len(DIRECTIONS))
_LIKELY_ASPECT, _POSSIBLE_KIND = 0.45, 0.08


class Question(NamedTuple):
    """`direction` is 1 or -1 where the player wants the most or the least of the `aspect`.

    `chance` is the probability of the `kind`, and `runner_up` another kind that it may well be.
    `asks` is the probability that it wants to know anything.
    """

    text: str
    kind: Kind
    aspect: str = ""
    direction: int = 0
    chance: float = 1.0
    runner_up: Kind | None = None
    asks: float = 1.0

    def differs_from(self, examples: Sequence["Question"]) -> bool:
        """Whether it plainly asks something else than all of `examples`."""
        alike = [each for each in examples if self.kind in (each.kind, each.runner_up)]
        if self.kind == Kind.FACT:
            # "How heavy is it?" beside five ways to ask the price.
            aspects = {each.aspect for each in examples}
            return bool(self.aspect) and len(aspects) == 1 and not aspects & {"", self.aspect}
        if self.kind == Kind.LIST:
            return bool(self.aspect and alike) and not any(each.aspect for each in alike)
        if self.kind == Kind.HAVE:
            lists = all(each.kind == Kind.LIST for each in examples)
            return lists and bool(examples)
        return not alike


def default_model(embedder: Embeds | None) -> Embeds | None:
    """Return the embedding model that `question_of` was trained on, if it is loaded."""
    return embedder.encoder.plain if embedder and embedder.encoder else None


def question_of(text: str, embedder: Embeds | None) -> Question:
    """Return what `text` asks. `embedder` is the default model, or else its words alone decide."""
    model = weights("reader-questions")
    rows = model["words"][buckets(text)]
    logits: Vector = rows.sum(0) / np.float32(len(rows) ** 0.5)
    if embedder:
        logits = logits + embedder.embed(text) @ model["meaning"] + model["bias"]
    kinds, aspects, directions = map(softmax, np.split(logits, np.cumsum(HEADS)[:-1]))
    second, first = kinds.argsort()[-2:]
    kind, runner_up = list(Kind)[first], list(Kind)[second]
    aspect = ASPECTS[int(aspects.argmax())] if aspects.max() >= _LIKELY_ASPECT else ""
    # Nobody asks for the best without a direction.
    least = int(kind in (Kind.BEST, Kind.MORE, Kind.NEED) and bool(aspect))
    direction = DIRECTIONS[least + int(directions[least:].argmax())]
    possible = runner_up if kinds[second] >= _POSSIBLE_KIND else None
    asks = sum(float(p) for each, p in zip(Kind, kinds, strict=True) if each not in NO_QUESTION)
    return Question(text, kind, aspect, direction, float(kinds[first]), possible, asks)
