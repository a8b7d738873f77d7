"""Share one model between all callers, on one thread, in short batches."""

import logging
import threading
import time
from dataclasses import dataclass, field

from ..protocol.errors import ForbocError, closed, internal_error
from .engine import Engine, Reading
from .job import Job
from .usage import Meter

_log = logging.getLogger(__name__)
# A batch cannot be stopped, so this is how long a cancel or a more urgent job may wait.
_BATCH_SECONDS = 0.3
# Rounding depends on how a prompt is cut into batches, so a seeded job is always cut alike.
_REPEATABLE_BATCH = 32
_MOST_JOBS = 1024


@dataclass(eq=False)
class _Slot:
    """A resident sequence. `tokens` is what its KV cache holds."""

    index: int
    sequence: str | None = None
    job: Job | None = None
    tokens: list[int] = field(default_factory=list)
    used_at: float = 0.0


def shared_prefix(first: list[int], second: list[int]) -> int:
    """Return how many tokens the two lists begin with in common."""
    pairs = enumerate(zip(first, second, strict=False))
    return next((i for i, (a, b) in pairs if a != b), min(len(first), len(second)))


class Scheduler:
    """Runs jobs by rank and then by age. Speakers share a batch with one prompt being read."""

    def __init__(self, engine: Engine, meter: Meter) -> None:
        self.reading_speed = 0.0
        self._engine = engine
        self._meter = meter
        self._slots = [_Slot(index) for index in range(engine.slots)]
        self._jobs: list[Job] = []
        self._wake = threading.Condition()
        self._closed = False
        self._thread = threading.Thread(target=self._run, name="forboc-generation", daemon=True)
        self._thread.start()

    def submit(self, job: Job) -> Job:
        """Queue `job`. It replaces any warming of the same sequence."""
        with self._wake:
            self._drop_warming(job.client.sequence)
            if self._closed:
                job.finish(closed())
            elif len(self._jobs) >= _MOST_JOBS:
                cause = f"{_MOST_JOBS:,} requests are already waiting for the model."
                job.finish(ForbocError("busy", cause, "Wait for some to end."))
            else:
                self._jobs.append(job)
                self._wake.notify()
        return job

    def cached(self, sequence: str) -> list[int]:
        """Return the tokens that are resident for `sequence`."""
        return next((list(s.tokens) for s in self._slots if s.sequence == sequence), [])

    def backlog(self) -> int:
        """Return the tokens that waiting replies have yet to read, and half a batch of warming."""
        with self._wake:
            warming = (self._batch_size(job) // 2 for job in self._jobs if not job.reply)
            return next(warming, 0) + sum(
                len(job.tokens) - shared_prefix(self.cached(job.client.sequence), job.tokens)
                for job in self._jobs
                if job.reply and not (job.done or job.generated or job.client.stopwatch.held)
            )

    def has_room(self, sequence: str) -> bool:
        """Whether `sequence` can be resident without pushing another out."""
        with self._wake:
            claimed = {slot.sequence for slot in self._slots if slot.sequence is not None}
            claimed |= {job.client.sequence for job in self._jobs if not job.done}
            return sequence in claimed or len(claimed) < len(self._slots)

    def release(self, sequence: str) -> None:
        """Offer the slot of `sequence` to others."""
        with self._wake:
            self._drop_warming(sequence)
            for slot in self._slots:
                if slot.sequence == sequence:
                    slot.sequence, slot.used_at = None, 0.0

    def wake(self) -> None:
        """Look at the queue again, after a hold has ended."""
        with self._wake:
            self._wake.notify()

    def close(self) -> None:
        """End every job and stop the thread."""
        with self._wake:
            self._closed = True
            for job in self._jobs:
                job.finish(closed())
            self._wake.notify()
        self._thread.join()

    def _drop_warming(self, sequence: str) -> None:
        for job in self._jobs:
            if job.reply is None and job.client.sequence == sequence:
                job.finish()

    def _run(self) -> None:
        while jobs := self._next_jobs():
            try:
                self._step(jobs)
            except Exception as error:
                _log.exception("A batch failed")
                for slot in self._slots:
                    if slot.job in jobs:
                        slot.job, slot.tokens = None, []
                for job in jobs:
                    job.finish(error if isinstance(error, ForbocError) else internal_error(error))

    def _next_jobs(self) -> list[Job]:
        """Wait for work, and return the next batch's jobs: all speakers and one reader at most."""
        with self._wake:
            while not self._closed:
                for job in self._jobs:
                    job.check_time()
                self._jobs = [job for job in self._jobs if not job.done]
                for slot in self._slots:
                    if slot.job and slot.job.done:
                        slot.job = None
                ready = [job for job in self._jobs if not job.client.stopwatch.held]
                if ready:
                    ready = sorted(ready, key=lambda job: job.rank)[: len(self._slots)]
                    speakers = [s.job for s in self._slots if s.job in ready and _speaking(s)]
                    readers = [j for j in ready if j not in speakers and j.rank == ready[0].rank]
                    return [job for job in speakers + readers[:1] if job]
                self._wake.wait()
        return []

    def _lease(self, job: Job, batch: list[Job]) -> _Slot:
        """Give `job` its own sequence if it is resident, or else the one least missed."""
        if held := next((slot for slot in self._slots if slot.job is job), None):
            return held
        with self._wake:
            slot = min(
                (slot for slot in self._slots if slot.job not in batch),
                key=lambda s: (s.job is not None, s.sequence != job.client.sequence, s.used_at),
            )
            for other in self._slots:
                if other.sequence == job.client.sequence:
                    other.sequence = None
            slot.job, slot.sequence = job, job.client.sequence
        # A reply needs the last token's output, so that token is always read again.
        keep = min(shared_prefix(slot.tokens, job.tokens), len(job.tokens) - 1)
        if job.reply and job.reply.repeatable:
            keep -= keep % _REPEATABLE_BATCH
        slot.tokens = slot.tokens[: self._engine.keep(slot.index, keep)]
        return slot

    def _step(self, jobs: list[Job]) -> None:
        plan: list[tuple[Job, _Slot, Reading]] = []
        for job in jobs:
            slot = self._lease(job, jobs)
            start = len(slot.tokens)
            tokens = job.tokens[start : start + self._batch_size(job)]
            last = job.reply is not None and start + len(tokens) == len(job.tokens)
            plan.append((job, slot, Reading(slot.index, start, tokens, last)))
        began = time.monotonic()
        self._engine.read([reading for _, _, reading in plan])
        self._note_speed(sum(len(r.tokens) for _, _, r in plan), time.monotonic() - began)
        for job, slot, reading in plan:
            slot.tokens = [*slot.tokens, *reading.tokens]
            slot.used_at = time.monotonic()
            if not job.generated:
                self._meter.add(job.client.agent, prompt_tokens=len(reading.tokens))
            job.check_time()
            if len(slot.tokens) == len(job.tokens) and not job.done:
                self._speak(job, slot)

    def _speak(self, job: Job, slot: _Slot) -> None:
        reply = job.reply
        if reply is None or (token := reply.sampler(slot.index)) is None:
            job.finish()
            return
        try:
            self._meter.check()
        except ForbocError as error:
            job.finish(error)
            return
        self._meter.add(job.client.agent, tokens=1)
        job.add(token, self._engine.piece(token))
        full = len(job.tokens) >= self._engine.context_tokens
        if full or job.generated >= reply.max_tokens or reply.enough(job.text):
            job.finish()

    def _batch_size(self, job: Job) -> int:
        if job.reply and job.reply.repeatable:
            return _REPEATABLE_BATCH
        # Under 16 tokens a batch, reading is a third slower.
        return max(16, min(64, int(self.reading_speed * _BATCH_SECONDS) // 8 * 8))

    def _note_speed(self, tokens: int, seconds: float) -> None:
        if tokens >= 16:
            speed = tokens / max(seconds, 1e-6)
            self.reading_speed = 0.8 * (self.reading_speed or speed) + 0.2 * speed


def _speaking(slot: _Slot) -> bool:
    job = slot.job
    return job is not None and job.generated > 0 and len(slot.tokens) == len(job.tokens) - 1
