"""Follow which things a conversation has been about."""

from collections.abc import Sequence

from ..memory.exchanges import Exchange
from ..protocol import words
from ..understanding import DialogueState, Match, mentions, named
from .records import Record


class Subjects:
    """The stored dialogue state follows only the actions' choices, so `past` is played again.

    `groups` has what each recent line named, latest first, and `after` what is in focus once the
    new `line` has been heard.
    """

    def __init__(self, records: Sequence[Record], past: Sequence[Exchange], line: str) -> None:
        self._by_id = {each.choice.id: each for each in records}
        self._choices, self._line = [each.choice for each in records], line
        state = DialogueState()
        for exchange in past if records else ():
            state = state.after_hearing(exchange.heard, self._choices)
            state = state.after_saying(exchange.said, self._choices)
        self.groups = list(map(self._records, state.focus))
        self.recent = list(dict.fromkeys(each for group in self.groups for each in group))
        self.after = self._records(next(iter(state.after_hearing(line, self._choices).focus), []))
        self._named: dict[str, list[Record]] = {}

    def named(self, text: str) -> list[Record]:
        """Return what `text` names, by a name or by its kind."""
        if text not in self._named:
            ids = named(text, self._choices)
            ids = ids or DialogueState().focused([""]).after_hearing(text, self._choices).focus[0]
            said = words.stems(text)
            of_kind = (each for each in self._by_id.values() if each.kinds & said)
            self._named[text] = self._records(ids) or list(of_kind)
        return self._named[text]

    def singled_out(self) -> list[Record]:
        """Return the things that the line names beyond doubt."""
        spotted = mentions(self._line, self._choices, Match.WORD)
        spotted.sort(key=lambda each: each.match == Match.WORD)
        return self._records([each.choices[0].id for each in spotted if len(each.choices) == 1])

    def pair(self, table: Sequence[Record]) -> list[Record]:
        """Return the two things of `table` that the line most likely compares."""
        meant = dict.fromkeys([*self.singled_out(), *self.named(self._line), *self.recent])
        return [each for each in meant if each in table][:2]

    def _records(self, ids: Sequence[str]) -> list[Record]:
        return [self._by_id[each] for each in dict.fromkeys(ids) if each in self._by_id]
