"""Work out the fact that a chosen option stands for."""

from ..logic.parameters import numbers
from ..protocol import words
from ..understanding import Question, mentions
from . import offers, surroundings, things
from .answer import Answer
from .options import DIRECTIONS, Move, Option, Situation
from .records import Record


def worked_out(option: Option, situation: Situation, point: Question) -> Answer:
    """Return the option's answer. It has no fact if it is small talk, or comes to nothing."""
    if statement := option.statement:
        # "She has a rifle" needs the sentence before it, unless that has just been said.
        lead = words.stems(statement.lead)
        known = 2 * len(lead & words.stems(f"{situation.last.said} {situation.line}")) > len(lead)
        fact = statement.fact if known else f"{statement.lead} {statement.fact}".strip()
        return Answer(fact, (), statement.sources)
    match option.move:
        case Move.VALUE:
            return surroundings.stated(option.title, situation.values[option.title], point)
        case Move.TOTAL:
            return things.total(_counted(situation))
        case Move.NOSUCH:
            return Answer("I have nothing like that to offer.")
        case Move.CELL if option.field:
            record, named = option.records[0], situation.subjects.singled_out()
            if not named and (some := offers.having(situation.records, option.title, point.text)):
                return offers.holders(some, option.title)
            meant = situation.subjects.after == [record]
            return things.stated(record, option.field, introduced=meant)
        case Move.SUGGEST if option.field:
            return offers.suggestion(option.records[0], option.field)
        case Move.ABOUT:
            return things.described(option.records[0])
        case Move.STOCK:
            return things.stock(option.records[0])
    return _of_table(option, situation, point) if option.records else Answer()


def _of_table(option: Option, situation: Situation, point: Question) -> Answer:
    table, subjects, line = option.records, situation.subjects, situation.line
    pool = offers.of_the_kind(table, point.text)
    match option.move:
        case Move.LIST:
            return offers.listing(pool)
        case Move.BUDGET:
            return offers.within(pool, line, above=point.direction > 0)
        case Move.OTHER:
            return offers.others(table, point.text, [*subjects.recent, *subjects.singled_out()])
        case Move.COMPARE:
            pair = subjects.pair(table)
            return things.compared(pair, option.title, point.direction) if pair[1:] else Answer()
        case Move.HIGHER | Move.LOWER:
            known = next((r for r in (*subjects.after, *subjects.recent) if r in table), None)
            return offers.beyond(table, option.title, DIRECTIONS[option.move], known)
    focus = [each for each in next(iter(subjects.groups), []) if each in table]
    if focus[1:] and {"those", "these", "them", "two"} & set(words.words(point.text)):
        pool = focus
    return offers.extreme(pool, option.title, DIRECTIONS[option.move])


def _counted(situation: Situation) -> list[tuple[Record, float]]:
    """Return the things whose total is asked for, each with the number before its name."""
    line, subjects = situation.line, situation.subjects
    found: dict[Record, float] = dict.fromkeys(subjects.singled_out(), 1)
    for record in found:
        for mention in mentions(line, [record.choice]):
            before = " ".join(line[: mention.start].split()[-3:]).rpartition(" and ")[2]
            found[record] = next(iter(numbers(before)), found[record])
    if len(found) > 1 or max(found.values(), default=1) > 1:
        return list(found.items())
    several = [n for n in numbers(line) if n > 1]
    if several and not {"both", "together", "two"} & set(words.words(line)):
        return [(each, several[0]) for each in [*found, *subjects.recent][:1]]
    return [(each, 1) for each in list(dict.fromkeys([*found, *subjects.recent]))[:2]]
