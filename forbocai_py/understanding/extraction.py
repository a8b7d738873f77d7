"""Take an action's parameters from a part of a line, and from what is in focus."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..logic import parameters
from ..logic.facts import Facts
from ..logic.parameters import AMOUNT_NAMES, known_choices, numbers
from ..protocol import words
from ..protocol.definitions import ActionSpec, Choice, Parameter
from ..protocol.vectors import Embeds
from . import word_tagger
from .dialogue import DialogueState
from .mentions import Match, mentions
from .parts import CORRECTING, Part, Role, Span
from .references import Referent, Resolver
from .spans import numbers_in, spans_for

# Given a line, a question about it and the possible answers, returns one of them or None.
Pick = Callable[[str, str, Sequence[str]], str | None]
_ALL = {"all", "every", "everything", "rest", "whole", "entire", "lot"}
_VAGUE_COUNTS = {"few": 3, "several": 3, "handful": 5}
_EACH = re.compile(r"\W*(?:\w+ )?(?:each|apiece|a piece|per)\b", re.IGNORECASE)
_AND = re.compile(r"\b(?:and|plus|then|also)\b|[&+]|^, (?:an? )?$|^,? \d+ $", re.IGNORECASE)
_ARTICLE = re.compile(r"^(?:the|an?|my|your|some|that|this) (?=\S)", re.IGNORECASE)


@dataclass
class Filling:
    """One action's parameters. Those that the part does not give, but the focus, are `assumed`."""

    values: dict[str, Any] = field(default_factory=dict)
    assumed: set[str] = field(default_factory=set)
    sure: bool = True
    offer: int | float | None = None
    each: bool = False


class _Value(NamedTuple):
    span: Span
    parameter: Parameter
    referent: Referent


@dataclass(frozen=True)
class Extractor:
    """Fills the parameters of `spec`."""

    spec: ActionSpec
    facts: Facts
    state: DialogueState = field(default_factory=DialogueState)
    locale: str = "en"
    embedder: Embeds | None = None
    pick: Pick = lambda _line, _question, _answers: None

    def fill(self, part: Part, *, answering: bool = False) -> list[Filling]:
        """Return a filling for each thing that `part` asks for, as in "a rope and two lamps".

        A part that is `answering` the agent's question may name a choice by any word of its name.
        """
        texts = [each for each in self.spec.parameters if each.type == "string"]
        resolvers = {each.name: self._resolver(each) for each in texts}
        choices = [choice for each in resolvers.values() if each for choice in each.choices]
        spans = spans_for(part, self.spec, choices, self.locale)
        values, whole = _listed(part.text, self._values(part.text, spans, texts, resolvers))
        groups = _grouped(values)
        fillings = []
        for group in groups or [[]]:
            filling = Filling(sure=whole)
            for parameter in texts:
                given = next((each for each in group if each.parameter is parameter), None)
                resolver = resolvers[parameter.name]
                self._text(
                    filling,
                    part,
                    parameter,
                    given,
                    resolver,
                    answering=answering,
                    listed=len(groups) > 1,
                )
            counts = [s for s in spans if s.role == Role.COUNT and _counts(s, group, values)]
            if answering and not (counts or group):
                counts = numbers_in(part.text, mentions(part.text, choices))
            self._numbers(filling, part.text, spans, counts, choices)
            fillings += _spread(filling)
        return fillings

    def _resolver(self, parameter: Parameter) -> Resolver | None:
        if (choices := known_choices(parameter, self.facts.aside())) is None:
            return None
        spec = self.spec
        names = map(words.spoken_name, (spec.type, parameter.name, parameter.choices_from))
        generic = words.stems(" ".join([*names, spec.description, parameter.description]))
        generic |= words.stems(" ".join(each for each in spec.examples if "{" in each))
        facts = self.facts.aside()
        return Resolver(choices, self.state, generic, facts, self.locale, self.embedder)

    def _values(
        self,
        text: str,
        spans: Sequence[Span],
        texts: list[Parameter],
        resolvers: dict[str, Resolver | None],
    ) -> list[_Value]:
        """Give each marked value to a parameter: names first, then pronouns, and then the rest."""
        marked = [span for span in spans if span.role == Role.VALUE]
        found: list[_Value] = []

        def owners(span: Span) -> list[Parameter]:
            return [
                each
                for each in texts
                if (resolver := resolvers[each.name])
                and mentions(text[span.start : span.end], resolver.choices)
            ]

        def rank(span: Span) -> tuple[bool, bool]:
            return not owners(span), text[span.start : span.end].casefold() not in ("it", "them")

        for span in sorted(marked, key=rank):
            free = [each for each in texts if all(v.parameter is not each for v in found)]
            fitting = owners(span)
            fitting = [each for each in fitting if each in free] or fitting or free
            if not fitting and len(texts) == 1 and words.content(text[span.start : span.end]):
                fitting = texts if re.search(r"\band\W*\w*\W*$", text[: span.start]) else []
            if not fitting:
                continue
            cued = [each for each in fitting if self._is_cued(each, text[: span.start])]
            options = [
                _Value(span, each, resolver.resolve(text[span.start : span.end]))
                if (resolver := resolvers[each.name])
                else _Value(span, each, Referent(unknown=True))
                for each in cued or fitting
            ]
            found.append(next((each for each in options if each.referent.choices), options[0]))
        return sorted(found, key=lambda value: value.span.start)

    def _is_cued(self, parameter: Parameter, before: str) -> bool:
        """Whether an example has the same word before it, as in "from {origin} to {goal}"."""
        slot = rf"(\w+) (?:the |an? )?\{{{parameter.name}\}}"
        cues = {cue.casefold() for text in self.spec.examples for cue in re.findall(slot, text)}
        return not (cues & {"from", "to", "with", "on", "at", "for", "into"}).isdisjoint(
            words.words(before)[-1:]
        )

    def _text(
        self,
        filling: Filling,
        part: Part,
        parameter: Parameter,
        given: _Value | None,
        resolver: Resolver | None,
        *,
        answering: bool,
        listed: bool,
    ) -> None:
        referent = given.referent if given else Referent()
        needed = parameter.required and parameter.default is None
        if resolver and not (referent.choices and referent.sure) and resolver.has_list:
            # The tagger may mark only the "one" of "the second one", or none of it.
            named = mentions(part.text, resolver.choices)
            referent = referent if named else resolver.picked(part.text) or referent
        if resolver and not referent.choices:
            taken = [each for each in filling.values.values() if isinstance(each, str)]
            free = [choice for choice in resolver.choices if choice.id not in taken]
            named = mentions(part.text, free, Match.WORD if answering else Match.HEAD)
            named.sort(key=lambda each: -each.match)
            if named and (given is None or not referent.unknown):
                referent = resolver.resolve(part.text[named[0].start : named[0].end])
                alone = len({each.choices[0].id for each in named}) == 1
                referent = referent._replace(sure=referent.sure and alone)
            elif given is None and (needed or answering):
                picked = resolver.picked(part.text) if answering or part.spans is None else None
                referent = picked or resolver.in_focus(free, guess=False)
                filling.assumed |= set() if picked else {parameter.name}
        if resolver and given and "," in (rest := part.text[given.span.end :]):
            # "Mira has no use for it, give it to me" may have had the wrong name marked.
            later = mentions(rest[rest.index(",") :], resolver.choices)
            filling.sure &= all(each.choices == referent.choices for each in later) or listed
        if referent.choices:
            ids = [choice.id for choice in referent.choices]
            filling.values[parameter.name] = ids if len(ids) > 1 else ids[0]
            filling.sure &= referent.sure
        elif given and referent.unknown and resolver and needed and part.yes > 0.5:
            # A yes is to what was offered, whatever else it mentions.
            offered = resolver.in_focus(resolver.choices, guess=False).choices
            filling.values[parameter.name], filling.sure = offered[0].id if offered else None, False
        elif given and referent.unknown:
            said = _ARTICLE.sub("", part.text[given.span.start : given.span.end])
            if parameters.choices_of(parameter, self.facts.aside()) is None:
                filling.values[parameter.name] = self._open_value(filling, parameter, said)
            elif needed or parameter.required:
                # Something that is not on offer is named, so that it is refused by name.
                filling.values[parameter.name] = said.casefold()

    def _open_value(self, filling: Filling, parameter: Parameter, said: str) -> str | None:
        """Return the player's own words, or what a pronoun among them stands for."""
        if words.content(said) or words.words(said) in (["me"], ["us"], ["here"]):
            return said.casefold()
        filling.sure = False
        return next((group[0] for group in self.state.focus if len(group) == 1), None)

    def _numbers(
        self,
        filling: Filling,
        text: str,
        spans: Sequence[Span],
        counts: Sequence[Span],
        choices: Sequence[Choice],
    ) -> None:
        prices = [span for span in spans if span.role == Role.PRICE]
        sums = [n for span in prices for n in _sums(text[span.start : span.end])]
        counted = [n for span in counts for n in numbers(text[span.start : span.end])]
        loose = numbers(_without(text, spans, choices))
        for parameter in self.spec.parameters:
            value: object = None
            if parameter.type == "boolean":
                question = f"{parameter.description or words.spoken_name(parameter.name)}?"
                answer = self.pick(text, question, ["yes", "no"])
                value = None if answer is None else answer == "yes"
            elif parameter.type == "string":
                continue
            elif parameter.name in AMOUNT_NAMES and choices:
                item = next((c for c in choices if c.id in filling.values.values()), None)
                value = _count(filling, text, counts, item)
                # "A rope for 2" may name a price.
                priced = item is not None and item.price is not None
                after = (words.words(text[: span.start])[-1:] for span in counts)
                filling.sure &= not (priced and ["for"] in after)
                # A number that the tagger passed over may be the amount all the same.
                if value is None and len(loose) == 1 and loose[0] not in (1, item and item.price):
                    value, filling.sure = loose[0], False
                filling.sure &= value is not None or not set(loose) - {1, item and item.price}
            elif pool := sums or counted or loose:
                value = pool.pop(0)
            if value is not None:
                filling.values[parameter.name] = value
        if sums:
            filling.offer, filling.each = sums[-1], bool(_EACH.match(text[prices[-1].end :]))
        filling.values = {k: value for k, value in filling.values.items() if value is not None}


def values_in(example: str, spec: ActionSpec, facts: Facts) -> dict[str, Any]:
    """Return the parameters that one of the designer's examples spells out."""
    return Extractor(spec, facts).fill(word_tagger.whole(example, "en"))[0].values


def _sums(text: str) -> list[int | float]:
    return numbers(text) or [0] * bool({"free", "nothing"} & set(words.words(text)))


def _listed(text: str, values: list[_Value]) -> tuple[list[_Value], bool]:
    """Keep one of two values for a parameter, unless they are a list, and say if all were kept."""
    kept: list[_Value] = []
    for value in values:
        rivals = [each for each in kept if each.parameter is value.parameter]
        if rivals and not _AND.search(text[rivals[0].span.end : values[-1].span.start]):
            # "The thief who robbed Clara" is the first, and "the wolf, no, the troll" the second.
            between = text[rivals[-1].span.end : value.span.start]
            if "," not in between and CORRECTING.isdisjoint(words.words(between)):
                continue
            kept = [each for each in kept if each not in rivals]
        kept.append(value)
    return kept, len(kept) == len(values)


def _count(
    filling: Filling, text: str, counts: Sequence[Span], item: Choice | None
) -> int | float | None:
    if not counts:
        return None
    counted = text[counts[-1].start : counts[-1].end]
    said = set(words.words(counted))
    if found := numbers(re.sub(r"(?i)\bx(?=\d)", "", counted)):
        return found[-1]
    if "both" in said:
        return 2
    if said & _ALL and item and item.stock is not None:
        return item.stock
    filling.sure &= not said & {*_ALL, *_VAGUE_COUNTS, "half"}
    return next((count for word, count in _VAGUE_COUNTS.items() if word in said), None)


def _without(text: str, spans: Sequence[Span], choices: Sequence[Choice]) -> str:
    """Return `text` with its spans and its choices' names blanked out."""
    letters = list(text)
    places = [(each.start, each.end) for each in spans]
    for start, end in places + [(each.start, each.end) for each in mentions(text, choices)]:
        letters[start:end] = "," * (end - start)
    return "".join(letters)


def _grouped(values: list[_Value]) -> list[list[_Value]]:
    """Start a group wherever a parameter comes again. A value given once is in every group."""
    groups: list[list[_Value]] = []
    for value in values:
        if not groups or any(each.parameter is value.parameter for each in groups[-1]):
            groups.append([])
        groups[-1].append(value)
    once = [v for v in values if sum(each.parameter is v.parameter for each in values) == 1]
    return [[*group, *(value for value in once if value not in group)] for group in groups]


def _counts(count: Span, group: list[_Value], values: list[_Value]) -> bool:
    """Whether `count` belongs to `group`: to the value after it, or else the one before."""
    after = (value for value in values if value.span.end > count.start)
    return not values or next(after, values[-1]) in group


def _spread(filling: Filling) -> list[Filling]:
    """Return a filling for each of the choices that "both" stands for."""
    for name, value in filling.values.items():
        if isinstance(value, list):
            rest = {k: v for k, v in filling.values.items() if k not in AMOUNT_NAMES}
            each = (Filling(rest | {name: one}, filling.assumed, filling.sure) for one in value)
            return [one for other in each for one in _spread(other)]
    return [filling]
