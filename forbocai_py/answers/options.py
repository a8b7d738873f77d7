"""List all that an agent could reply with. The Selector then chooses among these options."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cached_property
from typing import NamedTuple

from ..logic.parameters import numbers
from ..memory.exchanges import Exchange
from ..protocol import words
from . import phrasing
from .recollection import Statement
from .records import Field, Record
from .subjects import Subjects

# Each thing's texts are embedded, so only this many are looked at closely.
_MOST_RECORDS, _MOST_FIELDS, _MOST_TABLES, _MOST_VALUES = 16, 16, 6, 48
_TEXT_CHARS, _TABLE_NAMES = 240, 4


class Move(StrEnum):
    """What a reply does. training/selector/data/README.md describes each."""

    CELL = auto()
    SUGGEST = auto()
    ABOUT = auto()
    STOCK = auto()
    LIST = auto()
    BUDGET = auto()
    OTHER = auto()
    MOST = auto()
    LEAST = auto()
    HIGHER = auto()
    LOWER = auto()
    COMPARE = auto()
    SENTENCE = auto()
    SAID = auto()
    VALUE = auto()
    TOTAL = auto()
    NOSUCH = auto()
    NAME = auto()
    MYNAME = auto()
    DID = auto()
    UNKNOWN = auto()
    OWN = auto()
    VAGUE = auto()
    DO = auto()
    GREET = auto()
    BYE = auto()
    INTRO = auto()
    THANKS = auto()
    PRAISE = auto()
    INSULT = auto()
    PLEASED = auto()
    DISMAY = auto()
    OKAY = auto()
    WAIT = auto()
    DECLINE = auto()
    RESOLVE = auto()
    TROUBLE = auto()
    NEWS = auto()
    SORRY = auto()
    PITY = auto()
    JOKE = auto()
    OPINION = auto()


# What the Speaker is told to do for each kind of small talk.
SMALL_TALK = {
    Move.OWN: "tell of yourself",
    Move.GREET: "greet back",
    Move.BYE: "say goodbye",
    Move.INTRO: "welcome them by name",
    Move.THANKS: "accept the thanks",
    Move.PRAISE: "accept the praise",
    Move.INSULT: "take offence",
    Move.PLEASED: "share their pleasure",
    Move.DISMAY: "admit that it is hard",
    Move.OKAY: "confirm",
    Move.WAIT: "give them time",
    Move.DECLINE: "accept the refusal",
    Move.RESOLVE: "encourage them",
    Move.TROUBLE: "sympathise",
    Move.NEWS: "remark on it",
    Move.SORRY: "forgive them",
    Move.PITY: "accept the kindness",
    Move.JOKE: "take the joke",
    Move.OPINION: "give your view",
}
_ALWAYS = (Move.NAME, Move.MYNAME, Move.DID, Move.UNKNOWN, Move.VAGUE, Move.DO, *SMALL_TALK)
OF_ONE_THING = (Move.CELL, Move.SUGGEST, Move.ABOUT, Move.STOCK)
DIRECTIONS = {Move.MOST: 1, Move.LEAST: -1, Move.HIGHER: 1, Move.LOWER: -1}


class Option(NamedTuple):
    """A `move` about some `records`, a column with that `title`, a `field` or a `statement`.

    For one of the game's values, `title` is its name.
    """

    move: Move
    records: Sequence[Record] = ()
    title: str = ""
    field: Field | None = None
    statement: Statement | None = None


@dataclass(frozen=True)
class Situation:
    """A player's `line`, their recent exchanges with the latest last, and what the agent knows.

    `likely` names the records that a search for the line found.
    """

    line: str
    past: Sequence[Exchange]
    records: Sequence[Record]
    statements: Sequence[Statement]
    values: Mapping[str, object]
    subjects: Subjects
    likely: Sequence[str] = ()

    @property
    def last(self) -> Exchange:
        """The exchange before this line, or an empty one."""
        return self.past[-1] if self.past else Exchange()

    @cached_property
    def options(self) -> list[Option]:
        """All that could be replied."""
        near = self._shortlist()
        found = [option for record in near for option in _of_record(record)]
        tables: dict[str, list[Record]] = {"".join(each.groups[:1]): [] for each in near}
        for record in self.records:
            tables.setdefault("".join(record.groups[:1]), []).append(record)
        for table in list(tables.values())[:_MOST_TABLES]:
            found += self._of_table(table)
        # Prose under a thing's name is among its notes already.
        noted = {note.value for record in near for note in record.notes}
        for each in {s.key: s for s in self.statements if s.key not in noted}.values():
            found.append(Option(Move.SAID if each.claimed else Move.SENTENCE, statement=each))
        found += [Option(Move.VALUE, title=name) for name in list(self.values)[:_MOST_VALUES]]
        if any(each.offered for each in near):
            found += [Option(Move.TOTAL), Option(Move.NOSUCH)]
        return [*found, *map(Option, _ALWAYS)]

    def texts(self, option: Option) -> tuple[str, str, str]:
        """Return what an option is about, under which title, and what it says of that."""
        if option.statement:
            return option.statement.topic, "", option.statement.key[:_TEXT_CHARS]
        if option.move == Move.VALUE:
            shown = phrasing.shown(self.values[option.title])
            return "", option.title, f"{option.title}: {shown}"[:_TEXT_CHARS]
        if not option.records:
            return "", "", ""
        first = option.records[0]
        if option.move not in OF_ONE_THING:
            names = ", ".join(each.name for each in option.records[:_TABLE_NAMES])
            return f"{' '.join(first.groups)}: {names}"[:_TEXT_CHARS], option.title, ""
        return first.name, option.title, text_of(option.field) if option.field else ""

    def _shortlist(self) -> Sequence[Record]:
        if len(self.records) <= _MOST_RECORDS:
            return self.records
        said, places = words.stems(self.line), {name: n for n, name in enumerate(self.likely)}
        meant = [*self.subjects.named(self.line)[:6], *self.subjects.recent[:4]]
        found = sorted((r for r in self.records if r.name in places), key=lambda r: places[r.name])
        rest = sorted(self.records, key=lambda each: (-len(said & each.stems), not each.offered))
        return list(dict.fromkeys([*meant, *found, *rest]))[:_MOST_RECORDS]

    def _of_table(self, table: list[Record]) -> Iterator[Option]:
        fields = [each for record in table[:_MOST_RECORDS] for each in record.fields]
        yield from (Option(move, table) for move in (Move.LIST, Move.OTHER, Move.COMPARE))
        if numbers(self.line) and (table[0].offered or table[0].of("price")):
            yield Option(Move.BUDGET, table)
        sized = {each.title for each in fields if each.size is not None}
        for title in list(dict.fromkeys(each.title for each in fields))[:_MOST_FIELDS]:
            moves = (Move.COMPARE, *DIRECTIONS) if title in sized else (Move.COMPARE,)
            yield from (Option(move, table, title) for move in moves)


def text_of(field: Field) -> str:
    """Return the text by whose meaning a field is found, or "" for a bare number."""
    if not field.is_text:
        return ""
    return (f"{field.title}: {field.value}" if field.title else field.value)[:_TEXT_CHARS]


def _of_record(record: Record) -> Iterator[Option]:
    yield Option(Move.ABOUT, [record])
    if record.offered:
        yield Option(Move.STOCK, [record])
    for field in [*record.fields[:_MOST_FIELDS], *record.notes[: _MOST_FIELDS // 2]]:
        for move in (Move.CELL, Move.SUGGEST):
            yield Option(move, [record], field.title, field)
