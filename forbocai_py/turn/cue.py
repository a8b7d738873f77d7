"""What starts a turn."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Self

from ..memory.events import describe
from ..protocol import limits
from ..protocol.messages import AgentAction, Observation
from ..protocol.wording import unmarked

GOSSIP, HEARSAY = "GOSSIP", "hearsay"


@dataclass(frozen=True)
class Cue:
    """A player's line or choice, an observed event, or something that the game wants said.

    A `trial` is a line that is only decided: nothing is done, said or stored.
    """

    kind: Literal["line", "trial", "choice", "event", "instruction"]
    text: str = ""
    choice: AgentAction | None = None
    event: Observation = field(default_factory=Observation)
    # The words in a choice's payload that a player may have typed.
    typed: str = ""

    @classmethod
    def spoken(cls, kind: Literal["line", "trial", "instruction"], text: object) -> Self:
        """Return the cue for `text`, or refuse it."""
        what = "instruction" if kind == "instruction" else "line"
        checked = limits.checked_text(text, what, limits.LINE_CHARS)
        # A player's words may be said back, into a label that reads markup.
        return cls(kind, (checked if kind == "instruction" else unmarked(checked)).strip())

    @classmethod
    def chosen(cls, action_type: object, payload: object) -> Self:
        """Return the cue for an action that the player picked."""
        choice = AgentAction(type=action_type, payload=limits.checked_data(payload, "payload"))
        return cls("choice", choice=choice)

    @classmethod
    def observed(cls, event: object) -> Self:
        """Return the cue for text, an Observation, or an Observation's `data` alone."""
        if isinstance(event, Mapping):
            whole = isinstance(event.get("data"), Mapping)
            event = Observation._of(event) if whole else Observation(data=event)
        if not isinstance(event, Observation):
            text = limits.checked_text(event, "event", limits.TEXT_CHARS)
            event = Observation(data={"description": text})
        return cls("event", describe(event.data), event=event)

    @property
    def own_facts(self) -> dict[str, Any]:
        """The names that this cue adds to conditions. A player's words are never among them."""
        return {"event": self.event.data} if self.kind == "event" else {}
