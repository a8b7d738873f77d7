"""Make the kinds of line that writers leave out: a question asked twice, or of a missing row."""

import random
from collections.abc import Iterator
from dataclasses import replace

from forbocai_py.answers.options import Move, Option, Situation
from forbocai_py.answers.records import Record
from forbocai_py.answers.subjects import Subjects
from forbocai_py.memory.exchanges import Exchange
from forbocai_py.protocol import words

from .examples import Example

_REPEATED, _NO_ROW, _NO_CELL = 0.2, 0.65, 0.15
_FACTS = (Move.CELL, Move.SENTENCE, Move.VALUE, Move.STOCK, Move.LIST, Move.NAME)


def variants(example: Example) -> Iterator[Example]:
    """Yield the example's variants, for a seeded share of examples."""
    turn, situation, right = example
    answer, chance = situation.options[right[0][0]], random.Random(turn.heard + turn.said)
    if turn.all or answer.move not in _FACTS or len(words.sentences(turn.heard)) > 1:
        return
    if chance.random() < _REPEATED:
        past = [*situation.past, Exchange(heard=turn.heard, said=turn.said)]
        again = _with(situation, list(situation.records), past)
        texts = {(each.move, situation.texts(each)) for each in _chosen(example)}
        places = [n for n, o in enumerate(again.options) if (o.move, again.texts(o)) in texts]
        yield from [Example(turn, again, [places])] if places else []
    if answer.move != Move.CELL or not answer.title or len(right) > 1:
        return
    record, draw = answer.records[0], chance.random()
    others = [each for each in situation.records if each is not record]
    if situation.subjects.singled_out() != [record]:
        return
    if draw < _NO_ROW and _is_unheard_of(record, situation):
        yield _unanswered(example, others, (Move.UNKNOWN, Move.NOSUCH))
    elif draw > 1 - _NO_CELL:
        fields = [each for each in record.fields if each != answer.field]
        yield _unanswered(example, [*others, replace(record, fields=fields)], (Move.UNKNOWN,))


def _chosen(example: Example) -> list[Option]:
    return [example.situation.options[place] for some in example.right for place in some]


def _is_unheard_of(record: Record, situation: Situation) -> bool:
    said = " ".join(each.said for each in situation.past)
    return not words.stems(record.name) & words.stems(said)


def _unanswered(example: Example, records: list[Record], moves: tuple[Move, ...]) -> Example:
    situation = _with(example.situation, records, list(example.situation.past))
    places = [n for n, each in enumerate(situation.options) if each.move in moves]
    return Example(example.turn, situation, [places])


def _with(situation: Situation, records: list[Record], past: list[Exchange]) -> Situation:
    subjects = Subjects(records, past, situation.line)
    return replace(situation, records=records, past=past, subjects=subjects)
