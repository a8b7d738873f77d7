"""Play a turn to a ForbocAgent node."""

import uuid

from ..turn.decision import Decision
from ..turn.mind import Mind
from ..turn.turn import Overruled, Stale, Turn
from .commits import Commits
from .mirrors import mirrored
from .rpc import Server


class RemoteStage:
    """Proposes each action, and waits for the node to commit it or send it back."""

    def __init__(self, server: Server, commits: Commits, mind: Mind, turn_id: str) -> None:
        self._commits = commits
        self._mind = mind
        self._server = server
        self._id = turn_id
        self._offered: tuple[Turn, Decision] | None = None
        self._answers: list[Stale | Overruled | None] = []

    def start(self) -> None:
        self._server.notify("thinking", turn=self._id)

    def offer(self, turn: Turn, decision: Decision) -> Stale | Overruled | None:
        if decision.changes and turn.cue.kind != "trial":
            # The game must not do what the agent could not remember having done.
            self._commits.require_room(self._mind.spec.id, f"offer {uuid.uuid4().hex}")
        self._offered = (turn, decision)
        rejection = decision.rejection
        self._server.notify(
            "propose",
            turn=self._id,
            action=decision.action.to_dict(),
            rejection=None if rejection is None else rejection.to_dict(),
            judged=decision.judged,
            watches=[watch.to_dict() for watch in decision.watches],
            state=decision.facts.state,
            stateChanges=decision.state_changes,
            # The node hands this back, so that a restarted core can apply it too.
            effects={
                "step": turn.step,
                "changes": [change.to_dict() for change in decision.changes],
                "directives": [directive.to_dict() for directive in decision.ruling.standing],
            },
        )
        turn.ticket.wait(lambda: self._answers)
        return self._answers.pop()

    def answer(self, answer: Stale | Overruled | None) -> None:
        """Pass on the node's answer to the open proposal. None means that it was committed."""
        offered, self._offered = self._offered, None
        if offered:
            turn, decision = offered
            if answer is None:
                turn.accept(decision)
            self._answers.append(answer)
            turn.ticket.notify()

    def changed(self) -> None:
        self._server.notify("felt", agent=self._mind.spec.id, **mirrored(self._mind.record))

    def show(self, words: str) -> None:
        self._server.notify("words", turn=self._id, text=words)
