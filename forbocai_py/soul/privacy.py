"""What a Soul leaves at home: secrets, private events and, unless asked for, players' words."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from ..answers.knowledge import SECRETS
from ..logic.effects import parse_effect
from ..memory.events import is_private, tells_of
from ..memory.exchanges import MEMORY_TYPE
from ..memory.rows import Row
from ..protocol.definitions import ActionSpec, AgentSpec
from ..protocol.errors import ForbocError
from ..protocol.state import checked_state

_TALK = ("scene", "heard", "did", "said")


def shareable(everything: Sequence[Row]) -> list[Row]:
    """Leave out secrets, private events, and the exchanges that may tell of those events."""
    private = [
        row.text for row in everything if row.type != MEMORY_TYPE and is_private(row.metadata)
    ]

    def tells(row: Row) -> bool:
        return tells_of(" ".join(str(row.metadata.get(key, "")) for key in _TALK), private)

    return [
        row
        for row in everything
        if not (row.metadata.get(SECRETS) or is_private(row.metadata))
        if not (row.type == MEMORY_TYPE and private and tells(row))
    ]


def without_typed(state: dict[str, Any], spec: AgentSpec) -> dict[str, Any]:
    """Return `state`, with each key that may hold a player's words as it is in a new game."""
    typed, initial = _typed_keys(spec), checked_state(spec.initial_state)
    kept = {key: value for key, value in state.items() if key not in typed or key in initial}
    return kept | {key: initial[key] for key in kept if key in typed}


def _typed_keys(spec: AgentSpec) -> set[str]:
    """Follow each text parameter that has no choices through the effects that copy it."""
    flows = [flow for action in spec.actions for flow in _flows(action.effects, _open(action))]
    anywhere = {name for action in spec.actions for name in _open(action)}
    flows += [flow for feeling in spec.feelings for flow in _flows(feeling.effects, anywhere)]
    typed = {key for key, _reads, direct in flows if direct}
    while more := {key for key, reads, _direct in flows if reads & typed} - typed:
        typed |= more
    return typed


def _open(action: ActionSpec) -> set[str]:
    texts = (each for each in action.parameters if each.type == "string")
    return {each.name for each in texts if not (each.choices or each.choices_from.strip())}


def _flows(effects: Sequence[str], names: set[str]) -> Iterator[tuple[str, set[str], bool]]:
    """Yield the key that each effect adds to, the keys that it reads, and if it reads `names`."""
    for source in filter(str.strip, effects):
        with suppress(ForbocError):
            effect = parse_effect(source)
            paths = [] if effect.operator == "-=" else effect.value.paths
            paths += effect.key.paths if effect.key else []
            reads = {path[1] if path[0] == "state" and path[1:] else path[0] for path in paths}
            whole = [path for path in paths if path[0] in ("action", "refused")]
            passed = any(path[-1] in (*names, path[0], "payload") for path in whole)
            yield effect.path[0], reads, bool(names & reads or (names and passed))
