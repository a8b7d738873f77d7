"""Answer from a whole table: a list, a filter, the most or the least, or a recommendation."""

from collections.abc import Sequence

from ..logic.parameters import numbers
from ..protocol import words
from ..protocol.wording import sentence
from . import cells, phrasing, things
from .answer import Answer, settled
from .records import Field, Record

_MOST_LISTED = 4
_SUPERLATIVES = {
    **{"price": ("cheapest", "dearest"), "weight": ("lightest", "heaviest")},
    **{"power": ("weakest", "strongest"), "duration": ("shortest", "longest")},
    **{"difficulty": ("easiest", "hardest"), "reward": ("worst paid", "best paid")},
}


def of_the_kind(table: Sequence[Record], line: str) -> list[Record]:
    """Return the things of the kind that `line` names, or else all, less what is sold out."""
    said = words.stems(line)
    named = [r for r in table if any(k == w or words.ends_in(k, w) for k in r.kinds for w in said)]
    pool = named or list(table)
    # "What grows in spring?" names a value in one of the columns.
    pool = [r for r in pool if any(_is_named(each, said) for each in r.fields)] or pool
    return [each for each in pool if each.choice.stock != 0] or pool


def listing(pool: Sequence[Record]) -> Answer:
    """Name the things, or their kinds if they are many."""
    if pool[0].choice.stock == 0:
        return things.stock(pool[0])
    lead = "I have" if pool[0].offered else "I know of"
    lead = "I can offer" if pool[0].offered and not pool[0].is_ware else lead
    if len(pool) == 1:
        return _detailed(f"{lead} {pool[0].subject}", pool[0], pool[0].of("price"))
    types = [field.value.lower() for each in pool if (field := each.of("type"))]
    kinds = [phrasing.plural(each) for each in dict.fromkeys(types)]
    many = len(types) == len(pool) > _MOST_LISTED + 1 >= len(kinds) > 1
    if many and pool[0].offered and pool[0].of("price"):
        return settled(f"I have {phrasing.listed(kinds)}.", kinds[0])
    shown = pool if len(pool) <= _MOST_LISTED + 1 else pool[:_MOST_LISTED]
    more = ", among others" * (len(shown) < len(pool))
    return settled(f"{lead} {_names(shown)}{more}.", *(each.name for each in shown))


def within(pool: Sequence[Record], line: str, *, above: bool) -> Answer:
    """Name what costs no more than the sum in `line`, or what pays no less."""
    limit = max(numbers(line))
    priced = any(each.of("price") for each in pool)
    aspect, sign = ("price", 1 if above else -1) if priced else ("reward", 1)
    fields = {each: field for each in pool if (field := each.of(aspect)) and field.size is not None}
    fitting = [each for each, field in fields.items() if ((field.size or 0) - limit) * sign >= 0]
    if fitting or not fields:
        return listing(fitting or pool)
    title = next(iter(fields.values())).title
    return settled("I have nothing at that sum.").plus(extreme(pool, title, sign))


def others(table: Sequence[Record], line: str, recent: Sequence[Record]) -> Answer:
    """Name what has not been spoken of, of the kind that is asked for if there is more of that."""
    for pool in (of_the_kind(table, line), of_the_kind(table, "")):
        if fresh := [each for each in pool if each not in recent]:
            return listing(fresh)
    return settled("That is all that I have.")


def extreme(pool: Sequence[Record], title: str, direction: int) -> Answer:
    """Name the thing with the most in a column, or with the least."""
    sizes = _sizes(pool, title, direction)
    if not sizes:
        return Answer()
    best = max(sizes, key=lambda each: sizes[each])
    field, lead = best.titled(title), "that would be"
    if field and field.aspect in _SUPERLATIVES and " " not in title:
        lead = f"the {_SUPERLATIVES[field.aspect][direction > 0]} is"
    return _detailed(f"{lead} {best.subject}", best, field)


def beyond(table: Sequence[Record], title: str, direction: int, known: Record | None) -> Answer:
    """Name the next thing past the `known` one in a column, of its kind if there is one."""
    stocked = of_the_kind(table, "")
    sizes, reached = _sizes(stocked, title, direction), _sizes(table, title, direction)
    better = [r for r in sizes if known and known in reached and sizes[r] > reached[known]]
    if not known or not better:
        return extreme(stocked, title, direction)
    best = min([r for r in better if r.kinds & known.kinds] or better, key=lambda r: sizes[r])
    return _detailed(f"there is {best.subject}", best, best.titled(title))


def having(records: Sequence[Record], title: str, line: str) -> list[Record]:
    """Return the things whose cell in that column is named by `line`."""
    said = words.stems(line)
    return [each for each in records if (field := each.titled(title)) and _is_named(field, said)]


def holders(pool: Sequence[Record], title: str) -> Answer:
    """Name the things that share a value in a column."""
    if len(pool) == 1 and (field := pool[0].titled(title)):
        answer = things.stated(pool[0], field, introduced=False)
        return answer.plus(settled("", pool[0].name))
    shown = pool[: _MOST_LISTED + 1]
    more = ", among others" * (len(shown) < len(pool))
    return settled(f"That would be {_names(shown)}{more}.", *(each.name for each in shown))


def suggestion(record: Record, reason: Field) -> Answer:
    """Recommend a thing."""
    if record.choice.stock == 0:
        return settled(f"I would suggest {record.subject}, but I have run out.", record.name, "out")
    return _detailed(f"I suggest {record.subject}", record, reason)


def _is_named(field: Field, said: set[str]) -> bool:
    return field.is_text and field.size is None and set() < words.stems(field.value) <= said


def _sizes(pool: Sequence[Record], title: str, direction: int) -> dict[Record, float]:
    fields = ((each, each.titled(title)) for each in pool)
    return {each: f.size * direction for each, f in fields if f and f.size is not None}


def _names(pool: Sequence[Record]) -> str:
    return phrasing.listed([each.subject for each in pool])


def _detailed(lead: str, record: Record, field: Field | None) -> Answer:
    if field and not field.title and cells.is_noun_phrase(field.value):
        fact = sentence(f"{lead}, {field.value[0].lower()}{field.value[1:]}")
        return things.stated(record, field)._replace(fact=fact, terms=[record.name])
    subject = record.pronoun
    detail = things.stated(record, field, subject) if field else things.described(record, subject)
    return settled(sentence(lead), record.name).plus(detail)
