"""Other ways to ask for the same thing, which a small embedding model does not see through."""

import re
from collections.abc import Set

from ..protocol import words
from .likeness import verb
from .parameters import numbers

_KIN = [
    frozenset(group.split())
    for group in (
        "attack hit kill fight strike shoot slay stab smash charge engage",
        "give hand pass toss chuck throw grab bring fetch spare issue serve pour",
        "buy purchase order grab",
        "steal nick lift pinch swipe pickpocket snatch nab",
        "heal cure patch treat bandage fix tend",
        "repair fix mend patch",
        "open unlock unbar",
        "close shut lock seal bar",
        "wait stay remain halt",
        "follow accompany",
        "flee retreat",
        "make craft forge brew cook build create mix",
        "destroy demolish break wreck smash remove",
        "install fit equip mount swap switch",
        "search scout explore inspect examine investigate",
        "arrest seize detain jail",
        "summon call conjure",
    )
]
_PRICE = re.compile(
    r"\bhow much\b|\b(?:price|going rate|cost of)\b|^(?:what|how many)\b.*\b(?:costs?|charge"
    r"|go(?:ing)? for"
    r"|runs?"
    r"|set me back|want for|for (?:an?|the) item)\b"
)
PRICE_ASKED = "how much is the item"
_ORDER = re.compile(
    r"^(?:(?:and|just|only|actually|ok|okay|well|fine|then) )*(?P<count>(?:[\w']+ ){1,3}?)??item"
    r"(?: (?P<polite>please|for (?:me|us))\b.*| (?:for|and|then|with|when|to go)\b.*"
    r"| \w+(?<!ed)(?: thanks| please)?)?$"
)
_OBJECT = re.compile(
    r"the|an?|me|my|us|our|your|this|that|these|those|it|them|him|her|some|yourself|here|there|up"
    r"|down|back|out|in|on|off|over|into|to|for|with|at|along|away|ahead|close|put|where|straight"
)
_NOT_VERBS = words.FILLERS | {"got", "need", "want", "any", "time", "no", "not", "thanks", "ask"}
_NOT_VERB = re.compile(r"(?:(?<![su])s|(?<=...)ing|(?<!e)ed)$|'")
_URGING = re.compile(r"^(?:(?:and|then|now|just|let's|quick|ok|okay) )+")
_IDLE = re.compile(
    r"(?:look|see|watch|mind|beware|describe|explain|tell|think|remember|forget|ignore|keep|leave"
    r"|skip|spare|avoid|love|like|hate|pity|sorry|shame|damn|curse|done|good|nice|great)\b"
)
_SERVING = re.compile(r"^(?:an?|another|some|more|one more|(?:an? )?\w+ of) $")


def is_order(text: str) -> bool:
    """Whether `text` starts with a verb and its object, as "Shields up" and "Two beers" do not."""
    first, second, *_ = [*words.words(text), "", ""]
    noun = first in _NOT_VERBS or _NOT_VERB.search(first) or numbers(first)
    return not noun and bool(_OBJECT.fullmatch(second) or numbers(second))


def directs(text: str) -> bool:
    """Whether `text` tells someone to do more than look or think."""
    bare = _URGING.sub("", " ".join(words.words(text)))
    return is_order(bare) and not _IDLE.match(bare)


def kin_of(verbs: Set[str]) -> set[str]:
    """Return the verbs that mean the same as one of `verbs`."""
    return {each for group in _KIN if group & verbs for each in group}


def in_own_verb(text: str, verbs: Set[str]) -> str:
    """Return `text` with one of `verbs` for its own, if they mean the same, or else ""."""
    said = verb(text)
    own = sorted(each for group in _KIN if said in group for each in group & verbs)
    if not own or said in verbs:
        return ""
    return " ".join(own[0] if word == said else word for word in words.words(text))


def in_full(general: str) -> str:
    """Return what "Three beers" or "Beer, how much?" leaves out, or "". The beer is `item`."""
    if "item" not in general.split():
        return ""
    if _PRICE.search(general):
        return PRICE_ASKED
    order = _ORDER.match(general)
    count = order and order["count"]
    counted = count and (
        _SERVING.match(count)
        or all(numbers(word) for word in count.split() if word not in ("a", "of", "more"))
    )
    return "i want a item" if counted or (order and not count and order["polite"]) else ""
