"""The public face of ghosts."""

import os
import tempfile
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from ..cortex import catalogue
from ..protocol.errors import ForbocError
from ..tooling.godot import chosen_godot, import_project, project_folder
from . import batches, comparing, playing, processes, reports
from .body import Site
from .comparing import Difference, Tolerances
from .results import Batch, Plan, Run

MOST_RUNS = 10_000
_Path = str | os.PathLike[str]
OnRun = Callable[[Run, int, int], None]


class GhostAgent:
    """Plays a Godot project's scenes, headless and faster than real time.

    `options` are `goal`, `timeout` (wall-clock seconds), `player`, `move_actions`, `buttons`,
    `adapter`, `cell_size` and `model`. A scene that cannot be played is a failed run, and is not
    raised.
    """

    @staticmethod
    def run(level: _Path, *, seed: int = 1, **options: Any) -> Run:
        """Play one level. It takes what `batch` does."""
        return GhostAgent.batch([level], [seed], **options).runs[0]

    @staticmethod
    def batch(
        levels: Iterable[_Path],
        seeds: Iterable[int] = (1,),
        *,
        project: _Path = ".",
        godot: str | None = None,
        screenshots: _Path | bool = True,
        jobs: int | None = None,
        ray: str | None = None,
        on_run: OnRun | None = None,
        **options: Any,
    ) -> Batch:
        """Play each level with each seed, `jobs` at a time or on the cluster at `ray`.

        `screenshots` is their folder, or False. `on_run` gets each run, and how many of how many
        have ended.
        """
        folder = project_folder(Path(project))
        named = [levels] if isinstance(levels, str | os.PathLike) else levels
        scenes = list(dict.fromkeys(resource_path(level, folder) for level in named))
        numbers = dict.fromkeys(seed for seed, _ in zip(seeds, range(MOST_RUNS + 1), strict=False))
        if not 0 < len(scenes) * len(numbers) <= MOST_RUNS or (jobs is not None and jobs < 1):
            cause = f"A batch has from 1 to {MOST_RUNS:,} runs, and at least one job."
            raise ForbocError("invalid_input", cause, "Check the levels, seeds and jobs.")
        if options.get("adapter"):
            options["adapter"] = resource_path(options["adapter"], folder)
        plans = [Plan(level=scene, seed=seed, **options) for scene in scenes for seed in numbers]
        return play_all(plans, _site(folder, godot), screenshots, jobs, ray, on_run)

    @staticmethod
    def compare(
        before: Run | Batch | _Path, after: Run | Batch | _Path, **tolerances: float
    ) -> list[Difference]:
        """Return each figure of two builds' runs or JSON files, and whether it is a `regression`.

        The `tolerances` are `coverage`, `time`, `deaths` and `balance`.
        """
        return comparing.compare(_batch(before), _batch(after), Tolerances(**tolerances))

    @staticmethod
    def replay(
        result: Run | Batch | _Path,
        finding: int = 1,
        *,
        project: _Path = ".",
        godot: str | None = None,
    ) -> None:
        """Show a finding in a window, until that is closed. They count from 1, through all runs."""
        found = [(run, each) for run in _batch(result).runs for each in run.findings]
        if not 1 <= finding <= len(found):
            cause = f"There is no finding {finding}: the report has {len(found)}."
            raise ForbocError("invalid_input", cause, "Give the number that it was listed with.")
        playing.watch(*found[finding - 1], _site(project_folder(Path(project)), godot))

    @staticmethod
    def save(
        result: Run | Batch,
        *,
        json: _Path | None = None,
        junit: _Path | None = None,
        html: _Path | None = None,
    ) -> None:
        """Write the reports that are given a path."""
        if json:
            reports.write_json(Path(json), result)
        if junit:
            reports.write_junit(Path(junit), _batch(result))
        if html:
            from .page import write_html

            write_html(Path(html), _batch(result))


def play_all(
    plans: Sequence[Plan],
    site: Site,
    screenshots: _Path | bool,
    jobs: int | None = None,
    ray: str | None = None,
    on_run: OnRun | None = None,
) -> Batch:
    """Play `plans` in a project that is already imported."""
    usual = catalogue.cache_folder() / "screenshots"
    folder = usual if isinstance(screenshots, bool) else Path(screenshots)
    if ray:
        results = batches.on_ray(plans, site, ray, screenshots=bool(screenshots))
    else:
        jobs = jobs or os.cpu_count() or 1
        results = batches.here(plans, site, jobs, screenshots=bool(screenshots))
    runs: dict[int, Run] = {}
    with closing(results):
        for index, played in results:
            runs[index] = reports.with_screenshots(played, folder)
            if on_run:
                on_run(runs[index], len(runs), len(plans))
    return Batch(runs=[runs[index] for index in range(len(plans))])


def resource_path(given: _Path, project: Path) -> str:
    """Return Godot's name for a file, given by that, by a path, or by a scene's name alone."""
    text = os.fspath(given).strip()
    if text.startswith(("res://", "uid://")):
        return text
    root, path = project.resolve(), Path(text.replace("\\", "/"))
    found = [each for each in (root / path, path.resolve()) if each.is_file()]
    if not found and not path.suffix and path.name == text:
        found = sorted(each for each in root.rglob("*.tscn") if each.stem == text)
        if len(found) > 1:
            listed = ", ".join(each.relative_to(root).as_posix() for each in found[:5])
            cause = f"Several scenes are named {text}: {listed}."
            raise ForbocError("invalid_input", cause, "Give the path of one.")
    inside = [each for each in map(Path.resolve, found) if each.is_relative_to(root)]
    return "res://" + (inside[0].relative_to(root) if inside else path).as_posix()


def _site(project: Path, godot: str | None) -> Site:
    site = Site(chosen_godot(godot), project)
    with tempfile.TemporaryDirectory() as home:
        import_project(site.godot, project, processes.apart(Path(home)))
    return site


def _batch(result: Run | Batch | _Path) -> Batch:
    if isinstance(result, Run):
        return Batch(runs=[result])
    return result if isinstance(result, Batch) else reports.read_json(Path(result))
