"""Effects such as `gold += item.price`: how an action changes the agent's state."""

import ast
import copy
import functools
from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple

from ..protocol.base import Model
from ..protocol.errors import ForbocError
from ..protocol.limits import checked_data
from ..protocol.state import checked_state
from .expressions import Expression, parse_statement, path_of, refuse
from .facts import Facts, Path, is_number

Operator = Literal["=", "+=", "-="]


class Change(Model):
    """An effect with its value worked out. It can be applied without the turn that made it."""

    path: Path
    operator: Operator
    value: Any


class _Effect(NamedTuple):
    path: Path
    operator: Operator
    value: Expression
    # The last key, if it has to be worked out, as in `relationships[speaker]`.
    key: Expression | None


@functools.lru_cache(maxsize=4096)
def parse_effect(source: str) -> _Effect:
    """Parse `source`, or raise `invalid_condition`."""
    operator: Operator
    target: ast.expr
    match parse_statement(source, "effect"):
        case ast.Assign(targets=[target], value=value):
            operator = "="
        case ast.AugAssign(target=target, op=ast.Add() | ast.Sub() as op, value=value):
            operator = "+=" if isinstance(op, ast.Add) else "-="
        case _:
            refuse(source, "effect", "it must use =, += or -=")
    key = None
    if isinstance(target, ast.Subscript) and not path_of(target):
        key = Expression(target.slice, source, "effect")
        target = target.value
    path = path_of(target) or ()
    path = path[1:] if path[:1] == ("state",) else path
    if not path or path[0] == "context":
        refuse(source, "effect", "its left side must be a key of the agent's state")
    return _Effect(path, operator, Expression(value, source, "effect"), key)


def plan(effects: Iterable[str], facts: Facts) -> list[Change]:
    """Work out `effects` from the facts as they are before the action."""
    changes = [_work_out(parse_effect(source), facts) for source in effects if source.strip()]
    apply(facts.state, changes)
    return changes


def _work_out(effect: _Effect, facts: Facts) -> Change:
    path = effect.path
    if effect.key:
        key = effect.key.evaluate(facts)
        if not isinstance(key, str):
            raise ForbocError(
                "invalid_state",
                f"The key in the effect `{effect.key.source}` is {key!r}, which is not text.",
                "Check the value between its brackets.",
            )
        path = (*path, str(key))
    value = checked_data({path[-1]: effect.value.evaluate(facts)}, "effect").popitem()[1]
    return Change(path=path, operator=effect.operator, value=value)


def apply(state: Mapping[str, Any], changes: Iterable[Change]) -> dict[str, Any]:
    """Return `state` after `changes`. On a list, += adds items and -= removes them."""
    after = copy.deepcopy(dict(state))
    for change in changes:
        owner = after
        for key in change.path[:-1]:
            owner = owner.setdefault(key, {})
            if not isinstance(owner, dict):
                raise _mismatch(change)
        owner[change.path[-1]] = _changed(owner.get(change.path[-1]), change)
    return checked_state(after)


def _changed(old: Any, change: Change) -> Any:
    value = copy.deepcopy(change.value)
    if change.operator == "=":
        return value
    if isinstance(old, list) and value is not None:
        for item in value if isinstance(value, list) else [value]:
            if change.operator == "+=":
                old.append(item)
            elif item in old:
                old.remove(item)
        return old
    if is_number(value) and (old is None or is_number(old)):
        return (old or 0) + (value if change.operator == "+=" else -value)
    raise _mismatch(change)


def _mismatch(change: Change) -> ForbocError:
    return ForbocError(
        "invalid_state",
        f"The effect `{'.'.join(change.path)} {change.operator} {change.value!r}` does not fit "
        "the value that the key holds.",
        "Use += and -= on numbers and lists.",
    )
