"""State what is known of one thing, or of two."""

import itertools
import re
from collections.abc import Sequence

from ..logic.parameters import numbers
from ..protocol import words
from . import cells, phrasing
from .answer import Answer, settled
from .records import Field, Record

_NOTE_WORDS = 32
_COUNTS, _TASKS = ("quantity", "in stock", "stock"), ("objective", "goal", "task", "job")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_COMPARATIVES = {
    **{"price": ("cheaper", "dearer"), "weight": ("lighter", "heavier")},
    **{"power": ("weaker", "stronger"), "duration": ("shorter", "longer")},
    **{"difficulty": ("easier", "harder"), "reward": ("worse paid", "better paid")},
}


def stated(record: Record, field: Field, subject: str = "", *, introduced: bool = True) -> Answer:
    """Return one field or note as a sentence, about the record or else about `subject`."""
    subject, sources = subject or record.subject, [field.source()] if field.source else []
    value = field.value
    if field.title in _COUNTS and record.offered and value.isdigit():
        return _left(record, int(value))._replace(sources=sources)
    if field.is_fault and re.match(r"[Cc]annot (?!be\b)", value):
        value = f"You c{value[1:]}"
    does = field.aspect == "effect" and (len(value.split()) > 2 or cells.is_order(value))
    if not field.title or does or cells.is_sentence(value) or _stands_alone(field):
        task = bool(record.of("reward")) or field.title in _TASKS
        fact = cells.description(subject, value, record.name, introduced=introduced, task=task)
        return Answer(fact, (), sources)
    fact = cells.field(subject, field.title, field.aspect, value)
    return Answer(fact, _terms(field.value), sources)


def _stands_alone(field: Field) -> bool:
    """Whether the cell makes a sentence without its column's title."""
    return cells.is_predicate(field.value) or cells.is_clause(field.value)


def _terms(value: str) -> list[str]:
    plain = value.casefold() in ("yes", "no", "none")
    return _NUMBER.findall(value) or ([] if plain else words.content(value)[-1:])


def described(record: Record, subject: str = "") -> Answer:
    """Return what the thing is like: its first notes, or else its most telling fields."""
    told = record.telling or sorted(record.fields, key=lambda each: each.aspect == "type")
    if not told:
        return stock(record) if record.offered and not subject else Answer()
    lengths = itertools.accumulate(len(each.value.split()) for each in told[:2])
    kept = [each for each, n in zip(told, lengths, strict=False) if n <= _NOTE_WORDS] or told[:1]
    first = stated(record, kept[0], subject, introduced=bool(subject))
    return first.plus(stated(record, kept[1], record.pronoun)) if kept[1:] else first


def stock(record: Record) -> Answer:
    """Return how many there are, or that there is one and its price."""
    if (count := record.choice.stock) is not None:
        return _left(record, count)
    have, price = settled(f"I have {record.subject}."), record.of("price")
    return have.plus(stated(record, price, record.pronoun)) if price else have


def _left(record: Record, count: float) -> Answer:
    if count == 0:
        return settled(phrasing.agreed(record.subject, "is sold out"), "out")
    return settled(f"I have {phrasing.counted(count, record.name)} left.", str(count))


def compared(pair: Sequence[Record], title: str, direction: int) -> Answer:
    """Return how two things differ in a column, or else in the first that they do."""
    first, second = pair
    both = [(f, other) for f in first.fields if (other := second.titled(f.title))]
    both = [two for two in both if two[0].title == title or not title]
    both.sort(key=lambda two: (two[0].value == two[1].value, two[0].aspect in ("price", "type")))
    if not both or (not title and first.notes and second.notes):
        notes = [stated(each, each.notes[0], introduced=False) for each in pair if each.notes]
        return notes[0].plus(notes[1]).plus(settled("", pair[1].name)) if notes[1:] else Answer()
    ours, theirs = both[0]
    answer = stated(first, ours).plus(stated(second, theirs)).plus(settled("", second.name))
    sized = ours.size is not None and theirs.size is not None and ours.size != theirs.size
    if not (sized and title and " " not in title and ours.aspect in _COMPARATIVES):
        return answer
    more = direction >= 0
    if ((ours.size or 0) > (theirs.size or 0)) != more:
        first, second, ours, theirs = second, first, theirs, ours
    word = _COMPARATIVES[ours.aspect][more]
    more_so = f"is {word} than {second.subject}, at {ours.value} against {theirs.value}"
    fact = phrasing.agreed(first.subject, more_so)
    return answer._replace(fact=fact, terms=[first.name, *_terms(ours.value)])


def total(counted: Sequence[tuple[Record, float]]) -> Answer:
    """Return what so many of each thing cost together, if their prices are plain sums."""
    prices = [(price.value, n) for record, n in counted if (price := record.of("price"))]
    units = {_NUMBER.sub("#", value) for value, _ in prices}
    if len(prices) < len(counted) or len(units) != 1 or (unit := units.pop()).count("#") != 1:
        return Answer()
    amount = phrasing.shown(sum(numbers(value)[0] * n for value, n in prices))
    names = [r.subject if n == 1 else phrasing.counted(n, r.name) for r, n in counted]
    return settled(f"For {phrasing.listed(names)}, that is {unit.replace('#', amount)}.", amount)
