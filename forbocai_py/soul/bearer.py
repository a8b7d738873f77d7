"""The Soul methods of the public Agent."""

import os
from abc import ABC, abstractmethod
from typing import Any

from ..turn.mind import Mind
from ..world import World
from . import departure
from .adoption import Adoption
from .arrival import Arrival, OnProgress, Source
from .departure import Departure, Key
from .ipfs import Ipfs
from .terms import SoulPolicy, SoulReport


def inspect_soul(source: Source, policy: SoulPolicy | None = None) -> SoulReport:
    """Say what a Soul holds, and whether it is valid, unsigned or tampered with."""
    return Arrival(source, SoulPolicy._of(policy or {})).report()


class SoulBearer(ABC):
    """A `source` is a Soul as a dictionary, bytes or JSON text, or its path or CID."""

    _world: World
    soul_report: SoulReport | None = None

    def export_soul(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        conversations: bool = False,
        sign: Key = False,
    ) -> dict[str, Any]:
        """Return the agent's Soul as JSON data, and write it to `path` if there is one.

        `sign` is the path of a keypair, or True for this user's own. Secrets and private events
        are left out, and so is what players typed unless `conversations` is set.
        """
        leaving = Departure(self._open(), real=self._world._is_real, conversations=conversations)
        document = leaving.document(sign)
        if path is not None:
            departure.write(departure.encoded(document), path)
        return document

    def publish_soul(
        self, ipfs: Ipfs | None = None, *, conversations: bool = False, sign: Key = False
    ) -> str:
        """Add the Soul to IPFS, and return its CID. It is then public for good."""
        document = self.export_soul(conversations=conversations, sign=sign)
        return Ipfs._of(ipfs or {})._add(departure.encoded(document))

    def import_soul(
        self,
        source: Source,
        policy: SoulPolicy | None = None,
        *,
        dry_run: bool = False,
        on_progress: OnProgress | None = None,
    ) -> SoulReport:
        """Become the Soul: take its persona, memories and the state that `policy` accepts."""
        arrival = Arrival(source, SoulPolicy._of(policy or {}))
        return self._adopt(Adoption(arrival, merging=False), dry_run, on_progress)

    def merge_soul(
        self,
        source: Source,
        policy: SoulPolicy | None = None,
        *,
        dry_run: bool = False,
        on_progress: OnProgress | None = None,
    ) -> SoulReport:
        """Gain the Soul's memories, and settle the state by the `policy`. The persona stays."""
        arrival = Arrival(source, SoulPolicy._of(policy or {}))
        return self._adopt(Adoption(arrival, merging=True), dry_run, on_progress)

    def _adopt(self, adoption: Adoption, dry_run: bool, progress: OnProgress | None) -> SoulReport:
        if not dry_run:
            adoption.prepare(self._open(), progress)
        report = adoption.finish(self._open(), real=self._world._is_real, dry_run=dry_run)
        if not dry_run:
            self.soul_report = report
            if report.changes:
                self._emit("state_changed", self._open().record.state)
        return report

    @abstractmethod
    def _open(self) -> Mind: ...

    @abstractmethod
    def _emit(self, event: Any, *arguments: object) -> None: ...
