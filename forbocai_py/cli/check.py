"""`forbocai check`: replay a project's regression cases."""

from pathlib import Path
from typing import Annotated

import typer

from ..cases.junit import write_junit
from ..cases.run import Outcome, run_cases
from ..tooling.godot import chosen_godot
from .output import model_progress, show

_STATUS_WIDTH = 8


def check(
    project: Annotated[
        Path, typer.Argument(metavar="[PROJECT]", help="The folder with project.godot.")
    ] = Path(),
    junit: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write a JUnit report.")
    ] = None,
    godot: Annotated[
        str | None, typer.Option(metavar="PROGRAM", help="The Godot that reads the scenes.")
    ] = None,
) -> None:
    """Replay the cases in forboc_cases/ against the scenes as they are now."""
    if project.name == "project.godot":
        project = project.parent
    with model_progress() as report:
        outcomes = list(run_cases(project, lambda: chosen_godot(godot), report))
    for outcome in outcomes:
        _show(outcome)
    failed = sum(not outcome.passed for outcome in outcomes)
    show(f"{len(outcomes) - failed} passed, {failed} failed", "bold red" if failed else "green")
    if junit:
        write_junit(junit, outcomes)
    if failed:
        raise typer.Exit(1)


def _show(outcome: Outcome) -> None:
    status, style = ("ok", "green") if outcome.passed else ("FAILED", "bold red")
    show(status.ljust(_STATUS_WIDTH), style, end="")
    show(outcome.name)
    if outcome.passed:
        return
    indent = " " * _STATUS_WIDTH
    if case := outcome.case:
        show(f'{indent}"{case.line}" to {case.node} in {case.scene}')
    show(f"{indent}{outcome.error or outcome.failure}")
    for step in outcome.trace.splitlines():
        show(f"{indent}  {step}", "dim")
