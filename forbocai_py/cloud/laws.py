"""Have the server run an agent's published laws, and run its own if that fails."""

import asyncio
import time
import uuid
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass

from ..cortex.usage import CloudCount, Meter
from ..logic import laws
from ..logic.facts import Facts
from ..protocol.errors import ForbocError
from ..protocol.messages import Directive
from ..turn.remote import Lawgiver, Matter
from .contract import Inquiry, Outline, Refusal, Rulings
from .directory import Directory
from .disclosure import disclosed
from .health import Health
from .link import Link, Unsent, parsed, slow

# A late answer is still read, for what it cost.
_SECONDS = 10
_OF_ONE_CALL = ("credit_limit", "input_too_long")
_Answer = tuple[Outline, Rulings]


@dataclass
class PublishedLaws:
    """A turn waits `seconds` for the server in all, and at most half of its time for a word."""

    link: Link
    directory: Directory
    health: Health
    seconds: float

    def lawgiver(self, matter: Matter, facts: Facts, now: float) -> Lawgiver:
        """Start to ask, and return what rules on the turn."""
        return _Hearing(self, matter, facts, now).rule

    async def answer(
        self, matter: Matter, facts: Facts, now: float, seconds: float, *, hurried: bool
    ) -> _Answer | None:
        """Return None if nothing is published for the agent. A `hurried` call may well be late."""
        try:
            async with asyncio.timeout(seconds):
                if self.directory.manifest is None:
                    await self.directory.refresh()
                try:
                    found = await self._inquire(matter, facts, now)
                except Refusal as refusal:
                    if refusal.code != "stale_manifest":
                        raise
                    await self.directory.refresh()
                    found = await self._inquire(matter, facts, now)
        except TimeoutError:
            if not hurried:
                self.directory.failed(slow())
            raise slow() from None
        except ForbocError as error:
            (self.health if error.code in _OF_ONE_CALL else self.directory).failed(error)
            raise
        if found:
            self.health.worked()
        return found

    async def _inquire(self, matter: Matter, facts: Facts, now: float) -> _Answer | None:
        manifest, outline = self.directory.manifest, self.directory.outline(matter.spec)
        if manifest is None or outline is None:
            return None
        observation, state = disclosed(outline.reads, matter.cue, facts, now)
        inquiry = Inquiry(
            law_set=outline.name,
            locale=outline.locale,
            observation=observation,
            state=state,
            version=manifest.version,
            most_credits=manifest.directive_price,
            id=uuid.uuid4().hex,
        )
        price = manifest.directive_price
        sending = self._send(inquiry, matter.runtime.meter, matter.spec.id, price)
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


class _Hearing:
    """One turn's call. It asks again only if a value that the laws read has changed."""

    def __init__(self, published: PublishedLaws, matter: Matter, facts: Facts, now: float) -> None:
        self._published, self._matter = published, matter
        self._left = min(published.seconds, matter.runtime.settings.first_word_seconds / 2)
        self._found: _Answer | None = None
        self._asking: Future[_Answer | None] | None = None
        self._ask(facts, now, hurried=False)

    def rule(self, facts: Facts, standing: Sequence[Directive], now: float) -> laws.Ruling:
        self._wait()
        if self._found and self._is_outdated(self._found[1], facts):
            self._ask(facts, now, hurried=True)
            self._wait()
        if self._found is None:
            # What a published law has demanded for a while outlasts the server's absence.
            spec = self._matter.spec
            outline = self._published.directory.outline(spec)
            order = [*laws.names(spec.laws), *(outline.laws if outline else ())]
            return laws.settle(order, *laws.run(spec.laws, facts, now), standing, now)
        outline, rulings = self._found
        facts.watches += rulings.watches
        faults: list[ForbocError] = [fault.error() for fault in rulings.faults]
        return laws.settle(outline.laws, rulings.directives, faults, standing, now)

    def _is_outdated(self, rulings: Rulings, facts: Facts) -> bool:
        before = self._facts
        sources = {"context": (before.context, facts.context), "state": (before.state, facts.state)}
        return any(watch.broken(*sources[watch.source]) for watch in rulings.watches)

    def _ask(self, facts: Facts, now: float, *, hurried: bool) -> None:
        published, matter, directory = self._published, self._matter, self._published.directory
        self._facts, self._began, self._found = facts, time.monotonic(), None
        if directory.manifest and not directory.outline(matter.spec):
            return
        if directory.error or self._left <= 0:
            self._do_without(directory.error or slow())
            return
        try:
            asking = published.answer(matter, facts, now, self._left, hurried=hurried)
            self._asking = published.link.start(asking)
            self._asking.add_done_callback(lambda _future: matter.ticket.notify())
        except ForbocError as error:
            self._do_without(error)

    def _wait(self) -> None:
        asking, self._asking = self._asking, None
        if asking is None:
            return
        self._matter.ticket.wait(asking.done)
        waited = time.monotonic() - self._began
        self._left -= waited
        try:
            self._found = self._published.link.result(asking)
        except ForbocError as error:
            self._do_without(error)
        if self._found:
            used = f"Used version {self._found[1].version} of the published laws"
            self._matter.note(f"{used} ({waited * 1000:.0f} ms)")

    def _do_without(self, error: ForbocError) -> None:
        self._matter.note(f"Used the game's own laws. {error.cause}")
