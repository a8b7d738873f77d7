"""Tell which things a question is about, by their names or from the conversation."""

import re
from collections.abc import Sequence

from ..logic.facts import Facts
from ..memory.exchanges import Exchange
from ..protocol import words
from ..understanding import DialogueState, Kind, Match, Question, Resolver, mentions, named
from .ranking import ASKING
from .records import TITLES, Record

_PRONOUNS = words.stems("ones") | {"it", "its", "it's", "he", "she", "him", "her", "his", "one"}
_PLURALS = {"they", "them", "their", "those", "these", "each", "both", "two"}
_DEFINITE = re.compile(
    r"\b(?i:the|your|my|our|that|this) (\w+(?: \w+)?)|(?<=[a-z] )(?!I\b)([A-Z]\w+)"
)
# "The job" and "the price" are those of the thing in focus, where "the inn" is another thing.
_GENERAL = ASKING | words.stems(
    "item weapon piece job quest mission request work detail stat other first second third last "
    + " ".join(TITLES.values())
)


class Subjects:
    """The stored dialogue state follows only the actions' choices, so `past` is played again."""

    def __init__(
        self, records: Sequence[Record], past: Sequence[Exchange], line: str, facts: Facts
    ) -> None:
        self._by_id = {each.choice.id: each for each in records}
        self._choices, self._line, self._facts = [each.choice for each in records], line, facts
        self._state = DialogueState()
        for exchange in past if records else ():
            self._state = self._state.after_hearing(exchange.heard, self._choices)
            self._state = self._state.after_saying(exchange.said, self._choices)

    @property
    def focus(self) -> list[Record]:
        """The things that were named last, before this line."""
        return self._records(next(iter(self._state.focus), []))

    @property
    def recent(self) -> list[Record]:
        """The things that have been spoken of, latest first."""
        return self._records([each for group in self._state.focus for each in group])

    def named(self, text: str) -> list[Record]:
        """Return what `text` names, by a name or by its kind."""
        if ids := named(text, self._choices):
            return self._records(ids)
        short = DialogueState().focused([""]).after_hearing(text, self._choices).focus[0]
        said = words.stems(text)
        return self._records(short) or [r for r in self._by_id.values() if r.kinds & said]

    def of(self, question: Question) -> list[Record]:
        """Return what the question names, what it points to, or else what is in focus."""
        text, said = question.text, set(words.words(question.text))
        if question.kind == Kind.COMPARE:
            spotted = mentions(text, self._choices, Match.WORD)
            found = [each.choices[0].id for each in spotted if len(each.choices) == 1]
            both = [*self._records(found), *self.named(text), *self.named(self._line), *self.recent]
            return list(dict.fromkeys(both))[:2]
        if meant := self.named(text):
            whole = all(each.name.casefold() in text.casefold() for each in meant)
            return meant if whole else [r for r in self.recent if r in meant][:1] or meant
        picked = Resolver(self._choices, self._state, set(), self._facts, "en", None).picked(text)
        if picked and picked.choices and "one" in said:
            return self._records([each.id for each in picked.choices])
        after = self._state.after_hearing(self._line, self._choices)
        meant = self._records(next(iter(after.focus), []))
        if not said & (_PRONOUNS | _PLURALS) and self._names_another(text, meant):
            return []
        return meant if said & _PLURALS or len(meant) > 2 else meant[:1]

    @staticmethod
    def _names_another(text: str, meant: Sequence[Record]) -> bool:
        own = (
            f"{r.text} {' '.join(r.groups)} {' '.join(f.title for f in r.fields)}" for r in meant
        )
        general = _GENERAL | words.stems(" ".join(own))
        phrases = (words.stems("".join(pair)) for pair in _DEFINITE.findall(text))
        return any(phrase and not phrase & general for phrase in phrases)

    def _records(self, ids: Sequence[str]) -> list[Record]:
        return [self._by_id[each] for each in dict.fromkeys(ids) if each in self._by_id]
