"""Read the conversations in `data/`, whose README has the format. Run this to check files."""

import re
import sys
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

DATA = Path(__file__).parent / "data"
_BARE = [
    "total",
    "nosuch",
    "name",
    "myname",
    "did",
    "unknown",
    "own",
    "vague",
    "do",
    "greet",
    "bye",
    "intro",
    "thanks",
    "praise",
    "insult",
    "pleased",
    "dismay",
    "okay",
    "wait",
    "decline",
    "resolve",
    "trouble",
    "news",
    "sorry",
    "pity",
    "joke",
    "opinion",
]
_OF_TABLE = ("list", "budget", "other", "compare")
_OF_COLUMN = ("most", "least", "higher", "lower", "compare")
_MOOD = re.compile(r"\((\w+)\) ")


class Label(NamedTuple):
    """A `move`, the row, table or key that is its `subject`, and a column or sentence `part`."""

    move: str
    subject: str = ""
    part: str = ""


@dataclass
class Turn:
    """A good reply follows any one of `labels`, or else needs them `all`."""

    heard: str
    labels: list[Label] = field(default_factory=list)
    all: bool = False
    said: str = ""
    mood: str = ""


@dataclass
class Table:
    """`rows` has the header first."""

    title: str
    offered: bool
    rows: list[list[str]] = field(default_factory=list)


@dataclass
class Character:
    """`sentences` are the memories and lore, by their marks."""

    name: str
    description: str
    samples: list[str]
    tables: list[Table] = field(default_factory=list)
    sentences: dict[str, str] = field(default_factory=dict)
    values: dict[str, str] = field(default_factory=dict)
    talks: list[list[Turn]] = field(default_factory=list)

    def label(self, text: str) -> Label:
        """Return the label that `text` spells, or raise a `ValueError`."""
        move, _, rest = text.partition(" ")
        if text in _BARE:
            return Label(text)
        if text in self.sentences:
            return Label("sentence", text)
        if (move == "v" and rest in self.values) or (move == "said" and rest.isdecimal()):
            return Label(move, rest)
        for table in self.tables:
            (_, *columns), *rows = table.rows
            known = {f"{m} {table.title}": Label(m, table.title) for m in _OF_TABLE}
            for column in columns:
                known |= {
                    f"{m} {table.title}.{column}": Label(m, table.title, column) for m in _OF_COLUMN
                }
            for name, *cells in rows:
                known |= {f"{m} {name}": Label(m, name) for m in ("about", "stock")}
                for part in _parts(columns, cells):
                    known[f"{name}.{part}"] = Label("cell", name, part)
                    known[f"suggest {name}.{part}"] = Label("suggest", name, part)
            if text in known:
                return known[text]
        raise ValueError(f"the label '{text}' is of no known kind, or points to nothing")


def _parts(columns: list[str], cells: list[str]) -> list[str]:
    row = {column: cell for column, cell in zip(columns, cells, strict=True) if cell}
    count = len(re.split(r"(?<=[.!?]) ", row.pop("note"))) if "note" in row else 0
    return [*row, *(f"note{number + 1}" for number in range(count))]


def read(path: Path) -> list[Character]:
    """Return the characters in a file. A `ValueError` names each faulty line."""
    cast: list[Character] = []
    faults, table = [], None
    for number, line in enumerate(map(str.strip, path.read_text("utf-8").splitlines()), 1):
        try:
            table = _take(line, cast, table) if line else None
        except (ValueError, IndexError) as error:
            faults.append(f"{path}:{number}: {error}")
    if faults:
        raise ValueError("\n".join(faults))
    return cast


def _take(line: str, cast: list[Character], table: Table | None) -> Table | None:
    """Add a line to the last character, and return the table that is still open."""
    mark, _, text = line.partition(" ")
    if table:
        cells = [cell.strip() for cell in line.split("|")]
        if table.rows and len(cells) != len(table.rows[0]):
            raise ValueError("the row has another number of cells than its header")
        table.rows.append(cells)
        return table
    if mark == "NPC":
        name, description, samples, *_ = map(str.strip, [*text.split("::"), ""])
        cast.append(Character(name, description, [s.strip() for s in samples.split("|") if s]))
    elif mark in ("OFFERS", "TABLE"):
        cast[-1].tables.append(Table(text, mark == "OFFERS"))
        return cast[-1].tables[-1]
    elif re.fullmatch(r"[ml]\d+", mark):
        cast[-1].sentences[mark] = text
    elif mark == "v":
        key, value = text.split(" = ", 1)
        cast[-1].values[key] = value
    elif mark == "TALK":
        cast[-1].talks.append([])
    else:
        _converse(mark, text, cast[-1])
    return None


def _converse(mark: str, text: str, character: Character) -> None:
    talk = character.talks[-1]
    if mark == ">":
        talk.append(Turn(text))
    elif mark == "?":
        talk[-1].labels = [character.label(each) for each in re.split(" [/&] ", text)]
        talk[-1].all = " & " in text
    elif mark == "<" and talk[-1].labels:
        mood = _MOOD.match(text)
        talk[-1].mood, talk[-1].said = (mood[1], text[mood.end() :]) if mood else ("", text)
    else:
        raise ValueError("the line is of no known kind, or follows no good label")


if __name__ == "__main__":
    talks = [talk for name in sys.argv[1:] for each in read(Path(name)) for talk in each.talks]
    moves = Counter(turn.labels[0].move for talk in talks for turn in talk)
    print(moves.total(), "turns:", dict(moves.most_common()))
