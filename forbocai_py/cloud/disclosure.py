"""What leaves the device when the server runs the laws: the keys that they read, and no more."""

from collections.abc import Iterable, Mapping
from typing import Any

from ..logic.facts import Facts, Path
from ..protocol.messages import Observation
from ..turn.cue import Cue


def disclosed(
    reads: Iterable[Path], cue: Cue, facts: Facts, now: float
) -> tuple[Observation, dict[str, Any]]:
    """Return an Observation and a state in which each of `reads` finds what it finds in `facts`."""
    whole = {"context": facts.context, "state": facts.state, **cue.own_facts}
    parts: dict[str, Any] = {"context": {}, "state": {}, "event": {}}
    looking = facts.aside()
    for path in reads:
        looking.read(path)
        if path[0] in cue.own_facts:
            _copy(whole, parts, path)
    for watch in looking.watches:
        _copy(whole, parts, (watch.source, *watch.path))
    observation = Observation(
        type="event" if cue.kind == "event" else "request",
        timestamp=now,
        data=parts["event"],
        context=parts["context"],
    )
    return observation, parts["state"]


def _copy(source: Mapping[str, Any], target: dict[str, Any], path: Path) -> None:
    """A key on the way stays even where the path ends early, as it hides the state's."""
    key, *rest = path
    if key not in source or target.get(key, path) is source[key]:
        return
    if not rest:
        target[key] = source[key]
    elif isinstance(source[key], Mapping):
        _copy(source[key], target.setdefault(key, {}), tuple(rest))
    else:
        target.setdefault(key, None)
