"""Turn each labelled line into the options that a game would have for it."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from forbocai_py.answers.options import Move, Option, Situation
from forbocai_py.answers.recollection import Statement, statements
from forbocai_py.answers.records import Record, split_title
from forbocai_py.answers.subjects import Subjects
from forbocai_py.memory.exchanges import MEMORY_TYPE, Exchange
from forbocai_py.protocol import words
from forbocai_py.protocol.definitions import AgentSpec, Choice, Persona
from forbocai_py.protocol.messages import Memory

from .corpus import Character, Label, Turn

_HELD_OUT = 12


class Example(NamedTuple):
    """`right` has the places of the options that fit each of the turn's labels."""

    turn: Turn
    situation: Situation
    right: list[list[int]]


def is_held_out(character: Character) -> bool:
    """Whether no model is trained on this character."""
    return sum(character.name.encode()) % _HELD_OUT == 0


def examples(character: Character) -> Iterator[Example]:
    """Yield the turns whose first label is among their options."""
    spec = AgentSpec(id="trained", persona=Persona(display_name=character.name))
    records, known = _records(character), _statements(character, spec)
    values = {_spoken(key): _value(text) for key, text in character.values.items()}
    for talk in character.talks:
        past: list[Exchange] = []
        told: dict[Label, list[Statement]] = dict(known)
        for number, turn in enumerate(talk, 1):
            every = [each for some in told.values() for each in some]
            subjects = Subjects(records, past, turn.heard)
            situation = Situation(turn.heard, past, records, every, values, subjects)
            right = [
                [n for n, each in enumerate(situation.options) if _fits(each, label, told)]
                for label in turn.labels
            ]
            if right[0]:
                yield Example(turn, situation, list(filter(None, right)))
            did = "did it" * (turn.labels[0].move == "do")
            past = [*past, Exchange(heard=turn.heard, did=did, said=turn.said)]
            memory = _memory(turn.heard, MEMORY_TYPE, heard=turn.heard, did=did)
            told[Label("said", str(number))] = list(statements("", [memory], Exchange(), spec))


def _records(character: Character) -> list[Record]:
    found = []
    for table in character.tables:
        (_, *titles), *rows = table.rows
        for name, *cells in rows:
            row = dict(zip(titles, cells, strict=True))
            stock = int(row.pop("stock")) if row.get("stock", "").isdecimal() else None
            choice = Choice(id=name, name=name, stock=stock)
            found.append(Record(choice, [words.spoken_name(table.title)], table.offered))
            for title, cell in row.items():
                found[-1].add(title, cell)
    return found


def _statements(character: Character, spec: AgentSpec) -> dict[Label, list[Statement]]:
    """A sentence of lore is read after the one before it, as in a passage."""
    found, before = {}, ""
    for mark, text in character.sentences.items():
        lore = mark.startswith("l")
        memory = _memory(f"{before} {text}".strip() if lore else text, "lore" if lore else "fact")
        read = list(statements("", [memory], Exchange(), spec))
        found[Label("sentence", mark)] = read[-len(words.sentences(text)) :]
        before = text * lore
    return found


def _memory(text: str, kind: str, **details: str) -> Memory:
    return Memory(id=1, text=text, type=kind, importance=0.5, timestamp=0, metadata=dict(details))


def _spoken(key: str) -> str:
    return words.spoken_name(key.replace(".", " "))


def _value(text: str) -> object:
    if text.startswith("["):
        return [each.strip(" \"'") for each in text.strip("[]").split(",") if each.strip()]
    with suppress(ValueError):
        return float(text)
    return {"true": True, "false": False}.get(text, text.strip('"'))


def _fits(option: Option, label: Label, told: dict[Label, list[Statement]]) -> bool:
    if label.move in ("sentence", "said"):
        return option.statement in told.get(label, [])
    if label.move == "v":
        return option.move == Move.VALUE and option.title == _spoken(label.subject)
    if label.part == "stock" and label.move == "cell":
        label = Label("stock", label.subject)
    if option.move != label.move or not option.records:
        return option.move == label.move
    first = option.records[0]
    if label.subject != first.name and [words.spoken_name(label.subject)] != first.groups:
        return False
    if label.part.startswith("note") and label.part[4:].isdecimal():
        return first.notes[int(label.part[4:]) - 1 :][:1] == [option.field]
    return option.title == split_title(label.part)[0]
