"""What a Soul holds, and the checks that one from a stranger must pass."""

import json
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, SkipValidation, WithJsonSchema
from pydantic.alias_generators import to_camel

from ..protocol import limits
from ..protocol.base import Name, Text, Unit, explained
from ..protocol.definitions import MemoryConfig, Several
from ..protocol.errors import ForbocError
from ..protocol.state import checked_state
from ..protocol.vectors import Vector

FORMAT_VERSION = 1
REAL_DAY = 86_400.0
_MOST_DIMENSIONS = 8192
# Parsed, a small value takes tens of times its size in memory.
_MOST_COMMAS, _MOST_BRACKETS = 12_000_000, 1_000_000

Document = dict[str, Any]
Seconds = Annotated[float, Field(ge=-1e12, le=1e12)]
Time = Annotated[
    datetime,
    AfterValidator(lambda time: time.replace(tzinfo=time.tzinfo or UTC)),
    WithJsonSchema(
        {"type": ["string", "number"], "description": "ISO 8601, or Unix seconds or milliseconds"}
    ),
]


class _Open(BaseModel):
    """A record that keeps the fields that it does not know."""

    model_config = ConfigDict(
        alias_generator=to_camel, extra="allow", allow_inf_nan=False, defer_build=True
    )


class SoulMemory(_Open):
    """One memory. Its gameTime is on the Soul's clock, and is used in place of its timestamp."""

    text: Annotated[Text, Field(pattern=r"\S")]
    embedding: SkipValidation[list[float] | None] = None
    timestamp: Time
    type: Name
    game_time: Seconds | None = None
    importance: Unit = 0.5
    pinned: bool = False
    position: tuple[Seconds, Seconds, Seconds] | None = None
    metadata: dict[str, Any] = {}


class Soul(_Open):
    """A character's persona, memories and state. With no gameTime, it lives on the real clock."""

    id: Name
    version: Name
    created_at: Time
    persona: Text
    base_model_weights: Name | None = None
    memories: Annotated[list[SoulMemory], Field(max_length=limits.SOUL_MEMORIES)]
    state: dict[str, Any]
    signature: str | None = None
    training_proof: Any = None
    format_version: Annotated[int, Field(ge=1, le=FORMAT_VERSION)] = FORMAT_VERSION
    embedding_model: Name | None = None
    signer: str | None = None
    base_model: Name | None = None
    display_name: Text = ""
    sample_lines: Several[Text] = []
    fallback_lines: Several[Text] = []
    inner_monologue: bool = False
    memory_config: dict[str, Any] | None = None
    exported_at: Time | None = None
    game_time: Seconds | None = None
    day_length: Annotated[float, Field(ge=1e-3, le=1e12)] = REAL_DAY

    # These say who the character is, and go on to its next export as they came.
    LASTING: ClassVar = (
        *("id", "version", "createdAt", "baseModelWeights", "baseModel"),
        *("trainingProof", "memoryConfig"),
    )

    @classmethod
    def of(cls, document: Document) -> Self:
        """Check a parsed Soul."""
        if isinstance(number := document.get("formatVersion"), int) and number > FORMAT_VERSION:
            cause = f"The Soul has format {number}, and this release reads up to {FORMAT_VERSION}."
            raise ForbocError("newer_soul", cause, "Update the game.")
        listed = document.get("memories")
        require_room(len(listed) if isinstance(listed, list) else 0)
        try:
            plain = limits.checked_data(document | {"memories": None}, "Soul")
            plain["memories"] = list(map(_plain, listed)) if isinstance(listed, list) else listed
            with explained("Soul", "invalid_soul"):
                soul = cls.model_validate(plain)
            checked_state(soul.state)
            soul.keeping()
        except ForbocError as error:
            raise invalid(error.cause) from None
        return soul

    def keeping(self) -> MemoryConfig | None:
        """Return how the character keeps its memories, if the Soul says."""
        if self.memory_config is None:
            return None
        known = MemoryConfig().to_dict()
        return MemoryConfig._of({k: v for k, v in self.memory_config.items() if k in known})

    def vectors(self) -> list[Vector | None]:
        """Return each memory's embedding, if it has one."""
        return [_vector(memory.embedding, number) for number, memory in enumerate(self.memories)]


def invalid(cause: str) -> ForbocError:
    """Return the error for a Soul that cannot be read."""
    return ForbocError("invalid_soul", cause, "Ask for another copy, or export it again.")


def too_large(what: str) -> ForbocError:
    """Return the error for a Soul that is past the limit `what`."""
    return ForbocError(
        "soul_too_large", f"The Soul is past the limit of {what}.", "Keep less in it."
    )


def require_room(memories: int = 0, size: int = 0) -> None:
    """Refuse a Soul with more memories or bytes than the limits."""
    if memories > limits.SOUL_MEMORIES:
        raise too_large(f"{limits.SOUL_MEMORIES:,} memories")
    if size > limits.SOUL_BYTES:
        raise too_large(f"{limits.SOUL_BYTES // 1_000_000} MB")


def require_readable(content: bytes) -> None:
    """Refuse JSON that would take too much memory to parse."""
    require_room(size=len(content))
    if content.count(b",") > _MOST_COMMAS:
        raise too_large(f"{_MOST_COMMAS:,} values")
    if content.count(b"[") + content.count(b"{") > _MOST_BRACKETS:
        raise too_large(f"{_MOST_BRACKETS:,} lists and objects")


def parse(content: bytes) -> Document:
    """Return the JSON object in `content`."""
    require_readable(content)
    try:
        document = json.loads(content)
    except RecursionError:
        raise invalid(f"The Soul is nested more than {limits.DATA_DEPTH} levels deep.") from None
    except ValueError as error:
        raise invalid(f"The Soul is cut short, or is not JSON ({error}).") from None
    if not isinstance(document, dict):
        raise invalid("The file is JSON, but not an object, so it is not a Soul.")
    return document


def schema() -> Document:
    """Return the format as a JSON Schema."""
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **Soul.model_json_schema()}


def _plain(memory: object) -> object:
    """Check all of a memory but its vector, which NumPy checks far more quickly."""
    if not isinstance(memory, Mapping):
        return memory
    checked = limits.checked_data({**memory, "embedding": None}, "Soul's memory")
    return checked | {"embedding": memory.get("embedding")}


def _vector(values: object, number: int) -> Vector | None:
    if values is None or values == []:
        return None
    fault = f"The embedding of memory {number} is not a list of up to {_MOST_DIMENSIONS:,} numbers."
    if not isinstance(values, list) or len(values) > _MOST_DIMENSIONS:
        raise invalid(fault)
    if not set(map(type, values)) <= {float, int}:
        raise invalid(fault)
    try:
        with np.errstate(over="ignore"):
            vector = np.array(values, np.float32)
    except OverflowError:
        raise invalid(fault) from None
    if not np.isfinite(vector).all():
        raise invalid(f"The embedding of memory {number} has NaN, or a number that is too large.")
    return vector
