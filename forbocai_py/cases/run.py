"""Run all the cases of a project."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from ..cortex.cortex import Cortex
from ..cortex.library import OnProgress
from ..protocol.errors import ForbocError
from ..tooling.godot import project_folder
from ..world import World
from .case import FOLDER, Case, case_files, read_case
from .replay import Replayer, asks_the_model, difference
from .scenes import Place, Scenes, read_scenes

# A slow machine must not change a decision.
_PATIENCE_MS = 300_000


@dataclass(frozen=True)
class Outcome:
    """How one case went. It has a `failure` if it was decided wrongly, an `error` if not at all."""

    name: str
    case: Case | None = None
    failure: str = ""
    error: ForbocError | None = None
    trace: str = ""

    @property
    def passed(self) -> bool:
        """Whether the agent decided as the case expects."""
        return not (self.failure or self.error)


def run_cases(project: Path, godot: Callable[[], str], progress: OnProgress) -> Iterator[Outcome]:
    """Yield each case's outcome. What stops them all is an outcome too, named after the folder."""
    cases: dict[str, Case] = {}
    try:
        for path in _files(project):
            name = path.relative_to(project / FOLDER).as_posix()
            try:
                cases[name] = read_case(path)
            except ForbocError as error:
                yield Outcome(name, error=error)
        if cases:
            scenes = read_scenes(godot(), project, ((c.scene, c.node) for c in cases.values()))
            with _cortex(scenes, progress) as cortex:
                yield from _replay(cases, scenes, cortex)
    except ForbocError as error:
        yield Outcome(FOLDER, error=error)


def _files(project: Path) -> list[Path]:
    if files := case_files(project_folder(project)):
        return files
    raise ForbocError(
        "no_cases", f"There are no cases in {project / FOLDER}.", "Keep one in the editor."
    )


def _cortex(scenes: Scenes, progress: OnProgress) -> Cortex:
    found = [agent for agent in scenes.agents.values() if isinstance(agent, dict)]
    return Cortex.init(
        scenes.model if scenes.model and any(map(asks_the_model, found)) else None,
        embedding_model=scenes.embedding_model if found else None,
        threads=scenes.threads,
        context_tokens=scenes.context_tokens,
        timeout_ms=_PATIENCE_MS,
        on_progress=progress,
    )


def _replay(cases: dict[str, Case], scenes: Scenes, cortex: Cortex) -> Iterator[Outcome]:
    replayers: dict[Place, Replayer] = {}
    with ExitStack() as worlds:
        for name, case in cases.items():
            place = (case.scene, case.node)
            if isinstance(definition := scenes.agents[place], ForbocError):
                yield Outcome(name, case, error=definition)
                continue
            try:
                if place not in replayers:
                    replayers[place] = Replayer(definition, cortex, worlds.enter_context(World()))
                response = replayers[place].decide(case)
            except ForbocError as error:
                yield Outcome(name, case, error=error)
            else:
                yield Outcome(name, case, difference(case, response), trace=str(response.thought))
