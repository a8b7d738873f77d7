"""What a ghost is asked to do, and what it reports. JSON has these names in camelCase."""

import re
import statistics
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, computed_field

from ..protocol.base import Model, Name, Text

FORMAT = 1
Goal = Literal["maximize_exploration", "reach_exit", "test_dialogue"]
Outcome = Literal["finished", "explored", "talked", "stuck", "timeout", "failed"]
Kind = Literal[
    "dead_end",
    "fall",
    "invisible_wall",
    "unreachable",
    "never_fires",
    "shadowed_law",
    "no_way_on",
    "loop",
    "misread",
    "fallback",
    "mistake",
]


def _spelt(goal: object) -> object:
    if not isinstance(goal, str):
        return goal
    return re.sub(r"[\s-]+", "_", goal.strip().lower()).replace("maximise", "maximize")


class Plan(Model):
    """One run's orders. `timeout` is in wall-clock seconds."""

    level: Name
    goal: Annotated[Goal, BeforeValidator(_spelt)] = "maximize_exploration"
    seed: Annotated[int, Field(ge=0, lt=2**53)] = 1
    timeout: Annotated[float, Field(gt=0, le=86_400)] = 300
    player: Text = ""
    move_actions: list[Name] = []
    buttons: list[Name] = []
    adapter: Text = ""
    cell_size: Annotated[float, Field(ge=0)] = 0
    model: Text | None = None


class _Record(Model):
    """A later release may add to a report, and totals are worked out again."""

    model_config = Model.model_config | {"extra": "ignore"}


class Finding(_Record):
    """Something wrong. `position` is global, and `time` in game seconds.

    `subject` is the node, action or law at fault. `screenshot` is a PNG file's path.
    """

    kind: Kind
    message: str
    position: list[float] = []
    subject: str = ""
    time: float = 0
    frame: int = 0
    screenshot: str | None = None


class Exchange(_Record):
    """A line said to an agent. `situation` is how the state or context was changed for it."""

    agent: str
    line: str
    situation: dict[str, Any] = {}
    action: str
    refused: str = ""
    reason: str = ""
    dialogue: str = ""
    error: str = ""


class Balance(_Record):
    """Times to kill by kind of enemy, times of deaths, and each resource's times and amounts."""

    time_to_kill: dict[str, list[float]] = {}
    deaths: list[float] = []
    resources: dict[str, list[tuple[float, float]]] = {}


class Heat(_Record):
    """The level from above: x, y and visits for each walkable cell, and the ghost's paths."""

    kind: str = ""
    cell_size: float = 0
    cells: list[tuple[float, float, int]] = []
    paths: list[list[tuple[float, float]]] = []


class Run(_Record):
    """One level, played with one seed. Equal `digest`s mean that two runs went alike."""

    format: int = FORMAT
    plan: Plan
    outcome: Outcome
    error: str | None = None
    error_message: str = ""
    exploration_coverage: float = 0
    game_seconds: float = 0
    wall_seconds: float = 0
    controls: str = ""
    findings: list[Finding] = []
    notes: list[str] = []
    balance: Balance = Balance()
    dialogue: list[Exchange] = []
    digest: str = ""
    log: str = ""
    map: Heat = Heat()

    @computed_field  # type: ignore[prop-decorator]
    @property
    def completed(self) -> bool:
        """Whether the ghost finished the level, or had nothing left to try."""
        return self.outcome in ("finished", "explored", "talked")

    @computed_field  # type: ignore[prop-decorator]
    @property
    def death_count(self) -> int:
        """How often the player died, or fell out of the world."""
        return len(self.balance.deaths)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def deaths_per_minute(self) -> float:
        """The same, for each minute of game time."""
        return round(60 * self.death_count / self.game_seconds, 3) if self.game_seconds else 0

    @computed_field  # type: ignore[prop-decorator]
    @property
    def dead_ends(self) -> list[Finding]:
        """The findings where the ghost was stuck for over 60 game seconds."""
        return [finding for finding in self.findings if finding.kind == "dead_end"]

    @property
    def title(self) -> str:
        """The level and the seed."""
        return f"{self.plan.level}, seed {self.plan.seed}"

    @property
    def summary(self) -> str:
        """The outcome and the main figures, in a line."""
        parts: list[str] = [self.outcome]
        if self.map.cells:
            parts += [f"coverage {self.exploration_coverage:.1%}", f"deaths {self.death_count}"]
            parts += [f"{self.game_seconds:.0f} game seconds in {self.wall_seconds:.1f}"]
        if self.dialogue:
            refusals = sum(bool(each.reason) for each in self.dialogue)
            parts += [f"lines {len(self.dialogue)}", f"refusals {refusals}"]
        return ", ".join(parts)


class Batch(_Record):
    """Runs, in the order of their levels and seeds, and their aggregates."""

    format: int = FORMAT
    runs: Annotated[list[Run], Field(min_length=1)]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def completion_rate(self) -> float:
        """The share of the runs that were completed."""
        return round(statistics.fmean(run.completed for run in self.runs), 4)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def average_time(self) -> float | None:
        """The mean game seconds of the completed runs."""
        times = [run.game_seconds for run in self.runs if run.completed]
        return round(statistics.fmean(times), 2) if times else None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def average_coverage(self) -> float | None:
        """The mean coverage of the runs that charted their level and did not fail."""
        shares = [run.exploration_coverage for run in self.runs if run.map.cells and not run.error]
        return round(statistics.fmean(shares), 4) if shares else None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def failures(self) -> int:
        """How many runs failed: the scene was missing, threw, hung or crashed."""
        return sum(run.outcome == "failed" for run in self.runs)
