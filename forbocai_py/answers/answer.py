"""What a look-up finds."""

from collections.abc import Sequence
from typing import NamedTuple

from ..protocol.messages import Memory
from .options import Move


class Answer(NamedTuple):
    """`fact` is a sentence that the agent could say, if any. A rewording must keep its `terms`."""

    fact: str = ""
    terms: Sequence[str] = ()
    sources: Sequence[Memory] = ()
    move: Move = Move.UNKNOWN

    def plus(self, other: "Answer") -> "Answer":
        """Return both answers as one."""
        terms, sources = [*self.terms, *other.terms], [*self.sources, *other.sources]
        return self._replace(fact=f"{self.fact} {other.fact}".strip(), terms=terms, sources=sources)


def settled(fact: str, *terms: str) -> Answer:
    """Return a fact that code has worked out."""
    return Answer(fact, terms)
