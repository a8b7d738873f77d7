"""What a line has to say. Code settles that before any model words it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from ..logic.parameters import numbers
from ..protocol import words


class Aim(StrEnum):
    """training/speaker/data/README.md says what the tuned model does for each, by its name."""

    WRITTEN = "written line"
    ADD = "add to a written line"
    ANSWER = "answer"
    UNKNOWN = "admit ignorance"
    ASK = "ask back"
    CHAT = "chat"
    CANNOT = "turn down"
    AGREE = "agree"
    REFUSE = "refuse"
    SAY = "follow the instruction"
    THINK = "think"


@dataclass(frozen=True)
class Plan:
    """`content` is the fact, deed or instruction to word, and the line must have all its `terms`.

    `plain` is said where no model speaks. `notes` are the orders that the agent is under.
    """

    aim: Aim
    content: str = ""
    plain: str = ""
    terms: Sequence[str] = ()
    notes: Sequence[str] = ()

    def has_terms(self, line: str) -> bool:
        """Whether `line` has each term, as a number or by the last word of a name."""
        said, counts = words.stems(line) | set(words.words(line)), set(numbers(line))
        return all(
            counts.issuperset(numbers(term))
            if term[:1].isdigit()
            else not said.isdisjoint(map(words.stem, words.words(term)[-1:] or words.words(line)))
            for term in self.terms
        )

    def is_met(self, line: str, heard: str) -> bool:
        """Whether `line` has the terms or, if there are none, some of what was not `heard`."""
        news = words.stems(self.plain) - words.stems(heard)
        return self.has_terms(line) and bool(self.terms or not news or news & words.stems(line))
