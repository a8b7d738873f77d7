"""The little English that matching and recall need: words, stems and clauses."""

import functools
import re

_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)?")
_CLAUSE_END = re.compile(
    r"[.!?;,]+(?:\s+|$)(?:(?:but|so)\s+)?|\n\s*|\s+(?:but|so)\s+(?!many|much|far|long|often|good"
    r"|kind)",
    re.IGNORECASE,
)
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


@functools.lru_cache(maxsize=8192)
def stem(word: str) -> str:
    """Return `word` without a plural or possessive ending."""
    for ending, replacement in _ENDINGS:
        word = ending.sub(replacement, word)
    return word


def content(text: str) -> list[str]:
    """Return the words of `text` that carry its meaning."""
    return [word for word in words(text) if word not in FILLERS]


def telling(text: str) -> list[str]:
    """Return the content of `text` without its denials, as two lines are not alike for those."""
    return [word for word in content(text) if word not in ("not", "never") and "n't" not in word]


def stems(text: str) -> set[str]:
    """Return the stems of the content of `text`."""
    return set(map(stem, content(text)))


def clauses(text: str) -> list[str]:
    """Split `text` at punctuation and at "but" and "so"."""
    return [clause for clause in _CLAUSE_END.split(text) if words(clause)]


def spoken_name(identifier: str) -> str:
    """Turn ALLOW_PASSAGE or attackerId into lower-case words."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", identifier).lower()
