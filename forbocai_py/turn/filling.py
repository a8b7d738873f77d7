"""Take an action's parameters from the player's line."""

import re
from typing import Any

from ..logic import parameters
from ..logic.facts import Facts
from ..protocol import words
from ..protocol.definitions import ActionSpec, Choice, Parameter
from .arbiter import Pick

_MOST_OPTIONS = 6
_VAGUE = (
    "bargain business deal discount few goods look make offer price stock stuff thing trade wares"
)
_PASSED_OVER = re.compile(
    r"\b(?:not|no|instead of|rather than|from|forget|never mind|without|ignore|skip"
    r"|done with)(?: (?:the|an?|that|my"
    r"|your))?\W*$",
    re.IGNORECASE,
)


def fill(
    line: str, spec: ActionSpec, facts: Facts, pick: Pick, *, answering: bool = False
) -> dict[str, Any]:
    """Return the parameters that `line` gives. Each value is a choice, or comes from the line.

    A line that is `answering` the agent's question may name a choice by any word of its own.
    """
    values: dict[str, Any] = {}
    texts = [each for each in spec.parameters if each.type == "string"]
    if len(texts) == 1:
        line = _without_passed_over(line, known_choices(texts[0], facts) or [])
    numbers = parameters.numbers(line)
    for parameter in spec.parameters:
        value: object
        if parameter.type == "string":
            known = known_choices(parameter, facts) if answering else None
            choice = parameters.singled_out(line, known or [])
            taken = list(values.values())
            value = choice.id if choice else _text(line, spec, parameter, facts, pick, taken)
        elif parameter.name in parameters.AMOUNT_NAMES and (item := _item(line, spec, facts)):
            value = parameters.count_of(line, item)
            numbers = [number for number in numbers if number != value] or numbers[1:]
        elif parameter.type == "boolean":
            question = f"{parameter.description or words.spoken_name(parameter.name)}?"
            answer = pick(line, question, ["yes", "no"])
            value = None if answer is None else answer == "yes"
        else:
            value = numbers.pop(0) if numbers else None
        if value is not None:
            values[parameter.name] = value
    return values


def known_choices(parameter: Parameter, facts: Facts) -> list[Choice] | None:
    """Return the parameter's choices. An open `item` is most likely one that the agent carries."""
    choices = parameters.choices_of(parameter, facts)
    if choices is None and parameter.name == "item":
        return [Choice(id=item) for item in dict.fromkeys(facts.state["inventory"]) if item] or None
    return choices


def _without_passed_over(line: str, choices: list[Choice]) -> str:
    """Drop the axe from "Not the axe, the helmet", and Titan from "from Titan to Ceres"."""
    if found := parameters.mention(line, choices):
        before, after = words.around(line, found.start, found.end)
        if _PASSED_OVER.search(before) and parameters.mention(before + after, choices):
            return _PASSED_OVER.sub("", before) + after
    return line


def _item(line: str, spec: ActionSpec, facts: Facts) -> parameters.Mention | None:
    """Return the choice that an amount would count. Whoever is the target is not counted."""
    counted = (each for each in spec.parameters if each.type == "string" and each.name != "target")
    named = (parameters.mention(line, known_choices(each, facts) or []) for each in counted)
    return next(filter(None, named), None)


def _text(
    line: str, spec: ActionSpec, parameter: Parameter, facts: Facts, pick: Pick, taken: list[Any]
) -> str | None:
    known = known_choices(parameter, facts) or []
    if found := parameters.mention(line, [choice for choice in known if choice.id not in taken]):
        return found.choice.id
    # "A deal" names nothing, and nor does a word that several choices share.
    vague = " ".join(
        [
            _VAGUE,
            spec.type,
            parameter.name,
            *_kind(spec, parameter),
            *(choice.label for choice in known),
        ]
    )
    stems = {words.stem(word) for word in words.words(vague)}

    def spans(*, pointed: bool) -> list[str]:
        return [
            span
            for span in parameters.phrases(line, spec, pointed=pointed)
            if span not in taken and not stems.issuperset(map(words.stem, words.words(span)))
        ]

    named = spans(pointed=True)
    if parameters.choices_of(parameter, facts) is not None:
        # Something that is not on offer is named, so that it is refused by name.
        return named[0] if named and parameter.required else None
    named = named or spans(pointed=False)
    if len(named) < 2:
        return next(iter(named), None)
    question = f"Which is the {parameter.description or words.spoken_name(parameter.name)}?"
    return pick(line, question, named[:_MOST_OPTIONS]) or named[0]


def _kind(spec: ActionSpec, parameter: Parameter) -> list[str]:
    """Return the "book" of "Borrow a book", where the choices are books."""
    listed = parameter.choices or parameter.choices_from
    return re.findall(r"\ban? (\w+)\W*$", spec.description) if listed else []
