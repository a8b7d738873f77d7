"""What an action's name, description and examples say about how it is asked for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..protocol import words
from ..protocol.definitions import ActionSpec
from ..protocol.spelling import spelt_out
from . import stance
from .likeness import verb

_PLACEHOLDER = re.compile(r"\{(\w+)\}")
# "I don't want it" does ask for an action with such a name.
_ENDING = frozenset({"cancel", "stop", "decline", "refuse", "reject", "no", "dismiss", "remove"})


@dataclass(frozen=True)
class Profile:
    """What an action's texts have in common. `index` is its class in the classifier."""

    index: int
    texts: list[str]
    exact: set[str]
    stances: set[stance.Stance]
    verbs: set[str]
    said: set[str]
    stems: set[str]
    name: set[str]
    only_asks: bool


def profile_of(index: int, spec: ActionSpec, forbidding: bool, locale: str, named: bool) -> Profile:
    """Examples such as "Don't move" have a profile of their own, or "Move" would match them."""
    examples = [
        _PLACEHOLDER.sub(r"\1", text)
        for text in (spelt_out(each, locale) for each in spec.examples)
        if text.strip() and forbids(text) == forbidding
    ]
    name = words.spoken_name(spec.type)
    title = name if named else ""
    titles = [] if forbidding or spec.type == "SPEAK" else [title, spec.description]
    texts = [text for text in (*titles, *examples) if text.strip()] or [spec.type]
    verbs = {verb(text) for text in texts} | set(words.content(name)[:1])
    said = {word for text in texts for word in words.words(text)}
    parts = [part for text in examples for part in stance.clauses(text, locale)]
    stances = {
        "plain",
        *(stance.toward(p, verbs, own) for p in parts for own in (said, set[str]())),
    }
    if _ENDING.intersection(words.words(name)):
        stances.add("denying")
    stems = words.stems(" ".join(texts)) - {words.stem(each.name) for each in spec.parameters}
    exact = set(map(key, examples))
    only_asks = bool(parts) and all(part.stance == "asking" for part in parts)
    # An agent that is asked questions is also told things, and a wrong guess there costs nothing.
    if "asking" in stances and not spec._weighty:
        stances.add("remarking")
    return Profile(index, texts, exact, stances, verbs, said, stems, words.stems(name), only_asks)


def mirrored(actions: Sequence[ActionSpec]) -> set[str]:
    """Return the types whose names mislead: BUY has "Sell me this", and SELL has "Buy my rope"."""
    verbs = {words.spoken_name(spec.type): set(map(verb, spec.examples)) for spec in actions}
    return {
        spec.type
        for spec in actions
        for name in [words.spoken_name(spec.type)]
        if any(name in verbs.get(other, ()) for other in verbs[name] - {name})
    }


def forbids(text: str) -> bool:
    """Whether `text` is one prohibition and no more."""
    return bool(stance.PROHIBITION.match(text)) and len(words.clauses(text)) == 1


def key(text: str) -> str:
    """Return `text` without case or punctuation."""
    return " ".join(words.words(text))
