"""The game master's override: a line or an action that no rule may refuse."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import model_validator

from ..memory.exchanges import Exchange
from ..protocol.base import Model, Text
from ..protocol.errors import ForbocError
from ..protocol.limits import clean
from ..protocol.messages import AgentAction, Response
from ..protocol.wording import action_words
from .cue import Cue
from .decision import Decider
from .mind import Mind, commit
from .trace import Trace


class Override(Model):
    """What the agent is made to say, do, or both."""

    dialogue: Text = ""
    action: AgentAction | None = None

    @model_validator(mode="after")
    def _not_empty(self) -> Self:
        if not self.dialogue.strip() and self.action is None:
            raise ValueError("it needs a dialogue or an action")
        return self


class Overridden(ForbocError):
    """Ends the turns that an override takes the place of."""

    def __init__(self, order: Override) -> None:
        super().__init__(
            "overridden", "An override took this turn's place.", "Nothing needs doing."
        )
        self.order = order


def override(mind: Mind, turn_id: str, order: Override, context: Mapping[str, Any]) -> Response:
    """Carry out `order`. A line ends every pending turn, and an action the undecided ones."""
    trace = Trace(turn_id, mind.spec.id, "override", mind.watcher)
    trace.add("Overridden by the game")
    action = order.action or AgentAction(type="SPEAK")
    decider = Decider(mind.spec, mind.bridge)
    mind.catch_up()
    with mind.record.database.transaction():
        for ticket in mind.queue.pending():
            if order.dialogue or not ticket.decided:
                ticket.stop(Overridden(order))
        decision = decider.forced(action, mind.facts(context, Cue("instruction")))
        trace.decided(decision)
        if mind.record.database.first_time(f"override {turn_id}"):
            commit(mind.record, turn_id, decision.changes, None)
            did = f"chose to {action_words(action)}" if order.action else ""
            talk = mind.conversation(decision.facts, speaking=False)
            Exchange(did=did, said=clean(order.dialogue), speaker_id=talk.speaker).store(
                mind.memory
            )
            state = talk.state.asking("")
            state = state.after_doing(action) if order.action else state
            talk.state = state.after_saying(clean(order.dialogue), talk.choices)
    trace.committed(decision.state_changes)
    trace.add(order.dialogue and f"Said: {order.dialogue}")
    return trace.respond(dialogue=order.dialogue, action=action, actions=[action])
