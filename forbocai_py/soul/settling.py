"""Settle a Soul's state against an agent's. No I/O."""

import hashlib
import json
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from ..logic.facts import is_number
from ..protocol.errors import ForbocError
from ..protocol.state import checked_state
from .terms import MergeRule, SoulPolicy

State = dict[str, Any]
_DEFAULT_RULES: dict[str, MergeRule] = {
    "inventory": "union",
    "skills": "max",
    "relationships": "average",
}
_NEEDS = {"average": "numbers", "max": "numbers", "union": "lists"}


class Settled(NamedTuple):
    """The new state, what was refused, and a mark for each value that has now been merged."""

    state: State
    refused_keys: list[str]
    refused_items: list[str]
    marks: Sequence[str] = ()


def imported(
    ours: State, initial: State, theirs: State, policy: SoulPolicy, *, trusted: bool
) -> Settled:
    """Return the state of an agent that becomes the Soul.

    The keys that the Soul may set start again from `initial`. The others stay as in `ours`.
    """
    wanted = _wanted(policy, ["*"] if trusted else [])
    kept = {key: value for key, value in ours.items() if not wanted & {"*", key}}
    accepted = _accepted(initial, theirs, wanted, _listed(policy.accept_items, ["*"]))
    return accepted._replace(state=checked_state(initial | kept | accepted.state))


def merged(
    ours: State,
    theirs: State,
    policy: SoulPolicy,
    soul_id: str,
    earlier: Collection[str],
    *,
    trusted: bool,
) -> Settled:
    """Return `ours` with `theirs` merged in, but for the values whose marks are in `earlier`.

    Otherwise each merge would move an average again, and bring back an item that was spent.
    """
    wanted = _wanted(policy, ours if trusted else [])
    accepted = _accepted(ours, theirs, wanted, _listed(policy.accept_items, []))
    state, marks = dict(ours), []
    for key, value in accepted.state.items():
        rule = policy.rules.get(key) or _DEFAULT_RULES.get(key, "keep")
        described = json.dumps([soul_id, key, rule, value], sort_keys=True)
        if (mark := hashlib.sha256(described.encode()).hexdigest()[:16]) not in earlier:
            state[key] = _combined(ours[key], value, rule, key) if key in ours else value
            marks.append(mark)
    return accepted._replace(state=checked_state(state), marks=marks)


def _wanted(policy: SoulPolicy, usual: Collection[str]) -> set[str]:
    """Return the keys that a Soul may set. A rule or an accepted item allows its key too."""
    named = [*policy.rules, *(["inventory"] if policy.accept_items else [])]
    return _listed(policy.accept_state, [*usual, *named])


def _listed(given: Sequence[str] | None, usual: Sequence[str]) -> set[str]:
    return set(usual if given is None else given)


def _accepted(ours: State, theirs: State, wanted: set[str], allowed: set[str]) -> Settled:
    """Take the `wanted` keys and the `allowed` items. No key may change its type."""
    checked = checked_state(theirs)
    state = {
        key: checked[key]
        for key, value in theirs.items()
        if wanted & {"*", key} and _is_like(ours.get(key), value)
    }
    refused = []
    if "inventory" in state and "*" not in allowed:
        refused = [item for item in state["inventory"] if item not in allowed]
        state["inventory"] = [item for item in state["inventory"] if item in allowed]
    return Settled(state, [key for key in theirs if key not in state], refused)


def _is_like(ours: object, theirs: object) -> bool:
    return ours is None or type(ours) is type(theirs) or (is_number(ours) and is_number(theirs))


def _combined(ours: Any, theirs: Any, rule: MergeRule, key: str) -> Any:
    if rule in ("keep", "take"):
        return ours if rule == "keep" else theirs
    if isinstance(ours, dict):
        return ours | {
            name: _entry(ours[name], value, rule, key) if name in ours else value
            for name, value in theirs.items()
        }
    if rule == "union" and isinstance(ours, list):
        return ours + _lacking(ours, theirs)
    if rule == "max" and is_number(ours):
        return max(ours, theirs)
    if rule == "average" and is_number(ours):
        whole = isinstance(total := ours + theirs, int) and total % 2 == 0
        return total // 2 if whole else ours / 2 + theirs / 2
    cause = f"The rule {rule} needs {_NEEDS[rule]} or a dictionary, and '{key}' holds neither."
    raise ForbocError("invalid_input", cause, "Use keep or take for it.")


def _entry(ours: Any, theirs: Any, rule: MergeRule, key: str) -> Any:
    """In a dictionary, an entry that the rule does not fit is kept."""
    fits = isinstance(ours, dict) or (
        isinstance(ours, list) if rule == "union" else is_number(ours)
    )
    return _combined(ours, theirs, rule, key) if fits and _is_like(ours, theirs) else ours


def _lacking(ours: list[Any], theirs: list[Any]) -> list[Any]:
    """Two ropes and three ropes make three."""
    held, lacking = Counter(json.dumps(item, sort_keys=True) for item in ours), []
    for item in theirs:
        held[key := json.dumps(item, sort_keys=True)] -= 1
        if held[key] < 0:
            lacking.append(item)
    return lacking
