"""Play one plan to its end, whatever the game does, and play it again to be seen."""

import tempfile
import time
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

from ..protocol.errors import ForbocError, file_errors
from . import processes
from .balance import Tally
from .body import Body, Over, Showing, Site
from .explorer import Explorer
from .results import Finding, Plan, Run
from .talker import Talker

_LOG_BYTES = 16_000
_MOST_SHOTS = 20
_FOREVER_SECONDS = 86_400
_SEEN = ("dead_end", "fall", "invisible_wall", "unreachable")
_ENDINGS = {
    "timeout": "The time ran out, so there may be more to find.",
    "restarts": "The ghost gave up after 50 restarts.",
    "quit": "The game quit, which counts as finishing the level.",
}

# A run, and a PNG for some of its findings, by their place in its list.
Played = tuple[Run, dict[int, bytes]]


def play(plan: Plan, site: Site, *, screenshots: bool) -> Played:
    """Return the run. Only a cancel is raised: all else that goes wrong is a failed run."""
    run, body = _play(plan, site, None)
    wanted = {
        index: finding.frame for index, finding in enumerate(run.findings) if finding.kind in _SEEN
    }
    if not (screenshots and wanted):
        return run, {}
    shots, note = _photograph(run, body, site, dict(list(wanted.items())[:_MOST_SHOTS]))
    return run.model_copy(update={"notes": [*run.notes, note] if note else run.notes}), shots


def watch(run: Run, finding: Finding, site: Site) -> None:
    """Open a window on the seconds before `finding`, and wait until it is closed."""
    if not processes.has_screen():
        raise ForbocError("no_display", "There is no screen to replay on.", "Use a desktop.")
    plan = run.plan.model_copy(update={"timeout": _FOREVER_SECONDS})
    again, _ = _play(plan, site, Showing(watch=max(finding.frame, 1)))
    if again.error:
        raise ForbocError(again.error, "The replay failed.", again.error_message)


def _photograph(
    run: Run, first: Body, site: Site, frames: Mapping[int, int]
) -> tuple[dict[int, bytes], str]:
    """Headless Godot draws nothing, so the seed is played again with a renderer."""
    with tempfile.TemporaryDirectory() as folder, processes.hidden_screen() as display:
        if not (display or processes.has_screen()):
            return {}, "There are no screenshots, as there is no screen. Install Xvfb."
        files = {frame: Path(folder, f"{frame}.png") for frame in frames.values()}
        plan = run.plan.model_copy(update={"timeout": run.wall_seconds * 4 + 60})
        again, body = _play(plan, site, Showing(files, display=display))
        # A picture of another place would mislead.
        pairs = zip(first.course, body.course, strict=False)
        parted = next((min(a[0], b[0]) for a, b in pairs if a != b), None)
        shots = {
            index: files[frame].read_bytes()
            for index, frame in frames.items()
            if files[frame].is_file() and (parted is None or frame < parted)
        }
    if len(shots) == len(frames):
        return shots, ""
    why = again.error_message or "The replay went otherwise, so the game does not follow the seed."
    return shots, f"Some screenshots are missing. {why}"


def _play(plan: Plan, site: Site, showing: Showing | None) -> tuple[Run, Body]:
    began = time.monotonic()
    body = Body(plan, site, showing)
    tally = Tally(body)
    ghost = Talker(body) if plan.goal == "test_dialogue" else Explorer(body, tally)
    ending, fields = "", dict[str, Any]()
    with (
        file_errors("a temporary folder"),
        tempfile.TemporaryDirectory(prefix="forboc-ghost-", ignore_cleanup_errors=True) as home,
        tempfile.TemporaryFile() as log,
    ):
        try:
            with body.alive(Path(home), log):
                if problem := body.do("open"):
                    raise body.problem(problem)
                ghost.play()
        except Over as over:
            ending = over.args[0]
        except ForbocError as error:
            if error.code == "cancelled":
                raise
            fields = {"outcome": "failed", "error": error.code, "error_message": error.message}
        fields["log"] = _excerpt(log)
    notes = [_ENDINGS[ending]] if ending in _ENDINGS else []
    found = ghost.report(ending)
    fields["notes"] = notes + found.pop("notes", [])
    fields["game_seconds"] = round(body.seconds, 2)
    fields["wall_seconds"] = round(time.monotonic() - began, 2)
    return Run(plan=plan, balance=tally.balance(), digest=body.digest, **found | fields), body


def _excerpt(log: IO[bytes]) -> str:
    size = log.seek(0, 2)
    log.seek(0)
    text = log.read(_LOG_BYTES)
    if size > 2 * _LOG_BYTES:
        text += b"\n[...]\n"
        log.seek(-_LOG_BYTES, 2)
    return (text + log.read()).decode(errors="replace")
