"""What a Soul leaves at home: secrets, private events and, unless asked for, players' words."""

import json
from collections.abc import Collection, Sequence
from typing import Any

from ..answers.knowledge import SECRETS
from ..memory.events import is_private, tells_of
from ..memory.exchanges import MEMORY_TYPE
from ..memory.rows import Row
from ..protocol.definitions import AgentSpec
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


def without_typed(state: dict[str, Any], spec: AgentSpec, typed: Collection[str]) -> dict[str, Any]:
    """Return `state`, with each key that may hold a player's words as it is in a new game."""
    initial = checked_state(spec.initial_state)
    kept = {key: value for key, value in state.items() if key not in typed or key in initial}
    return kept | {key: initial[key] for key in kept if key in typed}


def holding_text(state: dict[str, Any]) -> list[str]:
    """Return the keys that have any text in or below them. A mood is one of a few fixed words."""
    return [key for key, value in state.items() if key != "mood" and '"' in json.dumps(value)]
