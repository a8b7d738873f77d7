"""Stream a line from the server's model, for a player who has agreed to that."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import aclosing
from typing import Literal

from ..cortex.engine import Message
from ..cortex.job import Client, Stream
from ..cortex.runtime import Runtime
from ..cortex.usage import CloudCount, Reservation
from ..protocol.definitions import AgentSpec
from ..protocol.errors import ForbocError, closed
from .contract import Piece, Refusal, Script, no_speech
from .directory import Directory
from .health import Health
from .link import Link, Unsent, parsed, slow, strange

Speakers = Literal["off", "chosen_agents", "weak_devices", "all_agents"]
_LONGEST_SECONDS = 120


class _Line(Stream):
    """`stopping` is called on any thread if the line ends with an error."""

    def __init__(
        self, client: Client, runtime: Runtime, stopping: Callable[["_Line"], None]
    ) -> None:
        super().__init__(client.stopwatch, runtime.settings)
        self.agent, self.meter = client.agent, runtime.meter
        self.took: CloudCount | None = None
        self.reading: Future[None] | None = None
        self._stopping = stopping

    @property
    def is_over(self) -> bool:
        """Whether to hang up. Until then it is read, for its true cost or for its refund."""
        if self.error is None or self.took is None:
            return False
        return self.error.code != "timeout" or self.took.tokens > 0

    def finish(self, error: ForbocError | None = None) -> None:
        first = not self.done
        super().finish(error)
        if error and first:
            self._stopping(self)


class CloudSpeech:
    """`speakers` says whose lines it words. Chosen agents are among them unless it is off."""

    def __init__(
        self, link: Link, directory: Directory, health: Health, speakers: Speakers
    ) -> None:
        self.consent = False
        self._link = link
        self._directory = directory
        self._health = health
        self._speakers = speakers
        self._lines: set[_Line] = set()

    def allow(self, consent: bool) -> None:
        """Note the player's answer. A no stops the lines that are under way."""
        self.consent = consent
        for line in () if consent else self._lines.copy():
            line.finish(_withdrawn())

    def speaks_for(self, spec: AgentSpec, *, weak: bool) -> bool:
        """Whether it is to word the agent's next line."""
        wanted = {"off": False, "all_agents": True, "weak_devices": weak or spec.cloud_speech}
        return self.consent and wanted.get(self._speakers, spec.cloud_speech)

    def generate(self, client: Client, runtime: Runtime, messages: Sequence[Message]) -> Stream:
        """Start a line, or raise at once if it cannot be had."""
        away, manifest = self._directory.error, self._directory.manifest
        if manifest is None or (away and away.code in ("cloud_slow", "cloud_unreachable")):
            self._health.follow(away or slow())
            raise (away or slow()).with_traceback(None)
        if self._health.rest and self._health.error:
            raise self._health.error.with_traceback(None)
        try:
            if (price := manifest.speech_price) is None:
                raise no_speech()
            script = Script(
                messages=[{"role": each.role, "content": each.content} for each in messages],
                most_credits=price,
                timeout_ms=runtime.settings.first_word_seconds * 1000,
            )
            reservation = runtime.meter.reserve(price, script.max_tokens)
        except ForbocError as error:
            self._health.failed(error)
            raise
        line = _Line(client, runtime, self._stopping)
        self._lines.add(line)
        script = script.model_copy(update={"max_tokens": reservation.tokens})
        try:
            line.reading = self._link.start(self._speak(line, script, reservation))
        except ForbocError:
            self._settle(line, reservation, sure=True)
            raise
        return line

    def _stopping(self, line: _Line) -> None:
        if line.error and line.error.code == "timeout":
            self._health.failed(slow())
        if line.is_over and line.reading:
            line.reading.cancel()

    def _settle(self, line: _Line, reservation: Reservation, *, sure: bool) -> None:
        self._lines.discard(line)
        line.meter.settle(line.agent, reservation, line.took or CloudCount(), sure=sure)

    async def _speak(self, line: _Line, script: Script, reservation: Reservation) -> None:
        ending: ForbocError | None = closed()
        try:
            async with asyncio.timeout(_LONGEST_SECONDS):
                ending = await self._read(line, script) if self.consent else _withdrawn()
        except (ForbocError, TimeoutError) as failure:
            ending = failure if isinstance(failure, ForbocError) else slow()
            self._health.failed(ending)
        finally:
            unasked = not self.consent or isinstance(ending, Refusal | Unsent)
            self._settle(line, reservation, sure=unasked or line.took is not None)
            line.finish(ending)

    async def _read(self, line: _Line, script: Script) -> ForbocError | None:
        async with aclosing(self._link.events("/v1/speech", script.to_dict())) as events:
            async for event in events:
                piece = parsed(Piece, event)
                tokens = piece.tokens or (line.took.tokens if line.took else 0) + bool(piece.text)
                line.took = CloudCount(
                    calls=min(tokens + piece.credits, 1),
                    credits=piece.credits,
                    tokens=tokens,
                    prompt_tokens=piece.prompt_tokens,
                )
                if piece.problem:
                    raise piece.problem.error()
                line.write(piece.text)
                if line.is_over:
                    return line.error
                if piece.done:
                    self._health.worked()
                    return None
        raise strange()


def _withdrawn() -> ForbocError:
    return ForbocError("no_consent", "The player has withdrawn consent.", "Nothing needs doing.")
