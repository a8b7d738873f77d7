"""Word what an agent asks before it acts: which one, whether it heard right, and about a price."""

import re
from collections.abc import Mapping
from typing import Any

from ..logic import parameters, refusals
from ..logic.expressions import fill_line
from ..logic.facts import Chosen, Facts
from ..protocol import tongues
from ..protocol.definitions import ActionSpec, AgentSpec
from ..protocol.messages import AgentAction
from ..protocol.words import FILLERS, spoken_name
from . import deeds

_MOST_LISTED = 5
_CURRENCY = re.compile(r"([$€£¥]?)\{[^{}]*\bprice\b[^{}]*\}(?: ([^\W\d]+))?")
_SLOT = re.compile(r"\{(\w+)\}")


def which(agent: AgentSpec, spec: ActionSpec, name: str, facts: Facts) -> str:
    """Return the question on a parameter's choices, or "" if it has none."""
    listed = (parameters.known_choices(p, facts.aside()) for p in spec.parameters if p.name == name)
    labels = [choice.label for choices in listed for choice in choices or [] if choice.stock != 0]
    if len(labels) > _MOST_LISTED:
        return refusals.phrase(
            refusals.WHICH_ONE, agent.persona.phrases, spoken_name(name).removesuffix(" id")
        )
    if len(labels) < 2:
        return ""
    last = " or " if tongues.language(agent.locale) == "en" else ", "
    options = ", ".join(labels[:-1]) + last + labels[-1]
    return refusals.phrase(refusals.WHICH, agent.persona.phrases, options)


def confirmation(
    agent: AgentSpec, spec: ActionSpec, action: AgentAction, values: Mapping[str, Any], facts: Facts
) -> str:
    """Return the question whether to do `action`. It names the item, the amount and the sum."""
    phrases, price = agent.persona.phrases, parameters.sum_of(values)
    if spec.confirm_line.strip():
        return fill_line(spec.confirm_line, parameters.with_price(values, facts.plus(values)))
    cost = money(agent, price) if price is not None else ""
    names = deeds.labels(spec, action, facts.aside())
    english = tongues.language(agent.locale) == "en"
    if english and spec.examples:
        ways = {
            refusals.SHALL_I: next(iter(deeds.worded(spec, action, names, "")), ""),
            refusals.WOULD_YOU: deeds.wished(spec, action, names),
        }
        for stock, deed in ways.items():
            if deed and _has_numbers(deed, action.payload):
                return refusals.phrase(stock, phrases, f"{deed} for {cost}" if cost else deed)
    meaning = _meaning(spec, values)
    return refusals.phrase(refusals.DO_YOU_MEAN, phrases, f"{meaning}, {cost}" if cost else meaning)


def money(agent: AgentSpec, price: object) -> str:
    """Return a sum with the word that the designer's own lines put after a price."""
    lines = (line for a in agent.actions for line in (a.line, a.confirm_line, a.refusal_line))
    for sign, unit in (found for line in lines for found in _CURRENCY.findall(line)):
        if sign or (unit and unit.casefold() not in {*FILLERS, "each"}):
            return f"{sign}{price}" if sign else f"{price} {unit}"
    return str(price)


def _has_numbers(deed: str, payload: Mapping[str, Any]) -> bool:
    given = {v for k, v in payload.items() if isinstance(v, int | float) and k != "price"}
    return given - {1} <= set(parameters.numbers(deed))


def _meaning(spec: ActionSpec, values: Mapping[str, Any]) -> str:
    """Return the request in the words of an example, or else of the description."""
    shown = {
        name: value.fields["name"] if isinstance(value, Chosen) else str(value)
        for name, value in values.items()
        if name != "price" and isinstance(value, Chosen | int | float)
        if value != 1 or name not in parameters.AMOUNT_NAMES
    }
    for example in spec.examples:
        if shown and set(_SLOT.findall(example)) == shown.keys():
            counts = parameters.numbers(_SLOT.sub("", example))
            if not counts:
                return _SLOT.sub(lambda slot: shown[slot[1]], example).strip(" .!?")
    plain = (each for each in spec.examples if each.strip() and "{" not in each and not shown)
    meaning = (next(plain, "") or spec.description).strip(" .!?") or spoken_name(spec.type)
    return f"{meaning}: {', '.join(shown.values())}" if shown else meaning
