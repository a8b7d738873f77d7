"""What an agent and one speaker have in mind between lines. It is saved with the game."""

from collections.abc import Sequence
from typing import Literal, Self

from ..protocol.base import Model
from ..protocol.definitions import Choice
from ..protocol.messages import AgentAction
from .mentions import named

_MOST_GROUPS, _MOST_IN_GROUP, _MOST_DONE = 6, 12, 8
_SAID_CHARS = 600


class Request(Model):
    """An action that a speaker asks for. It is `confirmed` once they have said yes to it.

    A speaker who `haggles` may name an `offer` for the whole amount, or for `each`.
    """

    action: AgentAction
    sure: bool = True
    confirmed: bool = False
    haggles: bool = False
    offer: int | float | None = None
    each: bool = False


class DialogueState(Model):
    """`focus` has the ids of the choices that each recent line named, latest line first.

    The agent is `awaiting` an answer about the first of the `pending` requests. `done` has the
    latest actions first, and the first `fresh` of them came of the speaker's last line. `time` is
    the game time of the last change.
    """

    said: str = ""
    focus: list[list[str]] = []
    awaiting: Literal["", "yes", "parameter"] = ""
    pending: list[Request] = []
    done: list[AgentAction] = []
    fresh: int = 0
    time: float = 0

    def focused(self, ids: Sequence[str]) -> Self:
        """Return the state after a line that named `ids`."""
        group = list(dict.fromkeys(ids))[:_MOST_IN_GROUP]
        if not group:
            return self
        earlier = self.focus[1:] if self.focus[:1] == [group] else self.focus
        return self.model_copy(update={"focus": [group, *earlier][:_MOST_GROUPS]})

    def after_hearing(self, line: str, choices: Sequence[Choice]) -> Self:
        """Return the state after the speaker's `line`, which closes what was open."""
        closed = {"said": "", "awaiting": "", "pending": [], "fresh": 0}
        return self.model_copy(update=closed).focused(named(line, choices))

    def after_saying(self, line: str, choices: Sequence[Choice]) -> Self:
        """Return the state after the agent's `line`."""
        return self.model_copy(update={"said": line[-_SAID_CHARS:]}).focused(named(line, choices))

    def after_doing(self, action: AgentAction) -> Self:
        """Return the state after the agent has done `action`."""
        done = {"done": [action, *self.done][:_MOST_DONE], "fresh": self.fresh + 1}
        return self.model_copy(update=done).about(action)

    def about(self, action: AgentAction) -> Self:
        """Return the state with the values of `action` in focus."""
        return self.focused([each for each in action.payload.values() if isinstance(each, str)])

    def asking(
        self, awaiting: Literal["", "yes", "parameter"], pending: Sequence[Request] = ()
    ) -> Self:
        """Return the state with another open question, or with none."""
        return self.model_copy(update={"awaiting": awaiting, "pending": list(pending)})
