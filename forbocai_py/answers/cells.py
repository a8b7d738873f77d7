"""Turn a table's cell, which is seldom a whole sentence, into one about its thing."""

import re

from ..protocol import words
from ..protocol.wording import inline, sentence
from .phrasing import agreed, is_plural

_PRONOUN = re.compile(r"(?:It|This|That|He|She)(?: one)?(?= (?:is|has|was|can|cannot|will|\w+s)\b)")
_MODALS = {"can", "cannot", "can't", "will", "won't", "must", "may"}
_FINITE = {"is", "are", "was", "were", "has", "have", "had", "needs", "wants", *_MODALS}
# What designers start a note or title a column with, leaving out the subject.
_VERBS = frozenset(
    words.words(
        """has holds grants deals restores requires needs comes keeps gives fires allows increases
        reduces heals cures stores crushes cuts pierces works lasts causes adds boosts protects lets
        makes takes turns glows burns drops sells likes fears treats does claims carries halves
        doubles stuns paralyses prevents attracts catches recharges produces teaches yields eats
        hates loves guards summons regrows blocks kills seals suits chases explains unlocks reveals
        opens slows lives sleeps leaves departs provides offers uses raises lowers ignores inflicts
        shoots grows contains features drains fails reaches costs breaks removes poisons rides wears
        hunts fights attacks flies runs fits stops repels lights cleanses pays serves refuses spits
        speaks knows wants hits improves converts creates detects disables resists shows tracks"""
    )
)
# What they start a task or a skill with, as an order.
_ORDERS = frozenset(
    words.words(
        """kill slay find bring gather collect deliver escort recover retrieve rescue clear defeat
        destroy steal carry take catch capture hunt investigate protect defend repair fetch return
        see start gain deal heal move run walk climb breathe pick open craft learn become drive"""
    )
)
_PREPOSITION = re.compile(r"\b(?:as|by|from|in|at|of|to|for|with|on|against|near|under|beneath)\b")
_REQUIREMENT = re.compile(
    r"(?:min|minimum|required|req|needs) (.+)|(.+) (?:req|required|needed)"
    r"|prerequisites?|requirements?|requires|needs"
)
_THIRD_PERSON = re.compile(r"[A-Za-z]+[^su\W]s (?:an?|the|you|your|every|all|up|any|\d+)\b")
_TIME_TO = re.compile(r"(?:minutes|hours|days|weeks|turns)\b")
_ADJECTIVE = re.compile(
    r"(?:Very |Too )?(?:\w{2,}(?:able|ible|less|proof|ful|ous|ive|ed)|good|great|best|ideal|light"
    r"|heavy|cheap|slow|fast|noisy|awkward|small|big|strong|weak|easy|hard|safe|quiet)"
    r"(?:[.,]|$| (?:and|but|when|enough|for|to|against|in|at|on|with)\b)",
    re.IGNORECASE,
)
_FIGURES = re.compile(r"[+-]?\d[^,]*(?:,|$)")
_CLOCK = re.compile(r"\d+(?::\d\d| ?[ap]m)", re.IGNORECASE)
_GRADED = ("level", "rank", "tier", "age")
_MEASURES = {"price": "costs", "weight": "weighs", "reward": "pays"}


def is_sentence(text: str) -> bool:
    """Whether a cell's text is prose, and not a value."""
    return len(text.split()) > 6 or (len(text.split()) > 2 and text.endswith((".", "!")))


def is_predicate(text: str) -> bool:
    """Whether `text` says what its thing does, as "Drains stamina" and not "Guards and dogs" do."""
    first, second, *_ = [*words.words(text), "", ""]
    third_person = bool(_THIRD_PERSON.match(text)) and not _has_verb(text)
    led = first in _VERBS or first in _MODALS or third_person
    return led and second not in ("", "and", "or", "of", *_FINITE - {"have"})


def is_order(text: str) -> bool:
    """Whether `text` is what a player does, as "Breathe underwater" is."""
    first, *rest = words.words(text) or [""]
    return first in _ORDERS and bool(rest) and " and the " not in text


def is_clause(text: str) -> bool:
    """Whether `text` has a subject and a verb of its own, as "Torchlight dazzles you" has."""
    said = words.words(re.split(r" (?:that|who|which|for|with) ", text)[0])
    acts = not (_VERBS | _FINITE).isdisjoint(said[1:-1]) or "you" in said[1:]
    return acts and not (is_predicate(text) or is_order(text))


def is_noun_phrase(text: str) -> bool:
    """Whether `text` is like "A bow for hunters", and not like "A troll has come"."""
    return words.words(text)[:1] in (["a"], ["an"]) and not _has_verb(text)


def description(subject: str, text: str, name: str, *, introduced: bool, task: bool) -> str:
    """Return a note on a thing or a `task` as a sentence about `subject`.

    A note that cannot be given a subject is said as it is, after the name unless that has been
    `introduced`.
    """
    first, lowered = "".join(words.words(text)[:1]), text[0].lower() + text[1:]
    if pronoun := _PRONOUN.match(text):
        return agreed(subject, text[pronoun.end() :].strip())
    if name.casefold() in text.casefold():
        return sentence(text)
    participle = first.endswith("ed") and _PREPOSITION.match(text.partition(" ")[2])
    if is_noun_phrase(text) or participle or _ADJECTIVE.match(text):
        return agreed(subject, f"is {lowered}")
    if is_predicate(text):
        return agreed(subject, lowered)
    if _FIGURES.match(text) and not _has_verb(text):
        return agreed(subject, f"gives {text}")
    if is_order(text):
        lead = "you must" if task else "you can"
        joint = f"{'for' if task else 'with'} {subject}, " * (not introduced or not task)
        return sentence(f"{joint.replace(' they,', ' them,')}{lead} {lowered}")
    return sentence(text) if introduced else f"{sentence(subject)[:-1]}? {sentence(text)}"


def field(subject: str, title: str, aspect: str, value: str) -> str:
    """Return one field of a thing as a sentence. `subject` may be "it" or "they"."""
    value, (first, *_) = _in_sentence(value), [*title.split(), ""]
    required = _REQUIREMENT.fullmatch(title)
    needed = "".join(required.groups("")) if required else ""
    counts = value.replace(",", "").replace(".", "").isdigit() or value.lower() in ("one", "two")
    if value.casefold() in ("yes", "no", "true", "false"):
        said = _quality(title, needed, holds=value.casefold() in ("yes", "true"))
    elif value.casefold() in ("none", "nothing", "n/a", "-"):
        said = f"needs no {needed}" if needed else f"has no {title}"
        said = "needs nothing" if required and not needed else said
        said = f"{title} nothing" if title in _VERBS else said
    elif aspect in _MEASURES and " " not in title and any(map(str.isdigit, value[:2])):
        said = f"{_MEASURES[aspect]} {value}"
    elif required:
        parts = (needed, value) if needed in _GRADED or not counts else (value, needed)
        said = f"needs {' '.join(filter(None, parts))}"
    elif first in _VERBS or first in _MODALS or re.fullmatch(r"\w+[^e]ed", title):
        said = f"{title} {'at ' * bool(_CLOCK.match(value))}{value}"
    elif title in ("where", "location", "place", "last seen"):
        being = "was last seen" if title == "last seen" else "is"
        said = f"{being} {'' if _PREPOSITION.match(value.lower()) else 'at '}{value}"
    elif _PREPOSITION.fullmatch(title.split()[-1]):
        said = f"{'' if first.endswith('s') else 'is '}{title} {value}"
    elif title == "damage" and value[:1].isdigit() and " " not in value:
        said = f"does {value} damage"
    elif counts and words.stem(first) != first:
        unit = title.replace(first, words.stem(first), value.lower() in ("1", "one"))
        verb = "takes" if _TIME_TO.match(title) or first == "hands" else "has"
        said = f"{verb} {value.lower()} {unit}"
    else:
        verb = "are" if is_plural(f"the {title}") and " " not in title else "is"
        return sentence(f"{_owner(subject)} {title} {verb} {value}")
    return agreed(subject, said)


def _owner(subject: str) -> str:
    if subject in ("it", "they"):
        return "their" if is_plural(subject) else "its"
    return subject + ("'" if subject.endswith("s") else "'s")


def _in_sentence(value: str) -> str:
    """Take the capital from "Hog theft", and leave it on "Cotton Creek" and "Marnie the baker"."""
    first, *rest = value.split()
    common = rest and rest[0].islower() and rest[0] != "the" and first.istitle() and first.isalpha()
    named = rest[:1] in (["and"], ["or"], ["of"], ["to"]) and rest[-1].istitle()
    return value[0].lower() + value[1:] if common and not named else inline(value)


def _has_verb(text: str) -> bool:
    head = re.split(r" (?:that|who|which|for|with) ", text)[0]
    return bool(_FINITE.intersection(words.words(head)))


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
