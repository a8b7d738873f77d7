"""Read a structured event: its words, and whether it is private."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from ..protocol import limits
from ..protocol.errors import ForbocError
from ..protocol.words import spoken_name, stems

_TEXT_KEYS = ("description", "text")
_KIND_KEYS = ("eventType", "event", "type")


def describe(event: Mapping[str, Any]) -> str:
    """Return the event's own description, or else its kind followed by its details."""
    data = event["data"] if isinstance(event.get("data"), Mapping) else event
    for key in _TEXT_KEYS:
        if isinstance(data.get(key), str):
            return limits.checked_text(data[key], "event's text", limits.TEXT_CHARS)
    kind = next((key for key in _KIND_KEYS if isinstance(data.get(key), str)), None)
    details = ", ".join(
        f"{spoken_name(key)}: {_shown(value)}"
        for key, value in data.items()
        if key not in (kind, "importance", "timestamp")
    )
    text = spoken_name(data[kind]).strip().capitalize() if kind else ""
    if not (text or details):
        raise ForbocError("invalid_input", "The event is empty.", "Give it a description.")
    return (f"{text} ({details})" if text and details else text or details)[: limits.TEXT_CHARS]


def is_private(event: Mapping[str, Any]) -> bool:
    """Whether the event, or the memory that has it as its metadata, may never be passed on."""
    data = event.get("data")
    return bool(event.get("private") or (isinstance(data, Mapping) and data.get("private")))


def tells_of(talk: str, events: Iterable[str]) -> bool:
    """Whether `talk` has two of the words of any of `events`, or the only one."""
    used = stems(talk)
    return any(len(used & event) >= min(2, len(event)) > 0 for event in map(stems, events))


def _shown(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
