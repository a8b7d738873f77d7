"""Make a Soul of an agent, and write or publish it."""

import os
import time
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from pydantic_core import to_json

from ..memory import rows
from ..memory.exchanges import MEMORY_TYPE
from ..protocol.files import replacing
from ..turn.mind import Mind
from . import blocks, clock, privacy, signing
from .format import FORMAT_VERSION, Document, require_readable, require_room
from .terms import SoulReport

Key = str | os.PathLike[str] | bool
_DIGITS = 9


class Departure:
    """An agent as it was when this was made. That is quick, and the rest may run on any thread."""

    def __init__(
        self, mind: Mind, *, real: bool, conversations: bool, name: str | None = None
    ) -> None:
        with mind.record.database.alone():
            everything = rows.read(mind.record)
            self._state, self._heritage = mind.record.state, mind.record.heritage
            typed = mind.record.typed_keys
        self._spec, self._moment, self._real = mind.spec, mind.moment(), real
        self._id = name or mind.spec.id
        self._now = self._moment.now if real else time.time()
        told = privacy.shareable(everything)
        self._secrets = len(everything) - len(told)
        self._rows = [row for row in told if conversations or row.type != MEMORY_TYPE]
        if not conversations:
            self._state = privacy.without_typed(self._state, mind.spec, typed)
        require_room(len(self._rows))

    def document(self, key: Key = False) -> Document:
        """Return the Soul, signed with `key` if there is one."""
        persona, carried = self._spec.persona, self._heritage.carried
        models = Counter(row.embedder for row in self._rows if row.embedding)
        model = models.most_common(1)[0][0] if models else None
        fields = {
            "formatVersion": FORMAT_VERSION,
            "displayName": persona.display_name,
            "persona": persona.description,
            "sampleLines": list(persona.sample_lines),
            "fallbackLines": list(persona.fallback_lines),
            "innerMonologue": persona.inner_monologue,
            "state": self._state,
            "exportedAt": clock.iso(self._now),
            "gameTime": None if self._real else self._moment.now,
            "dayLength": self._moment.day_length,
            "embeddingModel": model,
            "memories": [self._memory(row, model) for row in self._rows],
        }
        if self._spec.memory.model_fields_set:
            fields["memoryConfig"] = (
                carried.get("memoryConfig") or {}
            ) | self._spec.memory.to_dict()
        born = {"id": self._id, "version": "1.0.0", "createdAt": clock.iso(self._now)}
        document = born | carried | _given(fields)
        return signing.signed(document, signing.read_key(key)) if key else document

    def report(self, document: Document, cid: str = "") -> SoulReport:
        """Describe `document`."""
        secrets = (
            f"Memories that rest on a secret or a private event were left out: {self._secrets:,}."
        )
        return SoulReport(
            id=document["id"],
            display_name=document["displayName"],
            persona=document["persona"],
            state=self._state,
            memories=len(self._rows),
            conversations=sum(row.type == MEMORY_TYPE for row in self._rows),
            signature="valid" if "signer" in document else "unsigned",
            signer=document.get("signer", ""),
            cid=cid,
            notes=[secrets] if self._secrets else [],
        )

    def _memory(self, row: rows.Row, model: str | None) -> Document:
        vector = row.embedding if row.embedder == model else None
        fields = {
            "text": row.text,
            "type": row.type,
            "timestamp": clock.iso(self._now - (self._moment.now - row.timestamp)),
            "gameTime": row.timestamp,
            "importance": row.importance,
            "pinned": row.pinned or None,
            "position": row.position and list(row.position),
            "metadata": row.metadata or None,
            "embedding": _decimals(vector) if vector else [],
        }
        return row.carried | _given(fields)


def encoded(document: Document) -> bytes:
    """Return a Soul's file. It is not canonical JSON, which would turn 1.0 into 1."""
    require_readable(content := to_json(document))
    return content


def write(content: bytes, path: str | os.PathLike[str]) -> str:
    """Write a Soul, as a CAR file if `path` ends in .car, and return its CID."""
    with replacing(Path(path)) as file:
        file.write(blocks.car(content) if is_car(path) else content)
    return blocks.name(blocks.split(content)[0])


def is_car(path: str | os.PathLike[str]) -> bool:
    """Whether `path` names a CAR file."""
    return Path(path).suffix.lower() == ".car"


def _given(fields: dict[str, Any]) -> Document:
    return {name: value for name, value in fields.items() if value is not None}


def _decimals(vector: bytes) -> list[float]:
    """Nine digits give back the same 32-bit number, at half of the length."""
    values = np.frombuffer(vector, np.float32).astype(np.float64)
    sizes = np.floor(np.log10(np.abs(values), out=np.zeros(len(values)), where=values != 0))
    scale = 10.0 ** (_DIGITS - 1 - sizes)
    return list((np.round(values * scale) / scale).tolist())
