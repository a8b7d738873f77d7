"""The methods that move Souls. Files carry them, so none passes through the game's frames."""

import threading
from collections.abc import Callable
from pathlib import Path

from ..cortex.runtime import Runtime
from ..protocol.base import Model
from ..soul import departure
from ..soul.adoption import Adoption
from ..soul.arrival import Arrival
from ..soul.departure import Departure
from ..soul.ipfs import Ipfs
from ..soul.terms import SoulPolicy
from ..turn.mind import Mind
from ..world import World
from .definitions import standing
from .rpc import Later, Params, Server

_MOST_HELD = 8


class _Export(Model):
    conversations: bool = False
    sign: bool | str = False
    ipfs: Ipfs = Ipfs()


def export(mind: Mind, params: Params, *, real: bool) -> Callable[[], object]:
    """Note the agent as it is now, and return the work of writing it. No `path` publishes it."""
    options = _Export._of(params["options"])
    leaving = Departure(mind, real=real, conversations=options.conversations, name=params.get("id"))

    def write() -> object:
        document = leaving.document(options.sign)
        content, path = departure.encoded(document), params["path"]
        cid = options.ipfs._add(content) if path is None else departure.write(content, Path(path))
        return leaving.report(document, cid).to_dict()

    return write


def arrival(params: Params) -> Arrival:
    """Read the Soul that a message names."""
    return Arrival(params["source"], SoulPolicy._of(params["policy"]))


class Souls:
    """A Soul is read while turns go on, and taken by a second call, in order with the others."""

    def __init__(
        self, server: Server, world: World, runtime: Runtime, mind: Callable[[Params], Mind]
    ) -> None:
        self._server = server
        self._world = world
        self._runtime = runtime
        self._mind = mind
        self._held: dict[str, Adoption] = {}
        self._lock = threading.Lock()

    def export_soul(self, params: Params) -> Later:
        return Later(export(self._mind(params), params, real=False), writes=True)

    def inspect_soul(self, params: Params) -> Later:
        return Later(lambda: arrival(params).report().to_dict())

    def read_soul(self, params: Params) -> Later:
        mind = self._mind(params)

        def progress(done: int, total: int) -> None:
            self._server.notify("soul_progress", turn=params["soul"], done=done, total=total)

        def work() -> object:
            adoption = Adoption(arrival(params), merging=params["merging"])
            if params["dryRun"]:
                return adoption.finish(mind, real=False, dry_run=True).to_dict()
            self._runtime.embedder_settled.wait()
            adoption.prepare(mind, progress)
            with self._lock:
                self._held = dict([*self._held.items(), (params["soul"], adoption)][-_MOST_HELD:])
            return {}

        return Later(work)

    def take_soul(self, params: Params) -> object:
        mind = self._mind(params)
        with self._lock:
            adoption = self._held.pop(params["soul"], None)
        with self._server.working():
            # The core that read it may have died since.
            adoption = adoption or Adoption(arrival(params), merging=params["merging"])
            report = adoption.finish(mind, real=False)
        return standing(mind) | {"report": report.to_dict()}
