"""What goes into a prompt, and what comes of fitting it into the time allowed."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Protocol, Self

from ..cortex.engine import Engine, Prompt
from ..memory.exchanges import Exchange
from ..protocol.messages import Memory
from .plan import Aim, Plan


@dataclass(frozen=True)
class Scene:
    """The changing part of a prompt. `thought` is the agent's inner monologue before the line.

    `memories` are all that a chat model is reminded of, and the tuned one gets only the `reminder`.
    """

    exchange: Exchange
    plan: Plan = field(default_factory=lambda: Plan(Aim.CHAT))
    memories: Sequence[Memory] = ()
    reminder: str = ""
    thought: str = ""

    @property
    def opening(self) -> str:
        """The written line that the model adds to."""
        return self.plan.plain if self.plan.aim == Aim.ADD else ""

    @property
    def fact(self) -> str:
        """What the line is to tell."""
        return self.plan.plain if self.plan.aim in (Aim.ANSWER, Aim.SAY) else ""

    def with_notes(self, notes: Sequence[str]) -> Self:
        """Return the scene under other orders."""
        return replace(self, plan=replace(self.plan, notes=notes))


class Budget(NamedTuple):
    """How many new tokens the model reads with time to spare, and how many at `most`."""

    easy: float
    most: float


class Fitted(NamedTuple):
    """A prompt, what it holds, and how many of its tokens the model has yet to read."""

    prompt: Prompt
    history: int
    memories: int
    unread: int
    shortened: bool


class Prompter(Protocol):
    """Writes one agent's prompts for one model. They all start with `persona`."""

    engine: Engine
    persona: list[int]

    def standing(self, history: Sequence[Exchange]) -> list[int]:
        """Return the tokens that the next prompt will start with."""

    def likely(
        self, history: Sequence[Exchange], weighty: Sequence[Memory], speaker: str
    ) -> list[int]:
        """Return how it is likely to go on."""

    def unfinished(self, history: Sequence[Exchange], scene: Scene) -> list[int]:
        """Return how it will start if the scene's line goes on."""

    def fit(
        self, history: Sequence[Exchange], scene: Scene, cached: list[int], budget: Budget
    ) -> Fitted:
        """Return the fullest prompt that is easily read in time, or else the quickest."""
