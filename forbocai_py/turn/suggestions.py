"""Lines that a player can pick instead of typing."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ..logic.facts import Facts
from ..logic.parameters import known_choices
from ..protocol import limits
from ..protocol.definitions import ActionSpec, Choice, Parameter
from ..protocol.errors import ForbocError
from ..protocol.messages import Suggestion
from ..protocol.wording import unmarked
from ..protocol.words import spoken_name
from ..understanding import values_in
from .cue import Cue
from .decision import visible

_SMALL_TALK = ("Who are you?", "What do you think of me?")


def suggest(actions: Sequence[ActionSpec], facts: Facts) -> list[Suggestion]:
    """Return a line for each action in sight, or for each of its choices in stock."""
    found: list[Suggestion] = []
    for spec in visible([spec for spec in actions if spec.type != "SPEAK"], facts):
        found += [
            Suggestion(text=_line(spec, payload, facts), type=spec.type, payload=payload)
            for payload in _payloads(spec, facts)
        ]
    found += [Suggestion(text=text, type="SPEAK", payload={"text": text}) for text in _SMALL_TALK]
    return found


def worded(cue: Cue, actions: Sequence[ActionSpec], facts: Facts) -> Cue:
    """Return `cue` with a line for its choice, and no markup in what a player may have typed."""
    if (choice := cue.choice) is None:
        return cue
    spec = next((spec for spec in actions if spec.type == choice.type), None)
    spec = None if choice.type == "SPEAK" else spec
    names = [each.name for each in spec.parameters] if spec else ["text"]
    texts = {name: text for name in names if isinstance(text := choice.payload.get(name), str)}
    for parameter in spec.parameters if spec else ():
        # A faulty list is for the decision to report.
        with suppress(ForbocError):
            ids = [each.id for each in known_choices(parameter, facts) or ()]
            if texts.get(parameter.name) in ids:
                del texts[parameter.name]
    typed = {name: unmarked(text[: limits.TEXT_CHARS]) for name, text in texts.items()}
    choice = choice.model_copy(update={"payload": choice.payload | typed})
    if spec:
        line = _line(spec, choice.payload, facts)
    else:
        line = str(choice.payload.get("text") or spoken_name(choice.type))
    words = " ".join(typed.values())
    return replace(cue, choice=choice, text=line[: limits.LINE_CHARS], typed=words)


def _chooser(spec: ActionSpec, facts: Facts) -> tuple[Parameter, list[Choice]] | None:
    listed = ((each, known_choices(each, facts)) for each in spec.parameters)
    return next(((each, choices) for each, choices in listed if choices is not None), None)


def _payloads(spec: ActionSpec, facts: Facts) -> list[dict[str, Any]]:
    example = next((text for text in spec.examples if "{" not in text), "")
    given = values_in(example, spec, facts)
    base: dict[str, Any] = {}
    for parameter in spec.parameters:
        if parameter.required and parameter.default is None:
            least = {"string": None, "boolean": True}.get(parameter.type, parameter.minimum or 1)
            if (value := given.get(parameter.name, least)) is not None:
                base[parameter.name] = value
    if chooser := _chooser(spec, facts):
        parameter, choices = chooser
        return [base | {parameter.name: choice.id} for choice in choices if choice.stock != 0]
    return [base]


def _line(spec: ActionSpec, payload: dict[str, Any], facts: Facts) -> str:
    """Use the first example that can carry the payload's choice."""
    examples = [text for text in spec.examples if text.strip()]
    shown = {name: str(value) for name, value in payload.items()}
    text = next(iter(examples), spec.description or spoken_name(spec.type).capitalize())
    chooser = _chooser(spec, facts)
    if chooser and (name := chooser[0].name) in payload:
        choices = chooser[1]
        shown[name] = next((c.label for c in choices if c.id == payload[name]), shown[name])
        slot = f"{{{name}}}"
        plain = spec.description or spoken_name(spec.type).capitalize()
        text = next((each for each in examples if slot in each), f"{plain.rstrip('.')}: {slot}")
    return re.sub(r"\{(\w+)\}", lambda match: shown.get(match[1], match[1]), text)
