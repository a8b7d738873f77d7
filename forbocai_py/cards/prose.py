"""Turn a card's descriptive text into plain sentences, and those into short pieces."""

import re
import textwrap
from collections.abc import Iterable

from ..protocol.wording import one_line
from .macros import PLAYER

_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!\bMr\.)(?<!\bMs\.)(?<!\bMrs\.)(?<!\bDr\.)(?<!\bSt\.)(?<!\.\.)(?<!\.\w\.) "
    r"|(?<=[.!?][\"\u201d]) (?=[A-Z])|(?<=[\u3002\uff01\uff1f]) ?"
)
_CLOSED = tuple(".!?:~\u2026\u3002\uff01\uff1f")
# Lists of traits, such as [Ada's body = "tall", "thin"] and Mind("shy" + "kind").
_TRAIT_LIST = re.compile(r'^[\[{]|[=:] ?[\["]|\w\("')
_TRAIT_MARKS = (
    (re.compile(r"(?<=\w)\((?=\")|(?:'s)? ?= ?"), ": "),
    (re.compile(r'(?<=")\)|[{}]|\] ?\[|;'), "\n"),
    (re.compile(r" ?\+ ?(?=\")"), ", "),
    (re.compile(r'["\[\]]'), ""),
)
_YOU = re.compile(r"\byou(?:r|'re|'ve| are| were| have| do)?\b", re.IGNORECASE)
_AS_PLAYER = {
    "r": "'s",
    "'re": " is",
    " are": " is",
    " were": " was",
    "'ve": " has",
    " have": " has",
    " do": " does",
    "": "",
}


def sentences(text: str) -> list[str]:
    """Split one paragraph into sentences, each with a capital and a closing mark."""
    found = []
    for part in _SENTENCE_END.split(one_line(text)):
        if re.search(r"\w", part):
            words = part.strip(" ,;")
            closed = words.rstrip("\"')\u201d").endswith(_CLOSED)
            found.append(words[0].upper() + words[1:] + ("" if closed else "."))
    return found


def statements(text: str, names: list[str], *, scenario: bool = False) -> list[str]:
    """Return the sentences of a description, a scenario or a lorebook entry."""
    found = []
    # A line that ends in a comma, or stops before a lower-case word, was only wrapped.
    for raw in re.sub(r"(?<=,)\n|(?<=[a-z])\n(?=[a-z]+ )(?!the player)", " ", text).split("\n"):
        line = one_line(raw.replace("*", "")).removeprefix("- ")
        if scenario or "scenario:" in line.lower():
            line = _third_person(line, names)
        if _TRAIT_LIST.search(line):
            for mark, replacement in _TRAIT_MARKS:
                line = mark.sub(replacement, line)
        found += [each for part in line.split("\n") for each in sentences(part)]
    return found


def pieces(parts: Iterable[str], chars: int) -> list[str]:
    """Join `parts` into pieces of at most `chars`. Only a part that is longer is split."""
    joined: list[str] = []
    for part in parts:
        for piece in split(part, chars):
            if joined and len(joined[-1]) + 1 + len(piece) <= chars:
                joined[-1] += " " + piece
            else:
                joined.append(piece)
    return joined


def split(sentence: str, chars: int) -> list[str]:
    """Split a sentence that is longer than `chars`, at its commas where it has them."""
    if len(sentence) <= chars:
        return [sentence]
    clauses = re.split(r"(?<=[,;\u2014]) ", sentence)
    return pieces((line for clause in clauses for line in textwrap.wrap(clause, chars)), chars)


def _third_person(line: str, names: list[str]) -> str:
    """A scenario that names the character says "you" to the player, but our prompts do not."""
    lower = line.casefold()
    named = [name for name in map(str.casefold, names) if name in lower]
    if not named or PLAYER in lower or any(f"you are {name}" in lower for name in named):
        return line
    return _YOU.sub(lambda you: PLAYER + _AS_PLAYER[you[0][3:].lower()], line)
