"""What a look-up finds."""

from collections.abc import Sequence
from enum import IntEnum, auto
from typing import NamedTuple

from ..protocol.messages import Memory


class Finding(IntEnum):
    """A fact `SETTLES` the question, `LIKELY` does, or is only `RELATED` to it.

    With no fact, the answer is `UNKNOWN`, the agent's `OWN` affair, or the question is `VAGUE`.
    The line may also be a `REQUEST`, or `TALK`.
    """

    SETTLES = auto()
    LIKELY = auto()
    RELATED = auto()
    UNKNOWN = auto()
    OWN = auto()
    VAGUE = auto()
    REQUEST = auto()
    TALK = auto()


class Answer(NamedTuple):
    """`fact` is a sentence that the agent could say. Any rewording must keep its `terms`.

    `score` is 1 for what was worked out, and less for what was found by likeness.
    """

    finding: Finding
    fact: str = ""
    terms: Sequence[str] = ()
    sources: Sequence[Memory] = ()
    score: float = 1.0

    def plus(self, other: "Answer") -> "Answer":
        """Return both answers as one."""
        terms, sources = [*self.terms, *other.terms], [*self.sources, *other.sources]
        return self._replace(fact=f"{self.fact} {other.fact}".strip(), terms=terms, sources=sources)


def settled(fact: str, *terms: str) -> Answer:
    """Return a fact that code has worked out."""
    return Answer(Finding.SETTLES, fact, terms)
