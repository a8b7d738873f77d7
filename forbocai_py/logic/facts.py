"""What conditions can read, and a record of what they did read."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, Literal, Self

from ..protocol.base import Model
from ..protocol.definitions import Choice

Path = tuple[str, ...]
DEFAULT_SPEAKER = "player"


class Chosen(str):
    """A parameter's value: equal to its choice's id, with the choice's fields behind a dot."""

    fields: dict[str, Any]

    def __new__(cls, choice: Choice) -> Self:
        chosen = super().__new__(cls, choice.id)
        chosen.fields = choice.model_dump() | {"name": choice.label}
        return chosen


class Watch(Model):
    """A value that a decision rests on.

    The decision stands while the value is the same or, if there are `bounds`, strictly between
    them. So a distance that changes every frame unsettles `distance < 3` only by crossing 3.
    """

    source: Literal["context", "state"]
    path: Path
    bounds: tuple[float, float] | None = None

    def broken(self, before: Mapping[str, Any], after: Mapping[str, Any]) -> bool:
        """Whether the change from `before` to `after` could change the decision."""
        value = follow(after, self.path)
        if self.bounds and is_number(value) and self.bounds[0] < value < self.bounds[1]:
            return False
        return bool(value != follow(before, self.path))


def is_number(value: object) -> bool:
    """Whether `value` is an integer or a float, and not a boolean."""
    return isinstance(value, int | float) and not isinstance(value, bool)


def member(value: Any, key: Any) -> Any:
    """Return one entry of a dictionary, list or choice. What is missing is None."""
    if isinstance(value, Chosen):
        value = value.fields
    if isinstance(value, Mapping):
        return value.get(key)
    if isinstance(value, list) and isinstance(key, int) and -len(value) <= key < len(value):
        return value[key]
    return None


def point(position: object) -> tuple[float, float, float] | None:
    """Return a position that is given as a list or as x, y and z. With no z, that is 0."""
    x, y, z = (
        member(position, i if isinstance(position, list) else a) for i, a in enumerate("xyz")
    )
    found = (x, y, z if is_number(z) else 0.0)
    return found if all(is_number(each) and math.isfinite(each) for each in found) else None


def follow(value: Any, path: Iterable[str]) -> Any:
    """Return what lies at the end of `path`."""
    for key in path:
        value = member(value, key)
    return value


class Facts:
    """Names are looked up in the turn's own values, then in the context, then in the state.

    The specification's `agentState` and `worldState` may wrap parts of the context.
    """

    def __init__(self, state: Mapping[str, Any], context: Mapping[str, Any], **own: Any) -> None:
        self.watches: list[Watch] = []
        # The lists of choices that have been parsed, by the identity of what they were made from.
        self.parsed: dict[tuple[int, int], tuple[object, list[Choice]]] = {}
        self._own = own
        self._layers: list[tuple[Literal["context", "state"], Path, Mapping[str, Any]]] = [
            ("context", prefix, layer)
            for prefix in ((), ("worldState",), ("agentState",))
            if isinstance(layer := follow(context, prefix), Mapping)
        ]
        self._layers.append(("state", (), state))
        self.state = state
        self.context = context

    def plus(self, own: Mapping[str, Any]) -> "Facts":
        """Return these facts with more values of the turn's own, and the same record."""
        facts = Facts(self.state, self.context)
        facts._own, facts.watches = {**self._own, **own}, self.watches
        facts.parsed = self.parsed
        return facts

    def aside(self) -> "Facts":
        """Return these facts with a record of their own, for reading that no rule rests on."""
        facts = self.plus({})
        facts.watches = []
        return facts

    def seen(self) -> dict[str, Any]:
        """Return each value of the context and state that has been read, by its dotted key."""
        found: dict[str, Any] = {}
        for watch in self.watches:
            value = follow(self.state if watch.source == "state" else self.context, watch.path)
            key = ".".join(watch.path).removeprefix("worldState.").removeprefix("agentState.")
            if key not in ("", "context", "speaker") and found.get(key) is None:
                found[key] = value
        return found

    def merged(self) -> dict[str, Any]:
        """Return the context over the state, as rule callables get it."""
        merged: dict[str, Any] = {"agentState": self.state}
        for _source, _prefix, layer in reversed(self._layers):
            merged.update(layer)
        return merged

    def knows(self, name: str) -> bool:
        """Whether anything gives a value for `name`."""
        return name in ("state", "context", "speaker") or name in self._own or name in self.merged()

    def lacking(self, path: Path) -> str:
        """Return the dotted key at which nothing supplies `path`, or "" if something does.

        A null that is given counts. So do the turn's action and event, a parameter that was left
        out, and a relationship or skill that the agent has yet to gain.
        """
        if path[0] in ("action", "event", "speaker") or self._own.get(path[0], path) is None:
            return ""
        named = {"state": self.state, "context": self.context}
        layers = (self._own, named, *(layer for _source, _prefix, layer in self._layers))
        value: Any = next((layer for layer in layers if path[0] in layer), {})
        for depth, key in enumerate(path, 1):
            if any(value is self.state.get(name, path) for name in ("relationships", "skills")):
                break
            value = value.fields if isinstance(value, Chosen) else value
            if not isinstance(value, Mapping) or key not in value:
                return ".".join(path[:depth])
            value = value[key]
        return ""

    def read(self, path: Path, thresholds: Iterable[float] = ()) -> Any:
        """Return the value at `path`. With `thresholds`, it is only compared with those."""
        if path[0] in self._own:
            return follow(self._own, path)
        return self._read_world(path, thresholds)

    def held(self, key: str, thresholds: Iterable[float] = ()) -> Any:
        """Return what the game or the agent has under a dotted `key`.

        A parameter of the same name does not hide it, or paying `gold` would count as having it.
        """
        path = tuple(key.strip().split("."))
        return (self.read if len(path) > 1 else self._read_world)(path, thresholds)

    def _read_world(self, path: Path, thresholds: Iterable[float]) -> Any:
        layers = self._layers
        if path[0] in ("state", "context"):
            layers, path = [layer for layer in layers if layer[:2] == (path[0], ())], path[1:]
        for source, prefix, layer in layers:
            value = follow(layer, path)
            bounds = _bounds(value, list(thresholds))
            self.watches.append(Watch(source=source, path=prefix + path, bounds=bounds))
            if not path or path[0] in layer:
                return value
        return DEFAULT_SPEAKER if path == ("speaker",) else None

    def get(self, key: str) -> Any:
        """Return the value of a dotted `key`."""
        return self.read(tuple(key.strip().split(".")))


def _bounds(value: Any, thresholds: list[float]) -> tuple[float, float] | None:
    if not thresholds or not is_number(value) or value in thresholds:
        return None
    huge = math.pow(2, 63)
    return (
        max((limit for limit in thresholds if limit < value), default=-huge),
        min((limit for limit in thresholds if limit > value), default=huge),
    )
