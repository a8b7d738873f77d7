"""Resolve words to a choice: a name, "it", "the other one", "the second" or "the cheapest"."""

import math
import re
from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..logic.facts import Facts, is_number, point
from ..logic.parameters import numbers
from ..protocol import tongues, words
from ..protocol.definitions import Choice
from ..protocol.vectors import Embeds
from .dialogue import DialogueState
from .mentions import Match, mentions

_ORDINALS = ("first|1st|former", "second|2nd", "third|3rd", "fourth|4th", "fifth|5th")
_LAST, _OTHER = {"last", "latter"}, {"other"}
_CHEAP, _DEAR = {"cheapest", "cheaper", "cheap"}, {"dearest", "dearer", "priciest", "expensive"}
_NEAR, _FAR = {"nearest", "closest", "nearer", "closer"}, {"farthest", "furthest"}
_HOSTILE = words.stems("enemy foe hostile attack")
_EVERY = {"both", "all", "each", "everything", "everyone"}
_INDEFINITE = {"a", "an", "any", "something", "anything", "someone", "somebody", "somewhere"}
_DEMONSTRATIVE = {"this", "that", "these", "those"}
_PRONOUNS = words.stems("ones another more same thing stuff lot rest em dat most least pair")
# "A bag" or "one more dose" is of whatever is being spoken of, unless a choice has that name.
_MEASURES = words.stems(
    "bag sack pack packet box tin can jar bottle flask vial cup mug glass bowl plate roll bundle "
    "batch set piece slice dose portion serving copy unit stack crate"
)
POINTING = words.stems(
    " ".join([*_LAST, *_OTHER, *_CHEAP, *_DEAR, *_NEAR, *_FAR, *_EVERY, *_INDEFINITE])
) | {*"|".join(_ORDINALS).split("|"), *_PRONOUNS, *_HOSTILE}
# Cosines of the player's words and a choice's name.
_ALIKE, _SAME_KIND = 0.55, 0.3
_MOST_COMPARED = 40
# A thing is less surely "it" once this many lines have named others.
_RECENT = 3


class Referent(NamedTuple):
    """What words stand for: one choice, several at once, or none if they are too vague.

    They are `unknown` if they name something that is not among the choices.
    """

    choices: Sequence[Choice] = ()
    sure: bool = True
    unknown: bool = False


@dataclass(frozen=True)
class Resolver:
    """Resolves words to one parameter's `choices`.

    `generic` has the stems that say only what kind of thing is meant, as "that quest" does.
    """

    choices: Sequence[Choice]
    state: DialogueState
    generic: Set[str]
    facts: Facts
    locale: str
    embedder: Embeds | None

    @property
    def has_list(self) -> bool:
        """Whether several of the choices were the last things named."""
        return (
            sum(choice.id in group for group in self.state.focus[:1] for choice in self.choices) > 1
        )

    def resolve(self, text: str) -> Referent:
        """Return what `text` names or points to."""
        spoken = set(words.words(text))
        found = mentions(text, self.choices, Match.WORD)
        best = max(found, key=lambda each: (each.match, -len(each.choices)), default=None)
        rest = text[: best.start] + " " + text[best.end :] if best else text
        left = {w for w in words.stems(rest) - self.generic - POINTING if not numbers(w)}
        if best and len(best.choices) == 1 and best.match == Match.WHOLE:
            return Referent(best.choices)
        if picked := self.picked(rest, best.choices if best else None):
            return picked
        if best and len(best.choices) > 1:
            if spoken & {"both"}:
                return Referent(best.choices, len(best.choices) == 2)
            return self.in_focus(best.choices, guess=False)
        if best:
            # A "mana potion" may not be the only potion that there is.
            recent = any(best.choices[0].id in group for group in self.state.focus[:_RECENT])
            if best.match == Match.HEAD or recent or not words.stems(text[best.end :]) & left:
                return Referent(best.choices, not left or (recent and not spoken & _INDEFINITE))
        if not left:
            vague = spoken & _INDEFINITE and not words.stems(text) & _MEASURES
            return Referent() if vague else self.in_focus(self.choices)
        return self._described(text, left, spoken)

    def picked(self, text: str, among: Sequence[Choice] | None = None) -> Referent | None:
        """Return what `text` picks by its place in a list, its price or its distance, if any."""
        spoken, groups = set(words.words(text)), self._groups(among or self.choices)
        listed = next((group for group in groups if len(group) > 1), None)
        recent = list({c.id: c for group in groups for c in group}.values())
        if spoken & (_CHEAP | _DEAR):
            cheap = bool(spoken & _CHEAP) != ("least" in spoken)
            compares = any(word.endswith("er") for word in spoken & (_CHEAP | _DEAR))
            pair = recent[:2] if compares and len(recent) > 1 else None
            shown = groups[0] if groups and len(groups[0]) > 1 else None
            pool = among or shown or pair or [c for c in self.choices if c.stock != 0]
            return _extreme(pool, lambda choice: choice.price, least=cheap)
        if spoken & (_NEAR | _FAR):
            pool = among or self.choices
            if (words.stems(text) | self.generic) & _HOSTILE:
                pool = [choice for choice in pool if _field(choice, "hostile")] or pool
            return _extreme(pool, self._distance, least=bool(spoken & _NEAR))
        if spoken & _OTHER and recent:
            single = groups[0] if len(groups[0]) == 1 else next(iter(groups[1:]), [])
            pool = among or (listed if listed and len(listed) == 2 else recent[:2])
            others = [choice for choice in pool if choice not in single]
            return Referent(others if len(others) == 1 else ())
        order = listed or recent[::-1]
        if (place := self._place(text)) is not None and -len(order) <= place < len(order):
            return Referent([order[place]], listed is not None)
        if spoken & _EVERY and among is None and groups and len(groups[0]) > 1:
            return Referent(groups[0], "both" in spoken and len(groups[0]) == 2)
        return None

    def in_focus(self, among: Sequence[Choice], *, guess: bool = True) -> Referent:
        """Return the one of `among` that was named last. If several were, `guess` at the first."""
        groups = self._groups(among)
        if not groups:
            return Referent()
        recent = any(groups[0][0].id in group for group in self.state.focus[:_RECENT])
        if len(groups[0]) == 1:
            return Referent(groups[0], recent)
        hostile = [choice for choice in groups[0] if _field(choice, "hostile")]
        if len(hostile) == 1 and self.generic & _HOSTILE:
            return Referent(hostile, recent)
        # Asked about one thing, the agent may compare it with others.
        if groups[1:] and len(groups[1]) == 1 and groups[1][0] in groups[0]:
            return Referent(groups[1], recent and groups[1][0] is groups[0][0])
        return Referent(groups[0][:1] if guess else (), sure=False)

    def _described(self, text: str, left: set[str], spoken: set[str]) -> Referent:
        """Resolve words that are in no choice's name, such as "this blade" or "the red one"."""
        fitting = [choice for choice in self.choices if left <= _described_by(choice)]
        if len(fitting) == 1:
            return Referent(fitting)
        if fitting:
            return self.in_focus(fitting, guess=False)
        focused, told = self.in_focus(self.choices), self.state.told
        if focused.choices and left <= _MEASURES:
            echoed = left.issubset(told.get(focused.choices[0].id, ()))
            return focused._replace(sure=focused.sure and (echoed or not spoken & _INDEFINITE))
        # A "longbow" is a bow.
        if kinds := [choice for choice in self.choices if _is_compound(choice, left)]:
            found = self.in_focus(kinds, guess=False)
            return found if found.choices or len(kinds) > 1 else Referent(kinds, sure=False)
        likeness = self._likeness(text, focused.choices)
        value, best = max(likeness, key=lambda pair: pair[0], default=(0, None))
        # "A horse" is a new thing, where "the horse" is one that has been spoken of.
        if spoken & _INDEFINITE and "one" not in spoken:
            return Referent([best], False) if best and value >= _ALIKE else Referent(unknown=True)
        pointed = bool(spoken & _DEMONSTRATIVE)
        if known := self._spoken_of(left):
            if focused.choices and (pointed or focused.choices[0] in known):
                return focused._replace(sure=focused.sure and (pointed or len(known) == 1))
            return Referent(known[:1], sure=False)
        if best and value >= _ALIKE and best not in focused.choices:
            return Referent([best], sure=False)
        akin = [choice for value, choice in likeness if value >= _SAME_KIND]
        if focused.choices and (pointed or focused.choices[0] in akin or "one" in spoken):
            return focused._replace(sure=focused.sure and pointed)
        if best in akin and any(best in group for group in self._groups(self.choices)):
            return Referent([best], sure=False)
        return Referent(unknown="one" not in spoken)

    def _spoken_of(self, left: set[str]) -> list[Choice]:
        """Return the choices of which the agent has said the most of these words, latest first."""
        shared = {
            choice.id: (len(left.intersection(self.state.told.get(choice.id, ()))), choice)
            for group in self._groups(self.choices)
            for choice in group
        }
        most = max((count for count, _ in shared.values()), default=0)
        return [choice for count, choice in shared.values() if count == most >= len(left) / 2]

    def _likeness(self, text: str, focused: Sequence[Choice]) -> list[tuple[float, Choice]]:
        if (embedder := self.embedder) is None:
            return []
        compared = self.choices if len(self.choices) <= _MOST_COMPARED else focused
        meant = embedder.embed(" ".join(words.content(text)))
        return [(float(embedder.embed(choice.label) @ meant), choice) for choice in compared]

    def _groups(self, among: Sequence[Choice]) -> list[list[Choice]]:
        known = {choice.id: choice for choice in among}
        groups = ([known[each] for each in group if each in known] for group in self.state.focus)
        return list(filter(None, groups))

    def _place(self, text: str) -> int | None:
        tongue = tongues.of(self.locale)
        for place, ordinal in enumerate(tongue.ordinals if tongue else _ORDINALS):
            if re.search(rf"\b(?:{ordinal})\b", text, re.IGNORECASE):
                return place
        return -1 if _LAST.intersection(words.words(text)) else None

    def _distance(self, choice: Choice) -> float | None:
        if is_number(given := _field(choice, "distance")):
            return float(given)
        here, there = point(self.facts.get("position")), point(_field(choice, "position"))
        return math.dist(here, there) if here and there else None


def _field(choice: Choice, name: str) -> Any:
    return (choice.model_extra or {}).get(name)


def _described_by(choice: Choice) -> set[str]:
    """Return the stems of the game's own fields, such as a `type` of "sword"."""
    texts = (value for value in (choice.model_extra or {}).values() if isinstance(value, str))
    return words.stems(" ".join(texts))


def _is_compound(choice: Choice, said: set[str]) -> bool:
    head = "".join(map(words.stem, words.words(choice.label)[-1:]))
    return any(words.ends_in(head, word) for word in said)


def _extreme(
    pool: Sequence[Choice], measure: Callable[[Choice], float | None], *, least: bool
) -> Referent:
    measured = [(value, choice) for choice in pool if (value := measure(choice)) is not None]
    if not measured:
        return Referent()
    return Referent([(min if least else max)(measured, key=lambda pair: pair[0])[1]])
