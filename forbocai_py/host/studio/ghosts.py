"""The dock's Ghost tab."""

import threading
from pathlib import Path

from ...ghost import GhostAgent, Run
from ...ghost.body import Site
from ...ghost.ghost import play_all
from ...ghost.playing import watch
from ...ghost.results import Plan
from ...protocol.errors import ForbocError
from ..rpc import Later, Params


class Ghosts:
    """One run at a time. The editor keeps the project imported."""

    def __init__(self) -> None:
        self._stop = threading.Event()
        self._last: Run | None = None

    def ghost(self, params: Params) -> Later:
        """Play `plan`, and write its reports into `folder`."""
        site, folder = self._site(params), Path(params["folder"])

        def work() -> object:
            self._last = run = play_all([Plan._of(params["plan"])], site, folder).runs[0]
            GhostAgent.save(run, json=folder / "ghost.json", html=folder / "ghost.html")
            return run.model_dump(mode="json", by_alias=True, exclude={"map", "balance"}) | {
                "summary": run.summary
            }

        return Later(work)

    def replay_ghost(self, params: Params) -> Later:
        if (run := self._last) is None:
            raise ForbocError("closed", "The core was restarted.", "Run the ghost again.")
        site = self._site(params)
        return Later(lambda: watch(run, run.findings[params["finding"]], site))

    def stop_ghost(self, _params: Params) -> None:
        self._stop.set()

    def _site(self, params: Params) -> Site:
        self._stop.set()
        self._stop = threading.Event()
        return Site(params["godot"], Path(params["project"]), stop=self._stop)
