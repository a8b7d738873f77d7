"""Limits on what callers send, and the checks that refuse input past them."""

import math
from collections.abc import Mapping
from typing import Any

from .errors import ForbocError

LINE_CHARS = 1_000
TEXT_CHARS = 8_000
PROMPT_CHARS = 200_000
CONDITION_CHARS = 500
DATA_DEPTH = 32
DATA_VALUES = 50_000
DATA_CHARS = 2_000_000
LIST_ITEMS = 256
CHOICES = 2_000
LORE_CHARS = 1_000_000
LORE_PASSAGES = 10_000
SOUL_BYTES = 128_000_000
SOUL_MEMORIES = 20_000
SPEAKERS = 256
ACTIONS_PER_LINE = 8
TURNS_PER_AGENT = 16
MESSAGE_BYTES = 16 * 1024 * 1024
# Stands for infinity, which JSON lacks.
ENDLESS = 1e300


def clean(text: str) -> str:
    """Replace what cannot be stored or shown: NUL, and half of a surrogate pair."""
    return text.replace("\0", " ").encode(errors="replace").decode()


def checked_text(text: object, what: str, limit: int) -> str:
    """Return `text` cleaned, or refuse it if it is empty or over `limit` characters."""
    if not isinstance(text, str):
        raise ForbocError("invalid_input", f"The {what} is not text.", "Pass a string.")
    if len(text) > limit:
        raise ForbocError(
            "input_too_long",
            f"The {what} has {len(text):,} characters, and the limit is {limit:,}.",
            "Shorten it.",
        )
    cleaned = clean(text)
    if not cleaned.strip():
        raise ForbocError("invalid_input", f"The {what} is empty.", "Pass some text.")
    return cleaned


def checked_data(data: object, what: str) -> dict[str, Any]:
    """Return a JSON-safe deep copy of the dictionary `data`. None gives an empty one.

    A context is only read, so it may hold infinity, as the distance to no enemy for example.
    """
    if data is None:
        return {}
    if not isinstance(data, Mapping):
        raise ForbocError("invalid_input", f"The {what} is not a dictionary.", "Pass one.")
    values = chars = 0

    def copy(value: object, key: str, depth: int) -> Any:
        nonlocal values, chars
        values += 1
        chars += len(key) + (len(value) if isinstance(value, str) else 0)
        if depth > DATA_DEPTH or values > DATA_VALUES or chars > DATA_CHARS:
            raise ForbocError(
                "input_too_long",
                f"The {what} is too large, or holds itself. The limits are {DATA_VALUES:,} "
                f"values, {DATA_CHARS:,} characters and {DATA_DEPTH} levels of nesting.",
                "Pass only what the agent needs.",
            )
        match value:
            case None | bool():
                return value
            case int() if -(2**63) <= value < 2**63:
                return int(value)
            case float() if math.isfinite(value) or (math.isinf(value) and "context" in what):
                return math.copysign(ENDLESS, value) if math.isinf(value) else float(value)
            case str():
                return clean(value)
            case Mapping():
                return {clean(str(k)): copy(v, str(k), depth + 1) for k, v in value.items()}
            case list() | tuple():
                return [copy(item, key, depth + 1) for item in value]
        shown = f"float, {value}," if isinstance(value, float) else type(value).__name__
        raise ForbocError(
            "invalid_input",
            f"The {what} holds an unusable {shown} under '{key}'.",
            "Use text, finite numbers, booleans, lists and dictionaries.",
        )

    copied: dict[str, Any] = copy(data, "", 0)
    return copied
