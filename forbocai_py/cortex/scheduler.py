"""Share one model between all callers, on one thread, in short batches."""

import logging
import threading
import time
from collections import Counter

from ..protocol.errors import ForbocError, closed, internal_error
from .engine import Engine, Reading, shared_prefix
from .job import REPEATABLE_BATCH, Job
from .slots import Slot, Slots
from .usage import Meter

_log = logging.getLogger(__name__)
# A batch cannot be stopped, so this is how long a cancel or a more urgent job may wait.
_BATCH_SECONDS = 0.3
_MOST_JOBS = 1024


class Scheduler:
    """Speakers share a batch with one prompt being read.

    Jobs run by urgency. Within it, whoever timed out unheard more often goes first, so that the
    same agents do not lose every time under overload. Then they run by age.
    """

    def __init__(self, engine: Engine, meter: Meter) -> None:
        self.reading_speed = 0.0
        self.slots = Slots(engine)
        self._engine = engine
        self._meter = meter
        self._jobs: list[Job] = []
        self._misses: Counter[str] = Counter()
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

    def backlog(self, sequence: str, rank: int) -> int:
        """Return the tokens to be read before a new job's, with half of a batch under way."""
        with self._wake:
            self._sweep()
            place = (rank, -self._misses[sequence])
            reading = [job for job in self._ready() if not job.generated]
            ahead = [job for job in reading if self._place(job) <= place]
            under_way = self._batch_size(reading[0]) // 2 if reading and not ahead else 0
        return under_way + sum(map(self._unread, ahead))

    def is_taken(self, rank: int) -> bool:
        """Whether a new job of `rank` would have to wait for more urgent ones to end."""
        with self._wake:
            return any(job.rank < rank for job in self._ready())

    def has_room(self, sequence: str) -> bool:
        """Whether `sequence` can be resident without pushing another out."""
        with self._wake:
            claimed = self.slots.owners() | {j.client.sequence for j in self._jobs if not j.done}
            return sequence in claimed or len(claimed) < self._engine.slots

    def release(self, sequence: str) -> None:
        """Offer the slot of `sequence` to others."""
        with self._wake:
            self._drop_warming(sequence)
            self._misses.pop(sequence, None)
            self.slots.release(sequence)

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

    def _unread(self, job: Job) -> int:
        cached = self.slots.cached(job.client.sequence, job.persona)
        return len(job.tokens) - shared_prefix(cached, job.tokens)

    def _place(self, job: Job) -> tuple[int, float]:
        """A line that has begun is not broken off for another of its urgency."""
        return job.urgency, -float("inf") if job.generated else -self._misses[job.client.sequence]

    def _ready(self) -> list[Job]:
        return [job for job in self._jobs if not (job.done or job.client.stopwatch.held)]

    def _sweep(self) -> None:
        pending = []
        for job in self._jobs:
            job.check_time()
            if not job.done:
                pending.append(job)
            elif job.generated:
                self._misses.pop(job.client.sequence, None)
            elif job.error and job.error.code == "timeout" and job.client.sequence:
                self._misses[job.client.sequence] += 1
        self._jobs = pending

    def _run(self) -> None:
        while jobs := self._next_jobs():
            try:
                self._step(jobs)
            except Exception as error:
                _log.exception("A batch failed")
                self.slots.spoil(jobs)
                for job in jobs:
                    job.finish(error if isinstance(error, ForbocError) else internal_error(error))

    def _next_jobs(self) -> list[Job]:
        """Wait for work, and return the next batch's jobs: all speakers and one reader at most."""
        with self._wake:
            while not self._closed:
                self._sweep()
                if places := {job: self._place(job) for job in self._ready()}:
                    queue = sorted(places, key=places.__getitem__)
                    # An adapter applies to a whole batch.
                    ready = [job for job in queue if job.client.adapter == queue[0].client.adapter]
                    del ready[self._engine.slots :]
                    speakers = list(filter(self.slots.speaking, ready))
                    most_urgent = (job for job in ready if places[job][0] == places[ready[0]][0])
                    return speakers + [job for job in most_urgent if job not in speakers][:1]
                self._wake.wait()
        return []

    def _step(self, jobs: list[Job]) -> None:
        plan: list[tuple[Job, Slot, Reading]] = []
        for job in jobs:
            slot = self.slots.lease(job, jobs)
            start = len(slot.tokens)
            stop = len(job.persona) if start < len(job.persona) else len(job.tokens)
            tokens = job.tokens[start : min(stop, start + self._batch_size(job))]
            last = job.reply is not None and start + len(tokens) == len(job.tokens)
            if tokens:
                plan.append((job, slot, Reading(slot.index, start, tokens, last)))
            else:
                job.finish()
        if not plan:
            return
        adapter = jobs[0].client.adapter
        self._engine.use_adapter(adapter.path if adapter else None)
        began = time.monotonic()
        self._engine.read([reading for _, _, reading in plan])
        self._note_speed(sum(len(r.tokens) for _, _, r in plan), time.monotonic() - began)
        for job, slot, reading in plan:
            self.slots.extend(slot, reading.tokens, job.persona)
            if not job.generated:
                self._meter.add(job.client.agent, prompt_tokens=len(reading.tokens))
            job.check_time()
            if len(slot.tokens) == len(job.tokens) and not job.done:
                self._speak(job, slot)

    def _speak(self, job: Job, slot: Slot) -> None:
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
            return REPEATABLE_BATCH
        # Under 16 tokens a batch, reading is a third slower.
        return max(16, min(64, int(self.reading_speed * _BATCH_SECONDS) // 8 * 8))

    def _note_speed(self, tokens: int, seconds: float) -> None:
        if tokens >= 16:
            speed = tokens / max(seconds, 1e-6)
            self.reading_speed = 0.8 * (self.reading_speed or speed) + 0.2 * speed
