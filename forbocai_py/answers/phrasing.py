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
        produces teaches yields eats hates loves guards summons regrows blocks kills seals suits
        chases explains deals restores unlocks reveals opens slows lives sleeps leaves departs
        provides offers uses raises lowers ignores inflicts shoots grows contains features"""
    )
)
_PREPOSITION = re.compile(r"\b(?:as|by|from|in|at|of|to|for|with|on|against|near|under|beneath)\b")
# "Escort the Merchant" and "Gathering Herbs" are titles of jobs, and take no article.
_TITLE = re.compile(
    r"\w+ (?:the|an?|it|my)\b|(?:Find|Clear|Collect|Gather|Hunt|Slay|Rescue|Deliver)(?:ing)? ",
    re.IGNORECASE,
)
_REQUIREMENT = re.compile(r"(?:min|minimum|required|req|needs) (.+)|(.+) (?:req|required|needed)")
_THIRD_PERSON = re.compile(r"[A-Za-z]+[^su\W]s (?:an?|the|you|your|every|all|up|any|\d+)\b")
_TIME_TO = re.compile(r"(?:minutes|hours|days|weeks|turns)\b")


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
    return name if _ARTICLE.match(name) or _TITLE.match(name) else f"the {name}"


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
    if first in _VERBS or (_THIRD_PERSON.match(text) and not _has_verb(text)):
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
    value, (first, *_) = inline(value), [*title.split(), ""]
    needed = "".join(found.groups("")) if (found := _REQUIREMENT.fullmatch(title)) else ""
    if value.casefold() in ("yes", "no", "true", "false"):
        holds = value.casefold() in ("yes", "true")
        return sentence(f"{subject} {_quality(title, needed, holds=holds)}")
    verbs = {"price": "costs", "weight": "weighs", "reward": "pays"}
    counts = value.replace(",", "").replace(".", "").isdigit()
    if aspect in verbs and " " not in title and any(map(str.isdigit, value[:2])):
        said = f"{verbs[aspect]} {value}"
    elif needed:
        graded = needed in ("level", "rank", "tier", "age")
        said = f"needs {needed} {value}" if graded or not counts else f"needs {value} {needed}"
    elif first in _VERBS or re.fullmatch(r"\w+[^e]ed", title):
        said = f"{title} {value}"
    elif title in ("where", "location", "place", "last seen"):
        being = "was last seen" if title == "last seen" else "is"
        said = f"{being} {'' if _PREPOSITION.match(value.lower()) else 'at '}{value}"
    elif _PREPOSITION.fullmatch(title.split()[-1]):
        said = f"{'' if first.endswith('s') else 'is '}{title} {value}"
    elif counts and words.stem(first) != first:
        unit = title.replace(first, words.stem(first), value == "1")
        said = f"{'takes' if _TIME_TO.match(title) or first == 'hands' else 'has'} {value} {unit}"
    else:
        owner = "its" if subject == "it" else subject + ("'" if subject.endswith("s") else "'s")
        verb = "are" if words.stem(title) != title and " " not in title else "is"
        return sentence(f"{owner} {title} {verb} {value}")
    return sentence(f"{subject} {said}")


def _quality(title: str, needed: str, *, holds: bool) -> str:
    """Return what a yes or a no in a column says of its thing."""
    first, _, rest = title.partition(" ")
    if needed or first == "has":
        return f"{'needs' if needed else 'has'} {'' if holds else 'no '}{needed or rest}"
    if first == "can":
        return title if holds else f"cannot {rest}"
    if first in _VERBS:
        return title if holds else f"does not {words.stem(first)} {rest}".strip()
    return f"is {'' if holds else 'not '}{title.removeprefix('is ')}"
