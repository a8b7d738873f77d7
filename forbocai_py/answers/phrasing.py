"""Put names, numbers and fields into plain English sentences."""

import re
from collections.abc import Sequence

from ..logic.facts import is_number
from ..logic.parameters import tidy
from ..protocol import words
from ..protocol.wording import inline, one_line, sentence

_ARTICLE = re.compile(r"(?:the|an?|my|your|our|some)\b|[^\s']+'s\b", re.IGNORECASE)
_PRONOUN = re.compile(r"(?:It|This|That)(?: one)?(?= (?:is|has|was|can|will|\w+s)\b)")
_FINITE = {"is", "are", "was", "were", "has", "have", "had", "will", "must", "needs", "wants"}
# What designers start a note or title a column with, leaving out the subject.
_VERBS = frozenset(
    words.words(
        """has holds grants deals restores requires needs comes keeps gives fires allows increases
        reduces heals cures stores crushes cuts pierces works lasts causes adds boosts protects lets
        makes takes turns glows burns drops sells likes fears treats does can will claims carries
        halves doubles stuns paralyses prevents attracts catches recharges
        provides offers uses raises lowers ignores inflicts shoots grows contains features"""
    )
)
_PREPOSITION = re.compile(r"\b(?:by|from|in|at|of|to|for|with|on|against|near|under|beneath)\b")


def shown(value: object) -> str:
    """Return a value of the game's as it is said, or "" if it cannot be."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float) and is_number(value):
        return str(tidy(round(value, 2)))
    if isinstance(value, list):
        return listed([text for each in value[:8] if (text := shown(each))])
    if isinstance(value, dict):
        return shown(value.get("name") or value.get("id"))
    text = one_line(value) if isinstance(value, str) else ""
    return text.replace("_", " ") if " " not in text else text


def listed(names: Sequence[str], last: str = "and") -> str:
    """Return "a, b and c"."""
    return f"{', '.join(names[:-1])} {last} {names[-1]}" if names[1:] else "".join(names)


def the(name: str) -> str:
    """Return the name of a thing with its article."""
    return name if _ARTICLE.match(name) else f"the {name}"


def plural(noun: str) -> str:
    """Return the plural of a regular noun."""
    head, joint, rest = noun.partition(" of ")
    if head.endswith("s") and not head.endswith("ss"):
        return noun
    head = re.sub(r"(?<=[^aeiou])y$", "ie", head)
    return head + ("es" if head.endswith(("ch", "sh", "x", "ss")) else "s") + joint + rest


def counted(amount: float, noun: str) -> str:
    """Return "1 rope" or "3 ropes"."""
    return f"{shown(amount)} {noun if amount == 1 else plural(noun)}"


def is_sentence(text: str) -> bool:
    """Whether a cell's text is prose, and not a value."""
    return len(text.split()) > 6 or (len(text.split()) > 2 and text.endswith((".", "!")))


def description(subject: str, text: str, name: str, *, introduced: bool = True) -> str:
    """Return a note on a thing, which may be a fragment, as a sentence about `subject`.

    A note that cannot be given a subject is said as it is, after the name unless that has been
    `introduced`.
    """
    first = "".join(words.words(text)[:1])
    if pronoun := _PRONOUN.match(text):
        return sentence(subject + text[pronoun.end() :])
    if name.casefold() in text.casefold():
        return sentence(text)
    if is_noun_phrase(text) or (first.endswith("ed") and not _has_verb(text)):
        return sentence(f"{subject} is {text[0].lower()}{text[1:]}")
    if first in _VERBS:
        return sentence(f"{subject} {text[0].lower()}{text[1:]}")
    return sentence(text) if introduced else f"{sentence(subject)[:-1]}? {sentence(text)}"


def is_noun_phrase(text: str) -> bool:
    """Whether `text` is like "A bow for hunters", and not like "A troll has come"."""
    return words.words(text)[:1] in (["a"], ["an"]) and not _has_verb(text)


def _has_verb(text: str) -> bool:
    head = re.split(r" (?:that|who|which|for|with) ", text)[0]
    return bool(_FINITE.intersection(words.words(head)))


def field(subject: str, title: str, aspect: str, value: str) -> str:
    """Return one field of a thing as a sentence. `subject` may be "it"."""
    value = inline(value)
    verbs = {"price": "costs", "weight": "weighs", "reward": "pays"}
    if aspect in verbs and " " not in title and value[:1].isdigit():
        return sentence(f"{subject} {verbs[aspect]} {value}")
    if title in _VERBS or re.fullmatch(r"\w+[^e]ed", title):
        return sentence(f"{subject} {title} {value}")
    if value in ("yes", "no"):
        quality = re.sub(r"^(?:is|has) ", "", title)
        return sentence(f"{subject} is {'not ' * (value == 'no')}{quality}")
    if title in ("where", "location", "place"):
        return sentence(f"{subject} is {'' if _PREPOSITION.match(value.lower()) else 'at '}{value}")
    if _PREPOSITION.fullmatch(title.split()[-1]):
        return sentence(f"{subject} is {title} {value}")
    owner = "its" if subject == "it" else subject + ("'" if subject.endswith("s") else "'s")
    verb = "are" if words.stem(title) != title and " " not in title else "is"
    return sentence(f"{owner} {title} {verb} {value}")
