"""What a game's `set_state` changes: single entries, so that it undoes no other change."""

import copy
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from ..protocol.limits import checked_data
from ..protocol.state import STANDARD_KEYS
from .facts import Path


class Edit(NamedTuple):
    """Sets the entry at `path` to `value`, or has it `removed`."""

    path: Path
    value: Any = None
    removed: bool = False


class StateCopy(dict[str, Any]):
    """A state that knows how it was `read`, so that writing it back sets only what was changed.

    That holds only in the `life` that it is from: one agent's, up to a load or a new game.
    """

    def __init__(self, state: Mapping[str, Any], life: object) -> None:
        super().__init__(state)
        self.life = life
        self.read = copy.deepcopy(dict(state))


def edits_for(changes: object, life: object) -> list[Edit]:
    """Return what `changes` ask for. A whole state replaces each of its keys."""
    given = checked_data(changes, "state")
    if isinstance(changes, StateCopy) and changes.life is life and given != changes.read:
        read, changes.read = changes.read, given
        return list(_differences({key: read[key] for key in given if key in read}, given, ()))
    if given.keys() >= STANDARD_KEYS:
        return [Edit((key,), value) for key, value in given.items()]
    return list(_differences({}, given, ()))


def _differences(old: Mapping[str, Any], new: Mapping[str, Any], path: Path) -> Iterator[Edit]:
    yield from (Edit((*path, key), removed=True) for key in old if key not in new)
    for key, value in new.items():
        before = old.get(key)
        if isinstance(value, dict) and (value or isinstance(before, dict)):
            yield from _differences(before if isinstance(before, dict) else {}, value, (*path, key))
        elif key not in old or (type(before), before) != (type(value), value):
            yield Edit((*path, key), value)


def edited(state: Mapping[str, Any], edits: Iterable[Edit]) -> dict[str, Any]:
    """Return `state` after `edits`."""
    after = copy.deepcopy(dict(state))
    for (*parents, last), value, removed in edits:
        owner = after
        for key in parents:
            if not isinstance(owner.get(key), dict):
                owner[key] = {}
            owner = owner[key]
        if removed:
            owner.pop(last, None)
        else:
            owner[last] = value
    return after
