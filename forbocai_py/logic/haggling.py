"""A player's own price: what the designer's rule makes of it, and how an agreed one counts."""

from collections.abc import Mapping
from typing import Any

from ..protocol.definitions import ActionSpec
from ..protocol.errors import ForbocError
from . import parameters
from .expressions import expression
from .facts import Facts, is_number

PRICE = "price"


def answer(spec: ActionSpec, offer: float, listed: float, facts: Facts) -> float | None:
    """Return the sum that the agent would settle for, or None if it refuses to haggle."""
    if not spec.haggle.strip() or offer < 0:
        return None
    settled = expression(spec.haggle).evaluate(facts.plus({"offer": offer, PRICE: listed}))
    if settled is None or isinstance(settled, bool):
        return offer if settled else None
    if not is_number(settled) or settled < 0:
        cause = f"`{spec.haggle}` gives neither a price, true, false nor null."
        raise ForbocError("condition_failed", cause, "Correct the action's Haggle.")
    whole = isinstance(listed, int) and settled != offer
    return round(settled) if whole else parameters.tidy(settled)


def reprice(spec: ActionSpec, values: Mapping[str, Any]) -> None:
    """Give the chosen item the price that was agreed, so that rules, effects and lines use it."""
    item, amount = parameters.priced(values), parameters.amount_of(values)
    own = any(parameter.name == PRICE for parameter in spec.parameters)
    if item is not None and spec.haggle.strip() and is_number(values.get(PRICE)) and not own:
        each = values[PRICE] / (amount or 1)
        item.fields[PRICE] = int(each) if each.is_integer() else each
