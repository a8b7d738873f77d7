"""Have the server run an agent's published laws, and run its own if that fails."""

import asyncio
import time
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..cortex.runtime import Runtime
from ..cortex.usage import CloudCount, Meter
from ..logic import laws
from ..logic.facts import Facts
from ..protocol.definitions import AgentSpec
from ..protocol.errors import ForbocError
from ..protocol.messages import Directive
from ..turn.cue import Cue
from ..turn.queue import Ticket
from ..turn.remote import Lawgiver
from .contract import Inquiry, Outline, Refusal, Rulings
from .directory import Directory
from .disclosure import disclosed
from .health import Health
from .link import Link, Unsent, parsed, slow

# A late answer is still read, for what it cost.
_SECONDS = 10
_Answer = tuple[Outline, Rulings]


@dataclass
class PublishedLaws:
    """A turn waits `seconds` for the server in all, and at most half of its time for a word."""

    link: Link
    directory: Directory
    health: Health
    seconds: float

    def lawgiver(
        self, spec: AgentSpec, runtime: Runtime, ticket: Ticket, note: Callable[[str], None]
    ) -> Lawgiver:
        """Return what rules on one turn."""
        seconds = min(self.seconds, runtime.settings.first_word_seconds / 2)
        return _Hearing(self, spec, runtime.meter, ticket, note, seconds).rule

    async def answer(
        self, spec: AgentSpec, meter: Meter, cue: Cue, facts: Facts, now: float, seconds: float
    ) -> _Answer | None:
        """Return the server's answer, or None if it has no laws for the agent."""
        try:
            async with asyncio.timeout(seconds):
                if self.directory.manifest is None:
                    await self.directory.refresh()
                try:
                    found = await self._inquire(spec, meter, cue, facts, now)
                except Refusal as refusal:
                    if refusal.code != "stale_manifest":
                        raise
                    await self.directory.refresh()
                    found = await self._inquire(spec, meter, cue, facts, now)
        except (TimeoutError, ForbocError) as failure:
            error = failure if isinstance(failure, ForbocError) else slow()
            (self.health if error.code == "credit_limit" else self.directory).failed(error)
            raise error from None
        if found:
            self.health.worked()
        return found

    async def _inquire(
        self, spec: AgentSpec, meter: Meter, cue: Cue, facts: Facts, now: float
    ) -> _Answer | None:
        manifest, outline = self.directory.manifest, self.directory.outline(spec)
        if manifest is None or outline is None:
            return None
        observation, state = disclosed(outline.reads, cue, facts, now)
        inquiry = Inquiry(
            law_set=outline.name,
            locale=outline.locale,
            observation=observation,
            state=state,
            version=manifest.version,
            most_credits=manifest.directive_price,
            id=uuid.uuid4().hex,
        )
        sending = self._send(inquiry, meter, spec.id, manifest.directive_price)
        return outline, await asyncio.shield(self.link.keep(sending))

    async def _send(self, inquiry: Inquiry, meter: Meter, agent: str, price: int) -> Rulings:
        reservation, took, sure = meter.reserve(price), CloudCount(), False
        try:
            answer = await self.link.request("POST", "/v1/directives", inquiry.to_dict(), _SECONDS)
            rulings = parsed(Rulings, answer)
            took, sure = CloudCount(calls=1, credits=rulings.credits), True
            return rulings
        except (Refusal, Unsent):
            sure = True
            raise
        finally:
            meter.settle(agent, reservation, took, sure=sure)


@dataclass
class _Hearing:
    """One turn, which decides again if the world changes under it."""

    published: PublishedLaws
    spec: AgentSpec
    meter: Meter
    ticket: Ticket
    note: Callable[[str], None]
    seconds: float
    _last: tuple[Facts, _Answer] | None = None

    def rule(
        self, cue: Cue, facts: Facts, standing: Sequence[Directive], now: float
    ) -> laws.Ruling:
        try:
            found = self._still_true(facts) or self._ask(cue, facts, now)
        except ForbocError as error:
            self.ticket.check()
            self.note(f"Used the game's own laws. {error.cause}")
            found = None
        if found is None:
            # What a published law has demanded for a while outlasts the server's absence.
            outline, own = self.published.directory.outline(self.spec), self.spec.laws
            order = [*laws.names(own), *(outline.laws if outline else ())]
            return laws.settle(order, *laws.run(own, facts, now), standing, now)
        self._last = facts, found
        outline, rulings = found
        facts.watches += rulings.watches
        faults: list[ForbocError] = [fault.error() for fault in rulings.faults]
        return laws.settle(outline.laws, rulings.directives, faults, standing, now)

    def _still_true(self, facts: Facts) -> _Answer | None:
        if self._last is None:
            return None
        before, found = self._last
        sources = {"context": (before.context, facts.context), "state": (before.state, facts.state)}
        return None if any(w.broken(*sources[w.source]) for w in found[1].watches) else found

    def _ask(self, cue: Cue, facts: Facts, now: float) -> _Answer | None:
        published, directory = self.published, self.published.directory
        if directory.manifest and not directory.outline(self.spec):
            return None
        if not directory.open or self.seconds <= 0:
            raise (published.health.error or slow()).with_traceback(None)
        began = time.monotonic()
        asking = published.answer(self.spec, self.meter, cue, facts, now, self.seconds)
        future = published.link.start(asking)
        future.add_done_callback(lambda _future: self.ticket.notify())
        self.ticket.wait(future.done)
        waited = time.monotonic() - began
        self.seconds -= waited
        if found := published.link.result(future):
            version = found[1].version
            self.note(f"Used version {version} of the published laws ({waited * 1000:.0f} ms)")
        return found
