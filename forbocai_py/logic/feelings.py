"""Feelings: rules by which events and talk change an agent's state."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from ..protocol.definitions import ActionSpec, Feeling
from ..protocol.errors import ForbocError
from . import effects
from .expressions import expression
from .facts import Facts


class Felt(NamedTuple):
    """The feelings that were stirred, what they change, and those that could not be worked out."""

    names: list[str]
    changes: list[effects.Change]
    faults: list[ForbocError]


def as_actions(feelings: Sequence[Feeling]) -> dict[int, ActionSpec]:
    """Return the feelings that talk stirs, by index, in the form that lines are matched with."""
    return {
        index: ActionSpec(
            type=f"{each.examples[0][:100]} {index}", examples=each.examples, effects=each.effects
        )
        for index, each in enumerate(feelings)
        if any(map(str.strip, each.examples))
    }


def stir(
    feelings: Sequence[Feeling],
    heard: Collection[int],
    facts: Facts,
    planned: Sequence[effects.Change],
    own: Mapping[str, Any],
) -> Felt:
    """Run `feelings` in order, each on the state that the `planned` changes and the others leave.

    One with examples needs its index in `heard`. `own` are further names for conditions.
    """
    felt = Felt([], [], [])
    state = effects.apply(facts.state, planned)
    for index, feeling in enumerate(feelings):
        if any(map(str.strip, feeling.examples)) and index not in heard:
            continue
        before, now = facts.state["relationships"], state["relationships"]
        moved = [name for name in now if now[name] != before.get(name, 0)]
        who = moved[0] if moved else str(facts.aside().get("speaker"))
        relationship = now.get(who, 0)
        numbers = {"relationship": relationship, "change": relationship - before.get(who, 0)}
        seen = Facts(state, facts.context, **own, **numbers)
        try:
            if expression(feeling.when).evaluate(seen):
                changes = effects.plan(feeling.effects, seen)
                after = effects.apply(state, changes)
                felt.names.extend([feeling.name or feeling.when] * (after != state))
                felt.changes.extend(changes * (after != state))
                state = after
        except ForbocError as fault:
            felt.faults.append(fault)
    return felt
