"""An agent's state: the specification's keys with their ranges, and any custom ones."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, StrictFloat, StrictInt

from .base import explained
from .limits import checked_data

Number = StrictInt | StrictFloat


def _within(low: int, high: int) -> AfterValidator:
    return AfterValidator(lambda value: type(value)(min(high, max(low, value))))


class _State(BaseModel):
    model_config = ConfigDict(extra="allow")

    inventory: list[str] = []
    skills: dict[str, Number] = {}
    relationships: dict[str, Annotated[Number, _within(-100, 100)]] = {}
    mood: Literal["hostile", "suspicious", "neutral", "friendly", "loyal"] = "neutral"
    fear: Annotated[Number, _within(0, 100)] = 0
    confidence: Annotated[Number, _within(0, 100)] = 50


STANDARD_KEYS = frozenset(_State.model_fields)


def checked_state(state: object) -> dict[str, Any]:
    """Return `state` with its defaults filled in and its numbers clamped to their ranges."""
    with explained("state", "invalid_state"):
        return _State.model_validate(checked_data(state, "state")).model_dump()
