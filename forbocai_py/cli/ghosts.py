"""`forbocai ghost`: have headless playtesters play a project's levels."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.table import Table

from ..ghost import Batch, GhostAgent, Run
from ..protocol.errors import ForbocError
from .output import console, plain, show

app = typer.Typer(help="Playtest levels, headless.", no_args_is_help=True, rich_markup_mode=None)


def _option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text)


_Project = Annotated[Path, _option("FOLDER", "The folder with project.godot.")]
_Godot = Annotated[str | None, _option("PROGRAM", "The Godot that plays.")]
_LOG_LINES = 12


def run(
    context: typer.Context,
    scenes: Annotated[list[str], typer.Argument(metavar="SCENE...", help="The levels to play.")],
    goal: Annotated[
        str, _option("GOAL", "maximize_exploration, reach_exit or test_dialogue.")
    ] = "maximize_exploration",
    player: Annotated[str, _option("NODE_PATH", "The player, from the scene's root.")] = "",
    seeds: Annotated[
        str, typer.Option("--seed", "--seeds", metavar="N", help="One, or such as 1-10,42.")
    ] = "1",
    timeout: Annotated[float, _option("SECONDS", "The wall-clock limit of each run.")] = 300,
    project: _Project = Path(),
    json: Annotated[Path | None, _option("FILE", "Write everything as JSON.")] = None,
    junit: Annotated[Path | None, _option("FILE", "Write a JUnit report.")] = None,
    html: Annotated[Path | None, _option("FILE", "Write a page with maps and plots.")] = None,
    screenshots: Annotated[bool, typer.Option(help="Replay findings to picture them.")] = True,
    strict: Annotated[bool, typer.Option("--strict", help="Exit with 1 on any finding.")] = False,
    actions: Annotated[str, _option("L,R,U,D", "The input actions that move the player.")] = "",
    buttons: Annotated[str, _option("A,B", "The input actions to tap when blocked.")] = "",
    adapter: Annotated[str, _option("SCRIPT", "A script that extends ForbocGhost.")] = "",
    cell_size: Annotated[float, _option("WIDTH", "The cells that coverage is counted in.")] = 0,
    model: Annotated[str | None, _option("NAME", 'Another model, or "" for none.')] = None,
    jobs: Annotated[int | None, _option("N", "Runs at once. By default, one a core.")] = None,
    ray: Annotated[str | None, _option("ADDRESS", "Play on this Ray cluster.")] = None,
    godot: _Godot = None,
) -> None:
    """Play each scene with each seed. The status is 1 if any cannot be played."""
    beside = json.with_name(f"{json.stem}-screenshots") if json and json.name else True
    batch = GhostAgent.batch(
        scenes,
        _seeds(seeds),
        project=project,
        godot=godot,
        screenshots=screenshots and beside,
        jobs=jobs,
        ray=ray,
        on_run=_progress,
        goal=goal,
        player=player,
        timeout=timeout,
        move_actions=_names(actions),
        buttons=_names(buttons),
        adapter=adapter,
        cell_size=cell_size,
        model=model,
    )
    _show(batch)
    alone = len(batch.runs) == 1 and context.info_name == "run"
    GhostAgent.save(batch.runs[0] if alone else batch, json=json, junit=junit, html=html)
    if batch.failures or (strict and any(r.findings or not r.completed for r in batch.runs)):
        raise typer.Exit(1)


app.command("run")(run)
app.command("batch", help="Do as `run` does, with aggregates in the JSON of even one run.")(run)


@app.command()
def compare(
    before: Annotated[Path, typer.Argument(help="The earlier build's JSON report.")],
    after: Annotated[Path, typer.Argument(help="The later build's.")],
    coverage: Annotated[float, _option("SHARE", "How far coverage may fall.")] = 0.02,
    time: Annotated[float, _option("SHARE", "How much longer a level may take.")] = 0.25,
    deaths: Annotated[int, _option("N", "How many more deaths a run may have.")] = 1,
    balance: Annotated[float, _option("SHARE", "How far a balance figure may move.")] = 0.25,
) -> None:
    """Set two builds side by side. The status is 1 if the later is worse."""
    allowed = {"coverage": coverage, "time": time, "deaths": deaths, "balance": balance}
    rows = GhostAgent.compare(before, after, **allowed)
    for title, group in itertools.groupby(rows, lambda row: row.run):
        show(title, "bold")
        table = Table("", "Before", "After", "", box=None)
        for row in group:
            cells = (row.figure, row.before, row.after, "WORSE" if row.regression else "")
            table.add_row(*map(plain, cells), style="red" if row.regression else None)
        console().print(table)
    worse = sum(row.regression for row in rows)
    show(f"Regressions: {worse}", "bold red" if worse else "green")
    if worse:
        raise typer.Exit(1)


@app.command()
def replay(
    report: Annotated[Path, typer.Argument(help="A JSON report.")],
    finding: Annotated[int, typer.Argument(help="The finding's number.")] = 1,
    project: _Project = Path(),
    godot: _Godot = None,
) -> None:
    """Watch the seconds before a finding, in a window."""
    GhostAgent.replay(report, finding, project=project, godot=godot)


def _progress(run: Run, done: int, total: int) -> None:
    show(f"[{done}/{total}] {run.title}: {run.summary}", stderr=True)


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def _seeds(text: str) -> Iterator[int]:
    for part in re.split(r"[,;]|(?<=\d)\s+(?=\d)", text):
        span = re.fullmatch(r"\s*(\d{1,16})(?:\s*(?:-|\.\.)\s*(\d{1,16}))?\s*", part)
        if span and int(span[1]) <= int(span[2] or span[1]):
            yield from range(int(span[1]), int(span[2] or span[1]) + 1)
        elif part.strip():
            cause = f'"{part[:40]}" is not a seed or a rising range.'
            raise ForbocError("invalid_input", cause, "Write seeds like 7, or 1-10,42.")


def _show(batch: Batch) -> None:
    numbers = itertools.count(1)
    for run in batch.runs:
        if run.error or run.findings or run.notes:
            show(run.title, "bold")
        if run.error:
            show(f"  {run.error}: {run.error_message}", "red")
            for line in run.log.splitlines()[:_LOG_LINES]:
                show(f"    {line}", "dim")
        for finding in run.findings:
            place = f" at ({', '.join(f'{v:g}' for v in finding.position)})" * bool(run.map.cells)
            show(f"  {next(numbers)}. {finding.kind}{place}: {finding.message}")
            if finding.screenshot:
                show(f"     {finding.screenshot}", "dim")
        for note in run.notes:
            show(f"  {note}", "yellow")
    parts = [f"Runs: {len(batch.runs)}", f"completed: {batch.completion_rate:.0%}"]
    if batch.average_coverage is not None:
        parts += [f"average coverage: {batch.average_coverage:.1%}"]
    if batch.average_time and batch.average_coverage is not None:
        parts += [f"average game time: {batch.average_time:.0f} s"]
    show(", ".join([*parts, f"failed: {batch.failures}", f"findings: {next(numbers) - 1}"]))
