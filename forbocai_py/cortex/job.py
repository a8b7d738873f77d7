"""One request to the model, shared between its caller and the generation thread."""

import codecs
import queue
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from ..protocol.base import Model
from ..protocol.errors import ForbocError
from .adapters import SPEAKER, Adapter
from .engine import Sampler

IDLE_RANK = 9
# Rounding depends on how a prompt is cut into batches, so a seeded job is always cut alike.
REPEATABLE_BATCH = 32
_AGEING_SECONDS = 10
_POLL_SECONDS = 0.02


class Timeouts(Model):
    """The longest wait for the first word or any later one, and for the whole reply."""

    timeout_ms: Annotated[float, Field(gt=0)] = 2000
    deadline_ms: Annotated[float, Field(gt=0)] | None = None

    @property
    def first_word_seconds(self) -> float:
        """The longest that the first word can take."""
        return min(self.timeout_ms, self.deadline_ms or self.timeout_ms) / 1000


class Stopwatch:
    """Seconds that stand still while the game holds an agent."""

    def __init__(self) -> None:
        self._state: tuple[float, float | None] = (0.0, None)

    @property
    def held(self) -> bool:
        """Whether time stands still."""
        return self._state[1] is not None

    def now(self) -> float:
        """Return the time."""
        lost, held_since = self._state
        return (time.monotonic() if held_since is None else held_since) - lost

    def hold(self, held: bool) -> None:
        """Stop or restart the time."""
        real = time.monotonic()
        self._state = (real - self.now(), real if held else None)


@dataclass(frozen=True)
class Client:
    """Who a job is for: the `agent` it counts against, and the `sequence` it prefers."""

    agent: str
    sequence: str
    stopwatch: Stopwatch
    adapter: Adapter | None = None


@dataclass(frozen=True)
class Reply:
    """How a job's reply is made and when it ends. `enough` sees the text so far."""

    sampler: Sampler
    max_tokens: int
    timeouts: Timeouts
    repeatable: bool = False
    enough: Callable[[str], bool] = lambda _text: False


class Stream:
    """Text that one thread writes and another reads, and that ends if it is late."""

    def __init__(self, stopwatch: Stopwatch, timeouts: Timeouts | None) -> None:
        self.text = ""
        self.error: ForbocError | None = None
        self.done = False
        self._stopwatch = stopwatch
        self._timeouts = timeouts
        self._lock = threading.RLock()
        self._chunks: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._began = self._heard = stopwatch.now()

    def write(self, chunk: str) -> None:
        """Pass on more text, unless the stream has ended."""
        with self._lock:
            if chunk and not self.done:
                self.text += chunk
                self._chunks.put(chunk)
            if self.text.strip():
                self._heard = self._stopwatch.now()

    def finish(self, error: ForbocError | None = None) -> None:
        """End the stream. Only the first call counts."""
        with self._lock:
            if not self.done:
                self.error, self.done = error, True
                self._chunks.put(None)

    def check_time(self) -> None:
        """End the stream if it is late."""
        now, limits = self._stopwatch.now(), self._timeouts
        if limits is None:
            return
        if (now - self._heard) * 1000 > limits.timeout_ms:
            cause = f"The model gave no word for {limits.timeout_ms:,.0f} ms."
        elif limits.deadline_ms and (now - self._began) * 1000 > limits.deadline_ms:
            cause = f"The reply was not finished within {limits.deadline_ms:,.0f} ms."
        else:
            return
        self.finish(ForbocError("timeout", cause, "Allow more time, or choose a smaller model."))

    def chunks(self) -> Iterator[str]:
        """Yield the reply as it comes. The caller keeps the time too: a batch may be slow."""
        while not (self.done and self._chunks.empty()):
            try:
                chunk = self._chunks.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                self.check_time()
                continue
            if chunk is not None:
                yield chunk


class Job(Stream):
    """Tokens to read and, unless the job only warms the cache, a reply to generate.

    If the tokens begin with `persona`, that part is worth keeping on disk, unless a Soul's
    adapter changes what the model makes of it.
    """

    def __init__(
        self,
        client: Client,
        tokens: list[int],
        rank: int,
        reply: Reply | None,
        persona: Sequence[int] = (),
    ) -> None:
        super().__init__(client.stopwatch, reply.timeouts if reply else None)
        self.client = client
        self.tokens = list(tokens)
        shared = client.adapter in (None, SPEAKER) and tokens[: len(persona)] == list(persona)
        self.persona = list(persona) if shared else []
        self.rank = rank
        self.reply = reply
        self.generated = 0
        self._decoder = codecs.getincrementaldecoder("utf-8")(errors="ignore")

    @property
    def urgency(self) -> int:
        """The rank, which a reply that is kept waiting improves on, so that none waits for ever."""
        waited = self.client.stopwatch.now() - self._heard if self.reply else 0
        return max(0, self.rank - int(waited // _AGEING_SECONDS))

    def add(self, token: int, piece: bytes) -> None:
        """Pass on a generated token. Part of a character waits for the rest."""
        with self._lock:
            if self.done:
                return
            self.tokens.append(token)
            self.generated += 1
            self.write(self._decoder.decode(piece))
