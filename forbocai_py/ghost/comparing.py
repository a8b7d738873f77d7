"""Set the runs of two builds side by side."""

import math
import statistics
from collections.abc import Iterator
from typing import Annotated

from pydantic import Field

from ..protocol.base import Model
from .results import Batch, Finding, Run

_Share = Annotated[float, Field(ge=0)]
_SAME_PLACE_CELLS = 4


class Tolerances(Model):
    """How much worse a run may be. `time` and `balance` are shares of the earlier figure."""

    coverage: _Share = 0.02
    time: _Share = 0.25
    deaths: Annotated[int, Field(ge=0)] = 1
    balance: _Share = 0.25


class Difference(Model):
    """One figure of one run, in both builds."""

    run: str
    figure: str
    before: str
    after: str
    regression: bool = False


def compare(before: Batch, after: Batch, allowed: Tolerances) -> list[Difference]:
    """Pair runs by level, goal and seed. One that the later build lacks is a regression."""
    later = {_key(run): run for run in after.runs}
    rows = []
    for run in before.runs:
        other = later.pop(_key(run), None)
        missing = [("outcome", run.outcome, "not run", True)]
        for figure, old, new, worse in _figures(run, other, allowed) if other else missing:
            rows.append(
                Difference(run=run.title, figure=figure, before=old, after=new, regression=worse)
            )
    return rows + [
        Difference(run=run.title, figure="outcome", before="not run", after=run.outcome)
        for run in later.values()
    ]


def _key(run: Run) -> tuple[str, str, int]:
    return run.plan.level, run.plan.goal, run.plan.seed


def _figures(old: Run, new: Run, allowed: Tolerances) -> Iterator[tuple[str, str, str, bool]]:
    def rank(run: Run) -> int:
        return {"failed": 0, "finished": 3}.get(run.outcome, 1 + run.completed)

    yield "outcome", old.outcome, new.outcome, rank(new) < rank(old)
    if old.plan.goal != "test_dialogue":
        a, b = old.exploration_coverage, new.exploration_coverage
        yield "coverage", f"{a:.1%}", f"{b:.1%}", round(a - b, 6) > allowed.coverage
        a, b = old.game_seconds, new.game_seconds
        slower = old.completed and new.completed and b > a * (1 + allowed.time)
        yield "game time", f"{a:.0f} s", f"{b:.0f} s", slower
        more = new.death_count - old.death_count > allowed.deaths
        yield "deaths", str(old.death_count), str(new.death_count), more
    earlier, later = _balance(old), _balance(new)
    for name, a in earlier.items():
        moved = name not in later or abs(later[name] - a) > abs(a) * allowed.balance
        yield name, f"{a:.3g}", f"{later[name]:.3g}" if name in later else "none", moved
    reach = max(old.map.cell_size, new.map.cell_size) * _SAME_PLACE_CELLS
    for finding in new.findings:
        if not any(_alike(finding, known, reach) for known in old.findings):
            yield finding.kind.replace("_", " "), "none", finding.message, True
    for finding in old.findings:
        if not any(_alike(finding, known, reach) for known in new.findings):
            yield finding.kind.replace("_", " "), finding.message, "none", False


def _balance(run: Run) -> dict[str, float]:
    kills, curves = run.balance.time_to_kill, run.balance.resources
    figures = {f"time to kill {kind}": statistics.fmean(t) for kind, t in kills.items() if t}
    return figures | {f"most {name}": max(v for _, v in c) for name, c in curves.items() if c}


def _alike(one: Finding, other: Finding, reach: float) -> bool:
    if one.kind != other.kind or len(one.position) != len(other.position):
        return False
    if reach:
        return math.dist(one.position, other.position) <= reach
    return one.subject == other.subject
