"""The little English that matching and recall need: words, clauses and how a clause is meant."""

import re
from typing import Literal

Form = Literal["plain", "asking", "denying", "supposing"]

_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)?")
_CLAUSE_END = re.compile(
    r"[.!?;,]+(?:\s+|$)(?:(?:but|so)\s+)?|\n\s*|\s+(?:but|so)\s+", re.IGNORECASE
)
_FORMS: dict[Form, re.Pattern[str]] = {
    "supposing": re.compile(
        r"\b(?:what if|suppose|imagine|if i (?:were|had|wanted|asked|\w+ed)|used to|yesterday"
        r"|wish i|if only)\b"
    ),
    "denying": re.compile(
        r"(?<!why )\b(?:not|never|no longer|no need|no thanks|refuse to|dont|wont|cant|cannot)\b"
        r"|(?<!why )\b\w+n't\b(?! (?:you|i|we)\b)"
    ),
    "asking": re.compile(
        r"^\W*(?:(?:and|so|well|hey) )?(?:what|who|where|when|which|why(?! not| don't| won't)"
        r"|how(?! about)|is|was|were|did|does)\b|\b(?:tell me about|do you (?:know|like|think))\b"
    ),
}
_ENDINGS = (
    (re.compile(r"'s$"), ""),
    (re.compile(r"(?:(?<=kni)|(?<=wi))ves$"), "fe"),
    (re.compile(r"(?:(?<=wol|hal|loa|hie)|(?<=el))ves$"), "f"),
    (re.compile(r"(?<=..[^su])s$"), ""),
    # What is left of "rubies" and "torches" must meet "ruby" and "torch", as must "pie" and "axe".
    (re.compile(r"(?<=.)ie$"), "y"),
    (re.compile(r"(?:(?<=.[sxzo])|(?<=[cs]h))e$"), ""),
)
FILLERS = frozenset(
    re.findall(
        r"\S+",
        """a about all also am an and any are as at be been but by can could did do does for from
        had has have he her here him his how i i'd i'll i'm i've if in is it it's its just me might
        much my now of on one or our please shall she should so some something that that's the their
        them then there these they this those to too us very was we were what what's when where
        which who why will with would you you're your yours""",
    )
)


def words(text: str) -> list[str]:
    """Return the words of `text` in lower case."""
    return _WORD.findall(text.replace("\u2019", "'").casefold())


def around(text: str, start: int, end: int) -> tuple[str, str]:
    """Return what comes before word number `start` of `text`, and what comes from `end` on."""
    spans = [match.span() for match in _WORD.finditer(text.replace("\u2019", "'"))]
    return text[: spans[min(start, len(spans) - 1)][0]], text[spans[min(end, len(spans)) - 1][1] :]


def stem(word: str) -> str:
    """Return `word` without a plural or possessive ending."""
    for ending, replacement in _ENDINGS:
        word = ending.sub(replacement, word)
    return word


def content(text: str) -> list[str]:
    """Return the words of `text` that carry its meaning."""
    return [word for word in words(text) if word not in FILLERS]


def clauses(text: str) -> list[str]:
    """Split `text` at punctuation and at "but" and "so"."""
    return [clause for clause in _CLAUSE_END.split(text) if words(clause)]


def form(clause: str) -> Form:
    """Tell a request from a denial, a supposition or a question."""
    text = clause.replace("\u2019", "'").casefold()
    return next((name for name, pattern in _FORMS.items() if pattern.search(text)), "plain")


def spoken_name(identifier: str) -> str:
    """Turn ALLOW_PASSAGE or attackerId into lower-case words."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", identifier).lower()
