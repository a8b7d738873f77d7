"""The model's resident sequences: who holds each, and what it has read."""

import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from .adapters import Adapter
from .engine import Engine, shared_prefix
from .job import REPEATABLE_BATCH, Job
from .personas import PersonaCache


@dataclass(eq=False)
class Slot:
    """A resident sequence. `tokens` is what its KV cache holds."""

    index: int
    sequence: str | None = None
    job: Job | None = None
    tokens: list[int] = field(default_factory=list)
    used_at: float = 0.0
    adapter: Adapter | None = None


class Slots:
    """Any thread may ask or `release`. Only the generation thread changes what a slot holds."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._all = [Slot(index) for index in range(engine.slots)]
        self._personas = PersonaCache(engine.identity)
        self._lock = threading.Lock()

    def cached(self, sequence: str, persona: Sequence[int] = ()) -> list[int]:
        """Return the tokens that `sequence` need not read: those resident, or else on disk."""
        resident = next((s.tokens for s in self._all if s.sequence == sequence), [])
        return list(persona if self._better_on_disk(resident, persona) else resident)

    def owners(self) -> set[str]:
        """Return the sequences that are resident."""
        return {owner for slot in self._all if (owner := slot.sequence) is not None}

    def release(self, sequence: str) -> None:
        """Offer the slot of `sequence` to others."""
        with self._lock:
            for slot in self._all:
                if slot.sequence == sequence:
                    slot.sequence, slot.used_at = None, 0.0

    def speaking(self, job: Job) -> bool:
        """Whether `job` has only its own last token to read."""
        caught_up = (s.job is job and len(s.tokens) == len(job.tokens) - 1 for s in self._all)
        return job.generated > 0 and any(caught_up)

    def lease(self, job: Job, batch: Sequence[Job]) -> Slot:
        """Give `job` its own sequence if it is resident, or else the one least missed."""
        if held := next((slot for slot in self._all if slot.job is job), None):
            return held
        sequence = job.client.sequence
        with self._lock:
            slot = min(
                (slot for slot in self._all if slot.job not in batch),
                key=lambda s: (bool(s.job and not s.job.done), s.sequence != sequence, s.used_at),
            )
            for other in self._all:
                if other.sequence == sequence:
                    other.sequence = None
            slot.job, slot.sequence, slot.used_at = job, sequence, time.monotonic()
        self._reuse(slot, job)
        return slot

    def extend(self, slot: Slot, tokens: Sequence[int], persona: list[int]) -> None:
        """Note that `tokens` were read. A slot that holds just the `persona` is kept on disk."""
        slot.tokens, slot.used_at = [*slot.tokens, *tokens], time.monotonic()
        if slot.tokens == persona and not self._personas.has(persona):
            self._personas.put(persona, self._engine.save(slot.index))

    def spoil(self, jobs: Sequence[Job]) -> None:
        """Forget what the slots of `jobs` hold, after a batch has failed."""
        for slot in self._all:
            if slot.job in jobs:
                slot.job, slot.tokens = None, []

    def _reuse(self, slot: Slot, job: Job) -> None:
        engine = self._engine
        if slot.adapter != job.client.adapter:
            slot.adapter, slot.tokens = (
                job.client.adapter,
                slot.tokens[: engine.keep(slot.index, 0)],
            )
        if self._better_on_disk(slot.tokens, job.persona) and (
            state := self._personas.get(job.persona)
        ):
            engine.keep(slot.index, 0)
            slot.tokens = list(job.persona) if engine.load(slot.index, state) else []
        keep = shared_prefix(slot.tokens, job.tokens)
        if job.reply:
            # A reply needs the last token's output, so that token is always read again.
            keep = min(keep, len(job.tokens) - 1)
            keep -= keep % REPEATABLE_BATCH if job.reply.repeatable else 0
        elif keep == len(job.tokens):
            # What was read beyond it may yet be wanted.
            return
        slot.tokens = slot.tokens[: engine.keep(slot.index, keep)]

    def _better_on_disk(self, resident: Sequence[int], persona: Sequence[int]) -> bool:
        return shared_prefix(resident, persona) < len(persona) and self._personas.has(persona)
