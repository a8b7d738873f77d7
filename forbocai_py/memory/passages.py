"""Cut text, Markdown and CSV into passages short enough for a prompt."""

import csv
import io
import itertools
import re
import textwrap
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ..protocol import limits, words
from ..protocol.errors import ForbocError

_CHARS = 220
_HEADING = re.compile(r"#{1,6}\s+(.*?)[\s#]*")
_BULLET = re.compile(r"(?:>\s*)*(?:[-*+\u2022]|\d{1,3}[.)])\s+(?:\[[ xX]\]\s+)?")
_RULE = re.compile(r"[-=*_|:\s]+|```.*")
_HIDDEN = re.compile(r"\A---\n.*?\n---\n|<!--.*?(?:-->|\Z)", re.DOTALL)
_LINK = re.compile(r"!?\[([^\][]*)\]\([^()]*\)")
_MARKS = re.compile(r"[*`]|(?<!\w)_+|_+(?!\w)|^>\s*|\[\[|\]\]")
LABELLED = re.compile(r"((?:[^\s:.!?]+ ){0,2}[^\s:.!?]+): (.+)")
_GOES_ON = re.compile(r"(?:he|she|it|they|his|her|its|their|this|these|but|there)\b", re.IGNORECASE)


class Passage(NamedTuple):
    """`text` is searched. A passage on a `subject` has `cells`, as pairs of a title and a value.

    A row has the name of its `table`, and a sentence under a heading has None. `heading`
    is what was put before the sentence in `text`.
    """

    text: str
    subject: str = ""
    cells: tuple[tuple[str, str], ...] = ()
    table: str | None = None
    heading: str = ""


def passages(text: str, layout: str, name: str) -> list[Passage]:
    """Return the passages of `text`, whose `layout` is text, markdown or csv."""
    text = "\n".join(limits.clean(text).removeprefix("\ufeff").splitlines())
    stem = name.rpartition(".")[0] or name
    facts = (
        _table(_rows(text, name), stem) if layout == "csv" else _prose(text, layout == "markdown")
    )
    found = [
        fact._replace(text=piece, cells=() if number else fact.cells)
        for fact in facts
        for number, piece in enumerate(textwrap.wrap(" ".join(fact.text.split()), 2 * _CHARS))
    ]
    if len(found) > limits.LORE_PASSAGES:
        cause = f"has {len(found):,} passages, and the limit is {limits.LORE_PASSAGES:,}"
        raise _refused(name, cause, "Split it, and give each agent only what it should know.")
    return list({each.text: each for each in found}.values())


def _refused(name: str, cause: str, remedy: str) -> ForbocError:
    return ForbocError("invalid_lore", f"The lore {name}".strip() + f" {cause}.", remedy)


def _prose(text: str, markdown: bool) -> Iterator[Passage]:
    """A line is a fact of its own, unless it goes on with a sentence that was wrapped."""
    topic, blocks, open_ended = "", list[tuple[str, str]](), False
    table: list[list[str]] = []
    for raw in [*(_HIDDEN.sub("", text) if markdown else text).split("\n"), ""]:
        line = raw.strip()
        if table and not line.startswith("|"):
            yield from _table(table, topic)
            table = []
        if not line or _RULE.fullmatch(line):
            open_ended = False
            continue
        bullet = _BULLET.match(line)
        line = line[bullet.end() :] if bullet else line
        if markdown:
            line = _MARKS.sub("", _LINK.sub(r"\1", line))
        if markdown and line.startswith("|"):
            table.append(line.strip("|").split("|"))
        elif heading := _HEADING.fullmatch(line[:200]):
            topic, line = heading[1], ""
        elif (
            blocks
            and open_ended
            and not bullet
            and (markdown or line[:1].islower() or len(blocks[-1][1]) > 60)
        ):
            blocks[-1] = (topic, f"{blocks[-1][1]} {line}")
        else:
            blocks.append((topic, line))
        open_ended = bool(line) and not table and (markdown or not line.endswith((".", "!", "?")))
    for topic, block in blocks:
        for fact in _facts(block):
            above = "" if words.stems(topic) <= words.stems(fact) else topic
            whole = f"{above}: {fact}" if above else fact
            labelled = LABELLED.fullmatch(fact)
            if labelled and len(labelled[2].split()) > 3:
                yield Passage(whole, labelled[1], (("", labelled[2]),), heading=above)
            else:
                cell = (labelled[1].lower(), labelled[2]) if labelled else ("", fact)
                yield Passage(whole, topic, (cell,), heading=above)


def _facts(block: str) -> list[str]:
    """A sentence that starts with "He" or the like stays with the one before it."""
    facts: list[str] = []
    for sentence in words.sentences(block):
        goes_on = _GOES_ON.match(sentence) or sentence[:1].islower()
        if facts and goes_on and len(facts[-1]) + len(sentence) < _CHARS:
            facts[-1] += f" {sentence}"
        elif words.words(sentence):
            facts.append(sentence)
    return facts


def _rows(text: str, name: str) -> list[list[str]]:
    """Use the separator that gives the most rows of one width."""
    text = re.sub(r"(?m)\A\s*sep=.\n|^```\w*$", "", text)

    def split(separator: str) -> list[list[str]]:
        rows = csv.reader(
            io.StringIO(text), delimiter=separator, skipinitialspace=separator != "\t"
        )
        return [row for row in rows if any(map(str.strip, row))]

    def evenness(rows: list[list[str]]) -> int:
        width, count = next(iter(Counter(map(len, rows)).most_common(1)), (0, 0))
        return count * (width > 1 and any(len(row) == width for row in rows[:1] + rows[1:4][-1:]))

    try:
        rows = max(map(split, "\t;|,"), key=evenness)
    except csv.Error as error:
        raise _refused(name, f"is not a table ({error})", "Check its quotation marks.") from None
    if cell := next((c for row in rows for c in row if c.count("\n") > 20), None):
        cause = f"has a cell of over 20 lines, from {cell[:30]!r}"
        raise _refused(name, cause, "Check its quotation marks.")
    return rows


def _table(rows: list[list[str]], name: str) -> Iterator[Passage]:
    """Give a passage for each row, or for each cell of a long one. Titles are left out."""
    rows = [[cell.strip() for cell in row] for row in rows]
    start = next((i for i, row in enumerate(rows) if sum(map(bool, row)) > 1), None)
    if start is None:
        # A list of facts, perhaps under a word such as "Fact".
        facts = ["".join(row) for row in rows]
        yield from map(Passage, facts[len(facts) > 1 and len(facts[0].split()) < 3 :])
        return
    header, body = _headed(rows[start:])
    titles = [[cell.lower() for cell in row] for row in rows[start : len(rows) - len(body)]]
    for row in body:
        cells = [
            (title, cell)
            for title, cell in zip(header + [""] * len(row), row, strict=False)
            if cell
        ]
        if not cells or [cell.lower() for cell in row] in titles:
            continue
        cells.sort(key=lambda each: each[0] != "name")
        (kind, subject), *rest = cells
        short = sum(len(title) + len(cell) + 4 for title, cell in rest) < _CHARS
        for part in [rest] if short else [[each] for each in rest]:
            details = "; ".join(f"{title}: {cell}" if title else cell for title, cell in part)
            text = f"{subject} ({details})" if details else subject
            yield Passage(text, subject, tuple(part), f"{name} {kind}".removesuffix(" name"))


def _headed(rows: list[list[str]]) -> tuple[list[str], list[list[str]]]:
    """Return the columns' titles and the rows below them.

    A spreadsheet saves a title that spans columns as one cell and then empty ones, with a second
    row of titles beneath. That row has no numbers, and only one of the two titles the first column.
    """
    top, below = rows[0], rows[1] if len(rows) > 2 else []
    pairs = list(itertools.zip_longest(top, below, fillvalue=""))
    spanned = any(lower and not upper for upper, lower in pairs[1:])
    if not spanned or all(pairs[0]) or any(cell[:1].isdigit() for cell in below):
        return list(map(words.spoken_name, top)), rows[1:]
    titles, span = [], ""
    for upper, lower in pairs:
        span = upper or span
        titles.append(f"{lower} {span}" if lower else upper)
    return [title.strip().lower() for title in titles], rows[2:]
