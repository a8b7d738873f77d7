"""Answer from an agent's past exchanges with one player: their name, and what was done."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ..logic.parameters import numbers
from ..memory.exchanges import Exchange
from ..protocol import words
from ..protocol.definitions import ActionSpec
from ..protocol.messages import Memory
from ..protocol.vectors import Embeds
from ..understanding import Kind, Question, question_of
from . import phrasing
from .answer import Answer, settled
from .records import Record

_NAME = re.compile(
    r".*\b(?i:is|am|i'?m|name'?s|it'?s|calls? me|called|named|as|by) "
    r"(?!(?i:an?|the|not|here|just|new|your|my|so|very)\b)([^\W\d][\w'-]*(?: [A-Z][\w'-]*)*)"
)
_ANNOUNCED = re.compile(r"((?:[A-Z][\w'-]* ?)+?) (?:here|speaking|is the name|reporting)\b")
# How an exchange stores what was done, as in "chose to buy (rope, 2), and chose to wait".
_DEED = re.compile(r"chose to ([^(,]+)(?: \((.*?)\))?(?=, and |$)")
# A language has only a few ways to ask for the last line again.
_AGAIN = re.compile(
    r"(?:(?:sorry|wait|um|huh) )?(?:(?:can|could|would) you )?(?:please )?"
    r"(?:what (?:did|was it) you (?:just )?sa(?:y|id)|what was that|come again|pardon|huh|what"
    r"|(?:say|repeat) (?:that|it))(?: again| one more time)?(?: please)?"
)
_AGAIN_CHARS = 80


class _Deed(NamedTuple):
    name: str
    things: list[str]
    amount: int
    memory: Memory


def repetition(line: str, past: Sequence[Memory]) -> Answer | None:
    """Return the agent's last line, if that is what `line` asks for."""
    if past and _AGAIN.fullmatch(" ".join(words.words(line[:_AGAIN_CHARS]))):
        said = Exchange.of(past[0]).said
        return Answer(said, (), past[:1]) if said else None
    return None


def given_name(past: Sequence[Memory], embedder: Embeds | None) -> str:
    """Return the name that the player last gave in the `past` exchanges, latest first."""
    for memory in past:
        for text in words.sentences(Exchange.of(memory).heard)[::-1]:
            clauses = filter(
                None, (_ANNOUNCED.match(c) or _NAME.match(c) for c in words.clauses(text))
            )
            names = [found[1] for found in clauses]
            if names and _introduces(text, None) and _introduces(text, embedder):
                name = next((each for each in names if each[0].isupper()), names[0])
                return name[0].upper() + name[1:]
    return ""


def _introduces(text: str, embedder: Embeds | None) -> bool:
    """The words alone are quick, and rule out most lines."""
    question = question_of(text, embedder)
    return Kind.INTRO in (question.kind, question.runner_up)


def deed_asked_about(
    question: Question,
    past: Sequence[Memory],
    actions: Sequence[ActionSpec],
    records: Sequence[Record],
    clock: tuple[float, float],
) -> Answer:
    """Return what was bought, given or taken on: the deed that fits best, or else the latest."""
    (now, day), text = clock, question.text
    asked = words.all_forms(words.content(text))
    specs = {words.spoken_name(each.type): each for each in actions}
    labels = {words.spoken_name(each.choice.id): each for each in records}
    deeds = [deed for memory in past for deed in _deeds(memory)]
    for word, ago in (("yesterday", 1), ("today", 0)):
        if word in asked:
            deeds = [each for each in deeds if now // day - each.memory.timestamp // day == ago]

    def named(thing: str) -> bool:
        return bool(words.stems(labels[thing].name if thing in labels else thing) & asked)

    def fit(deed: _Deed) -> float:
        spec = specs.get(deed.name, ActionSpec(type="NONE"))
        worded = words.stems(" ".join([spec.description, *spec.examples]).replace("{", " "))
        verb = 2 * bool(words.stems(deed.name) & asked) + bool(worded & asked)
        return verb + 2 * sum(map(named, deed.things))

    best = max(map(fit, deeds), default=0)
    fitting = [each for each in deeds if fit(each) == best]
    fitting = fitting[-1:] if "first" in asked else fitting
    if not fitting:
        return Answer()
    if not fitting[0].things:
        wish = specs.get(fitting[0].name, ActionSpec(type="NONE")).description or fitting[0].name
        return settled(f"You asked to {wish[0].lower()}{wish[1:].rstrip('.')}.")
    # The game's price may have changed since, so the sum is the one that was said then.
    sums = set(numbers(Exchange.of(fitting[0].memory).said)) - {fitting[0].amount}
    if (question.aspect == "price" or asked & {"pay", "spend", "cost", "charge"}) and len(
        sums
    ) == 1:
        paid = phrasing.shown(sums.pop())
        return settled(f"It came to {paid}.", paid)
    same_day = [
        d for d in fitting if d.memory.timestamp // day == fitting[0].memory.timestamp // day
    ]
    told = same_day[:1] if asked & {"just", "last"} else same_day[:3][::-1]
    parts, terms = [], []
    for deed in told:
        for thing in [each for each in deed.things if not named(each)] or deed.things:
            name = labels[thing].name if thing in labels else thing
            several = thing == deed.things[0] and (deed.amount > 1 or "many" in asked)
            subject = labels[thing].subject if thing in labels else phrasing.the(name)
            parts.append(phrasing.counted(deed.amount, name) if several else subject)
            terms += [name, *[str(deed.amount)] * several]
    answer = settled(f"That was {phrasing.listed(list(dict.fromkeys(parts)))}.", *terms)
    return answer._replace(sources=[each.memory for each in told])


def _deeds(memory: Memory) -> list[_Deed]:
    found = []
    for name, listed in _DEED.findall(Exchange.of(memory).did):
        values = [each for each in listed.split(", ") if each and each != "player"]
        counts = [int(each) for each in values if each.isdecimal()]
        things = [each for each in values if not each[0].isdecimal()]
        found.append(_Deed(name, things, next(iter(counts), 1), memory))
    return found[::-1]
