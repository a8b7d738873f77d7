"""A loaded language model, as the turn and `Cortex.complete` use it."""

import logging
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace

from ..protocol.errors import ForbocError, closed
from ..protocol.messages import PRIORITY_RANK, Priority
from .adapters import SPEAKER, Adapter
from .engine import Engine, Message, Prompt, Sampling
from .job import IDLE_RANK, Client, Job, Reply, Stopwatch, Timeouts
from .scheduler import Scheduler
from .usage import Meter

_log = logging.getLogger(__name__)
_CALIBRATION = "The quick brown fox jumps over the lazy dog. " * 2


class LanguageModel:
    """An engine with its scheduler."""

    def __init__(self, engine: Engine, meter: Meter) -> None:
        self.engine = engine
        self.scheduler = Scheduler(engine, meter)
        self._meter = meter
        self._tried: dict[Adapter, ForbocError | None] = {}
        self._adapting = threading.Lock()
        self._closed = False
        # Whether the model is the one that our adapter was trained for.
        self.tuned = engine.name == SPEAKER.base
        # Measures the reading speed, which sizes the first turn's prompt.
        client = Client("", "", Stopwatch(), SPEAKER if self.tuned else None)
        prompt = engine.encode([Message("user", _CALIBRATION)], None)
        list(self.warm(client, prompt.tokens[:16], (), soon=False).chunks())
        self.scheduler.release("")

    def warm(self, client: Client, tokens: list[int], persona: Sequence[int], *, soon: bool) -> Job:
        """Read the start of a prompt while no reply is waiting. One wanted `soon` goes first."""
        tokens = tokens[: self.engine.context_tokens]
        return self.scheduler.submit(
            Job(self._served(client), tokens, IDLE_RANK - soon, None, persona)
        )

    def generate(
        self,
        client: Client,
        prompt: Prompt,
        sampling: Sampling,
        timeouts: Timeouts,
        priority: Priority = "normal",
        enough: Callable[[str], bool] = lambda _text: False,
        persona: Sequence[int] = (),
    ) -> Job:
        """Queue a reply to `prompt`."""
        room = self.engine.context_tokens
        if len(prompt.tokens) >= room:
            raise ForbocError(
                "input_too_long",
                f"The prompt has {len(prompt.tokens):,} tokens, and the context holds {room:,}.",
                "Shorten it, or raise context_tokens.",
            )
        reply = Reply(
            sampler=self.engine.sampler(sampling),
            max_tokens=sampling.max_tokens if sampling.schema is None else room,
            timeouts=timeouts,
            repeatable=sampling.seed is not None or sampling.temperature == 0,
            enough=enough,
        )
        job = Job(self._served(client), prompt.tokens, PRIORITY_RANK[priority], reply, persona)
        try:
            self._meter.check()
        except ForbocError as error:
            job.finish(error)
            return job
        self._meter.add(client.agent, calls=1)
        return self.scheduler.submit(job)

    def try_adapter(self, adapter: Adapter) -> None:
        """Get `adapter` ready, or raise why this model cannot use it."""
        with self._adapting:
            if self._closed:
                raise closed()
            if adapter not in self._tried:
                try:
                    adapter.require_base(self.engine.name)
                    self.engine.load_adapter(adapter.path)
                    self._tried[adapter] = None
                except ForbocError as error:
                    _log.warning("%s", error.message)
                    self._tried[adapter] = error
            if problem := self._tried[adapter]:
                raise problem.with_traceback(None)

    def close(self) -> None:
        """End every job and free the model."""
        self.scheduler.close()
        with self._adapting:
            self._closed = True
            self.engine.close()

    def _served(self, client: Client) -> Client:
        """Return `client`, without its adapter if that cannot be used."""
        try:
            if client.adapter:
                self.try_adapter(client.adapter)
        except ForbocError:
            return replace(client, adapter=None)
        return client
