"""Stream a line from the server's model, for a player who has agreed to that."""

import asyncio
from collections.abc import Sequence
from contextlib import aclosing, suppress
from typing import Literal

from ..cortex.engine import Message
from ..cortex.job import Client, Stream
from ..cortex.runtime import Runtime
from ..cortex.usage import CloudCount
from ..protocol.definitions import AgentSpec
from ..protocol.errors import ForbocError, closed
from .contract import Piece, Refusal, Script, no_speech
from .directory import Directory
from .health import Health
from .link import Link, Unsent, parsed, slow, strange

Speakers = Literal["off", "chosen_agents", "weak_devices", "all_agents"]
_TOKENS = 64
_LONGEST_SECONDS = 120


class _Line(Stream):
    """One that its reader has had enough of is read to its end, for the true count of tokens."""

    task: "asyncio.Task[object] | None" = None

    def finish(self, error: ForbocError | None = None) -> None:
        super().finish(error)
        if error and self.task:
            with suppress(RuntimeError):
                self.task.get_loop().call_soon_threadsafe(self.task.cancel)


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
        """Start a line, or raise at once if the service is resting."""
        if self._health.rest and self._health.error:
            raise self._health.error.with_traceback(None)
        line = _Line(client.stopwatch, runtime.settings)
        self._lines.add(line)
        future = self._link.start(self._speak(line, client.agent, runtime, messages))
        future.add_done_callback(lambda _future: self._forget(line))
        return line

    def _forget(self, line: _Line) -> None:
        self._lines.discard(line)
        line.finish(closed())

    async def _speak(
        self, line: _Line, agent: str, runtime: Runtime, messages: Sequence[Message]
    ) -> None:
        line.task = asyncio.current_task()
        try:
            async with asyncio.timeout(_LONGEST_SECONDS):
                if self._directory.manifest is None or self._health.error:
                    await self._directory.refresh()
                await self._buy(line, agent, runtime, messages)
        except (ForbocError, TimeoutError) as failure:
            error = failure if isinstance(failure, ForbocError) else slow()
            self._health.failed(error)
            line.finish(error)
        except asyncio.CancelledError:
            if line.error and line.error.code == "timeout":
                self._health.failed(slow())
            raise

    async def _buy(
        self, line: _Line, agent: str, runtime: Runtime, messages: Sequence[Message]
    ) -> None:
        price = self._directory.manifest.speech_price if self._directory.manifest else None
        if price is None:
            raise no_speech()
        if line.done or not self.consent:
            line.finish(_withdrawn())
            return
        reservation, took, sure = runtime.meter.reserve(price, _TOKENS), CloudCount(), False
        try:
            script = Script(
                messages=[{"role": each.role, "content": each.content} for each in messages],
                max_tokens=reservation.tokens,
                most_credits=price,
            )
            async with aclosing(self._link.events("/v1/speech", script.to_dict())) as events:
                async for event in events:
                    piece, sure = parsed(Piece, event), True
                    tokens = piece.tokens or took.tokens + bool(piece.text)
                    took = CloudCount(
                        calls=min(tokens, 1),
                        credits=piece.credits,
                        tokens=tokens,
                        prompt_tokens=piece.prompt_tokens,
                    )
                    if problem := piece.problem:
                        raise problem.error()
                    line.write(piece.text)
                    if piece.done:
                        break
                else:
                    raise strange()
        except (Refusal, Unsent):
            sure = True
            raise
        finally:
            runtime.meter.settle(agent, reservation, took, sure=sure)
        self._health.worked()
        line.finish()


def _withdrawn() -> ForbocError:
    return ForbocError("no_consent", "The player has withdrawn consent.", "Nothing needs doing.")
