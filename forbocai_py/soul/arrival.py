"""Read a Soul, check who signed it, and get its memories ready. No agent is changed here."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ..memory.exchanges import MEMORY_TYPE
from ..protocol.definitions import Persona
from ..protocol.errors import ForbocError
from ..protocol.vectors import Embeds, Vector
from . import blocks, ipfs, signing
from .departure import is_car
from .format import Document, Soul, parse
from .terms import SoulPolicy, SoulReport

Source = Mapping[str, Any] | bytes | str | os.PathLike[str]
# Is given how many memories have been embedded, and how many are to be.
OnProgress = Callable[[int, int], object]
_PROGRESS_STEP = 20
_SAME_VECTOR = 0.98


def content_of(source: bytes | str | os.PathLike[str], store: ipfs.Ipfs) -> bytes:
    """Return the bytes of a Soul that is given as such, as JSON text, as a path or as a CID."""
    if isinstance(source, bytes):
        return source
    if not isinstance(source, str | os.PathLike):
        raise ForbocError("invalid_input", "That is no Soul.", "Pass a Soul, a path or a CID.")
    if isinstance(source, str) and source.lstrip().startswith("{"):
        return source.encode(errors="replace")
    if isinstance(source, str) and not os.path.isfile(source) and (cid := blocks.cid_in(source)):  # noqa: PTH113
        return store._fetch(cid)
    content = ipfs.read(Path(source))
    return blocks.from_car(content) if is_car(source) else content


class Arrival:
    """A Soul that is well formed. `vectors` are by the embedding model in `models`."""

    def __init__(self, source: Source, policy: SoulPolicy) -> None:
        self.policy = policy
        self.document: Document = (
            dict(source) if isinstance(source, Mapping) else parse(content_of(source, policy.ipfs))
        )
        self.soul = soul = Soul.of(self.document)
        self.vectors: list[Vector | None] = soul.vectors()
        self.models = [soul.embedding_model] * len(soul.memories)
        self.embedded = 0
        self.signature, self.signer = signing.verify(self.document)

    @property
    def persona(self) -> Persona:
        """Who the character is. What it knew from the start is among its memories."""
        soul = self.soul
        return Persona(
            display_name=soul.display_name,
            description=soul.persona,
            sample_lines=soul.sample_lines,
            fallback_lines=soul.fallback_lines,
            inner_monologue=soul.inner_monologue,
        )

    @property
    def is_trusted(self) -> bool:
        """Whether one of the policy's signers has signed it."""
        return self.signature == "valid" and self.signer in map(
            str.strip, self.policy.trusted_signers
        )

    def require_trust(self) -> None:
        """Refuse a Soul that was changed after signing, or that no trusted signer signed."""
        if self.signature == "tampered":
            cause = f"The Soul is not as its signer, {self.signer or 'unreadable'}, left it."
            raise ForbocError("tampered_soul", cause, "Ask for another copy.")
        if self.policy.trusted_signers and not self.is_trusted:
            by = f"was signed by {self.signer}" if self.signer else "is unsigned"
            cause = f"The Soul {by}, and this game takes only those of its trusted signers."
            raise ForbocError("untrusted_soul", cause, "Add the signer, or choose another Soul.")

    def embed(
        self, embedder: Embeds | None, wanted: Iterable[int], progress: OnProgress | None
    ) -> None:
        """Embed the `wanted` memories whose vectors are missing, or are not by `embedder`."""
        if embedder is None:
            return
        numbers, memories = list(wanted), self.soul.memories
        named = {
            n: vector
            for n in numbers
            if self.models[n] == embedder.name and (vector := self.vectors[n]) is not None
        }
        fitting: set[int] = set()
        if named:
            # One vector tells apart two models that have the same name.
            ours = embedder.embed(memories[sample := min(named)].text)
            if _is_unit(named[sample], len(ours)) and ours @ named[sample] >= _SAME_VECTOR:
                fitting = {n for n, vector in named.items() if _is_unit(vector, len(ours))}
        missing = [n for n in numbers if n not in fitting]
        for done, n in enumerate(missing, 1):
            self.vectors[n], self.models[n] = embedder.embed(memories[n].text), embedder.name
            if progress and (done % _PROGRESS_STEP == 0 or done == len(missing)):
                progress(done, len(missing))
        self.embedded += len(missing)

    def report(self, **outcome: Any) -> SoulReport:
        """Describe the Soul, and what came of it."""
        soul = self.soul
        return SoulReport(
            id=soul.id,
            display_name=soul.display_name,
            persona=soul.persona,
            state=soul.state,
            memories=len(soul.memories),
            conversations=sum(memory.type == MEMORY_TYPE for memory in soul.memories),
            signature=self.signature,
            signer=self.signer,
            embedded=self.embedded,
            **outcome,
        )


def _is_unit(vector: Vector, size: int) -> bool:
    return len(vector) == size and bool(abs(np.linalg.norm(vector.astype(np.float64)) - 1) < 0.01)
