"""Several actions in one turn: what the later ones may count on, and the one reply to them all."""

import copy
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ..logic import refusals
from ..logic.facts import follow, is_number
from ..protocol.definitions import AgentSpec
from .decision import Decision


def after_spending(context: dict[str, Any], earlier: Sequence[Decision]) -> dict[str, Any] | None:
    """Return `context` as it would be if the `earlier` actions were paid for, if that differs.

    A game that passes its context once cannot tell us of the gold that the first action took. So
    each number that a priced action's rules read, and that has not changed since, loses the price.
    """
    spent: dict[tuple[str, ...], float] = {}
    for decision in (each for each in earlier if each.price):
        for path in decision.paid_from:
            value = follow(context, path)
            if is_number(value) and value == follow(decision.facts.context, path):
                spent[path] = spent.get(path, 0) + (decision.price or 0)
    lowered = copy.deepcopy(context) if spent else None
    for path, price in spent.items():
        follow(lowered, path[:-1])[path[-1]] -= price
    return lowered


def joined(decisions: Sequence[Decision], spec: AgentSpec) -> Decision:
    """Return the decision to speak of. For several, it says each one's line and no more."""
    if len(decisions) == 1:
        return decisions[0]
    agreed = refusals.phrase(refusals.AGREED, spec.persona.phrases)
    lines = [each.line for each in decisions]
    if not all(lines):
        lines = [line or agreed * (place == lines.index("")) for place, line in enumerate(lines)]
    return replace(decisions[-1], line=" ".join(filter(None, lines)), fixed=True)
