"""A loaded language model, as the turn and `Cortex.complete` use it."""

from collections.abc import Callable, Sequence

from ..protocol.errors import ForbocError
from ..protocol.messages import PRIORITY_RANK, Priority
from .engine import Engine, Message, Prompt, Sampling
from .job import IDLE_RANK, Client, Job, Reply, Stopwatch, Timeouts
from .scheduler import Scheduler
from .usage import Meter

_CALIBRATION = "The quick brown fox jumps over the lazy dog. " * 2


class LanguageModel:
    """An engine with its scheduler."""

    def __init__(self, engine: Engine, meter: Meter) -> None:
        self.engine = engine
        self.scheduler = Scheduler(engine, meter)
        self._meter = meter
        # Measures the reading speed, which sizes the first turn's prompt.
        prompt = engine.encode([Message("user", _CALIBRATION)], None)
        list(self.warm(Client("", "", Stopwatch()), prompt.tokens[:16], (), soon=False).chunks())
        self.scheduler.release("")

    def warm(self, client: Client, tokens: list[int], persona: Sequence[int], *, soon: bool) -> Job:
        """Read the start of a prompt while no reply is waiting. One wanted `soon` goes first."""
        tokens = tokens[: self.engine.context_tokens]
        return self.scheduler.submit(Job(client, tokens, IDLE_RANK - soon, None, persona))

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
        job = Job(client, prompt.tokens, PRIORITY_RANK[priority], reply, persona)
        try:
            self._meter.check()
        except ForbocError as error:
            job.finish(error)
            return job
        self._meter.add(client.agent, calls=1)
        return self.scheduler.submit(job)

    def close(self) -> None:
        """End every job and free the model."""
        self.scheduler.close()
        self.engine.close()
