"""Keep up with the server's manifest, in the background."""

import asyncio
from contextlib import suppress

from ..protocol.definitions import AgentSpec
from ..protocol.errors import ForbocError
from ..protocol.tongues import language
from .contract import Manifest, Outline, unpaid
from .health import Health
from .link import Link, parsed

# It also keeps the connection open, which saves a turn the handshake.
_REFRESH_SECONDS = 50
_SECONDS = 10


class Directory:
    """While the server has an `error`, it is this that tries it again, and no turn waits."""

    def __init__(self, link: Link, health: Health) -> None:
        self.manifest: Manifest | None = None
        self.error: ForbocError | None = None
        self._link = link
        self._health = health
        self._outlines: dict[str, list[Outline]] = {}
        self._woken = asyncio.Event()
        self._reading: asyncio.Task[None] | None = None
        link.start(self._watch())

    def outline(self, spec: AgentSpec) -> Outline | None:
        """Return the agent's published laws, if it has any in its language."""
        names = [spec.law_set] if spec.law_set.strip() else [spec.id, spec.persona.display_name]
        sets = next(filter(None, (self._outlines.get(name.strip()) for name in names)), [])
        alike = [each for each in sets if language(each.locale) == language(spec.locale)]
        return min(alike, key=lambda each: (each.locale != spec.locale, each.locale), default=None)

    async def refresh(self) -> None:
        """Read the manifest, or wait for the reading that is under way."""
        if self._reading is None or self._reading.done():
            self._reading = self._link.keep(self._read())
        await asyncio.shield(self._reading)

    def failed(self, error: ForbocError) -> None:
        """Keep turns from asking until the server has answered again. Call it on the link."""
        self._health.failed(error)
        self.error = error
        self._woken.set()

    async def _read(self) -> None:
        known = f"?known={self.manifest.version}" if self.manifest else ""
        answer = await self._link.request("GET", f"/v1/manifest{known}", None, _SECONDS)
        manifest = parsed(Manifest, answer)
        if manifest.sets is not None:
            outlines: dict[str, list[Outline]] = {}
            for each in manifest.sets:
                outlines.setdefault(each.name, []).append(each)
            self._outlines = outlines
        self.manifest = manifest

    async def _watch(self) -> None:
        while True:
            self._woken.clear()
            try:
                await self.refresh()
                if self.manifest and not self.manifest.paid:
                    raise unpaid()
                self.error = None
                # Only a turn can show that these are over.
                lasting = ("cloud_slow", "credit_limit", "input_too_long")
                if not (self._outlines and (last := self._health.error) and last.code in lasting):
                    self._health.worked()
            except ForbocError as error:
                self.failed(error)
            with suppress(TimeoutError):
                await asyncio.wait_for(self._woken.wait(), _REFRESH_SECONDS)
            await asyncio.sleep(self._health.rest)
