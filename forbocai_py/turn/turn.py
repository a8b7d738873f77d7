"""One turn: decide first, then speak."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Protocol

from ..logic.facts import Facts
from ..logic.refusals import REFUSED, phrase
from ..protocol.errors import ForbocError
from ..protocol.messages import AgentAction, Priority, Response
from . import arbiter
from .cue import Cue
from .decision import Decider, Decision
from .exchanges import Exchange
from .mind import Mind, commit
from .plan import manner
from .queue import Ticket
from .reactions import felt
from .reading import Thread
from .remote import Matter
from .speaker import Speaker
from .staging import decider_for, exchange_for
from .suggestions import line_for
from .trace import Trace
from .wording import one_line

_MOST_ATTEMPTS = 8
# Endings that the game asked for. They are not failures, and get no fallback line.
STOPS = frozenset({"cancelled", "overridden", "interrupted", "closed"})


@dataclass(frozen=True)
class Stale:
    """What a decision rested on has changed. `context` is the fresh one."""

    context: Mapping[str, Any]


@dataclass(frozen=True)
class Overruled:
    """One of the game's own rules gave `answer`."""

    answer: object


class Stage(Protocol):
    """The game, as a turn sees it."""

    def start(self) -> None:
        """Say that the agent is thinking. For an event, that is once it will speak."""

    def offer(self, turn: "Turn", decision: Decision) -> Stale | Overruled | None:
        """Propose an action. None means that the game took it and `Turn.accept` was called."""

    def changed(self, changes: dict[str, Any]) -> None:
        """Say that feelings have changed the state, in a turn with no action."""

    def show(self, words: str) -> None:
        """Pass on the next words of the line."""


class Turn:
    """Making one takes its place in the agent's queue. `run` then plays it, on any thread."""

    def __init__(
        self, mind: Mind, turn_id: str, cue: Cue, context: Mapping[str, Any], stage: Stage
    ) -> None:
        self.mind = mind
        self.cue = cue
        self.context = context
        self.ticket: Ticket = mind.queue.join(turn_id)
        self.event_memory: int | None = None
        self._stage = stage
        self._trace = Trace(turn_id, mind.spec.id, cue.kind, mind.watcher)
        self._accepted: Decision | None = None
        self._exchange: Exchange | None = None
        self._said = ""
        self._thread = Thread()
        self._speaker = Speaker(mind, self.ticket, self._trace, self._show)

    def run(self) -> Response:
        """Play the turn. A failure becomes the response's `error`."""
        self.ticket.thread = threading.current_thread()
        error = None
        try:
            try:
                decision = self._decide()
                if self.cue.kind != "trial" and not self.ticket.quiet:
                    self._speak(decision)
            except ForbocError as failure:
                error = failure
                if failure.code not in STOPS and self.cue.kind != "trial" and not self.ticket.bark:
                    self._fall_back()
            try:
                self.ticket.store()
            except ForbocError as failure:
                error = failure
        finally:
            self.mind.queue.leave(self.ticket)
        return self._response(error)

    def accept(self, decision: Decision) -> None:
        """Note that the game has the action. From here on, stopping the turn stops only speech."""
        self._accepted = decision
        self._trace.decided(decision)
        if self.cue.kind != "trial":
            self._trace.committed(decision.state_changes)
            self._exchange = None if self.ticket.quiet else exchange_for(self.cue, decision)
            self.ticket.store = self._store
            self.ticket.law = decision.constraints.get("law", "") if self._forced(decision) else ""
            self.ticket.bark = bool(decision.bark)
            if self.cue.kind in ("line", "choice"):
                self._follow(_thread_of(decision))
            elif not (self.ticket.quiet or decision.bark or self.mind.thread.unfinished):
                self._follow(Thread(decision.line, written=True))
        self.ticket.decided = True
        self.ticket.notify()

    def _decide(self) -> Decision:
        mind, ticket = self.mind, self.ticket
        if self.cue.kind not in ("event", "trial"):
            self._stage.start()
        ticket.wait(mind.runtime.embedder_settled.is_set)
        lawgiver = None
        if mind.remote:
            # Before it waits for earlier turns, so that their calls overlap.
            matter = Matter(mind.authored, mind.runtime, self.cue, ticket, self._trace.add)
            facts = mind.facts(self.context, self.cue)
            lawgiver = mind.remote._laws.lawgiver(matter, facts, mind.moment().now)
        ticket.wait(lambda: all(other.decided for other in mind.queue.ahead_of(ticket)))
        if self.cue.choice:
            facts = mind.facts(self.context, self.cue)
            self.cue = replace(self.cue, text=line_for(self.cue.choice, mind.spec.actions, facts))
        self._trace.add(input=self.cue.text)
        decider = decider_for(mind, arbiter.picker(mind.runtime, mind.client, ticket.track))
        decider = replace(decider, lawgiver=lawgiver)
        decision = self._weigh(decider)
        attempts = 0
        feelings = partial(mind.matcher, of_feelings=True)
        while (answer := self._offer(felt(decision, self.cue, mind.spec, feelings))) is not None:
            attempts += 1
            if isinstance(answer, Overruled):
                self._trace.add(f"A rule of the game refused {decision.action.type}")
                decision = decider.overrule(decision, answer.answer)
            elif attempts < _MOST_ATTEMPTS:
                self._trace.add("The world changed, so the decision was made again")
                self.context = answer.context
                decision = self._weigh(decider)
            else:
                unwatched = replace(decision, facts=Facts(decision.facts.state, self.context))
                decision = decider.overrule(unwatched, "WORLD_KEEPS_CHANGING")
        return self._accepted or decision

    def _weigh(self, decider: Decider) -> Decision:
        mind = self.mind
        facts = mind.facts(self.context, self.cue)
        return decider.decide(self.cue, facts, mind.record.directives, mind.moment().now)

    def _offer(self, decision: Decision) -> Stale | Overruled | None:
        """Offer the action to the game, unless there is nothing for it to see."""
        mind, ticket = self.mind, self.ticket
        uneventful = self.cue.kind == "event" and not (self._forced(decision) or decision.line)
        if uneventful or self.cue.kind == "instruction":
            with mind.record.database.transaction():
                ticket.check()
                if uneventful and all(other.quiet for other in mind.queue.ahead_of(ticket)):
                    decision = mind.barks.remark(decision, mind.spec, mind.moment().now)
                commit(mind.record, ticket.id, decision.changes, decision.ruling.standing)
                ticket.quiet = uneventful and not decision.bark
                self.accept(decision)
            if decision.state_changes:
                self._stage.changed(decision.state_changes)
            return None
        ticket.check()
        # A law that fires again while its line is still being said acts, but does not start over.
        speaking = {other.law for other in self.mind.queue.ahead_of(ticket)} - {""}
        self.ticket.quiet = self.cue.kind == "event" and decision.constraints.get("law") in speaking
        return self._stage.offer(self, decision)

    @staticmethod
    def _forced(decision: Decision) -> bool:
        return "action" in decision.constraints

    def _speak(self, decision: Decision) -> None:
        mind, ticket, directive = self.mind, self.ticket, decision.ruling.directive
        if self.cue.kind == "event":
            self._stage.start()
        urgent = directive is not None and directive.priority == "high" and bool(ticket.law)
        for other in mind.queue.ahead_of(ticket):
            if other.bark or (urgent and self.cue.kind == "event"):
                cause = "A more pressing line cut this one short."
                other.stop(ForbocError("interrupted", cause, "Nothing needs doing."))
        ticket.wait(lambda: not mind.queue.ahead_of(ticket))
        ticket.wait(lambda: mind.runtime.language_settled.is_set() or mind.remote_speech())
        exchange = replace(self._exchange or Exchange(), mood=manner(mind.record.state))
        self._exchange = self._exchange and exchange
        if decision.deflected and not ticket.law:
            decision = replace(decision, line=mind.voice.deflection(), exact=True)
        partner = mind.addressed and self.cue.kind in ("line", "choice")
        mind.addressed &= not partner
        priority: Priority = "high" if urgent or partner else "low" if ticket.bark else "normal"
        self._speaker.speak(self.cue, decision, exchange, priority, self.event_memory)
        if not self._said and ticket.bark:
            raise ForbocError("interrupted", "No model could word the bark.", "Give it lines.")
        if not self._said:
            self._fall_back()

    def _show(self, words: str) -> None:
        self._trace.mark("firstWord")
        self._said += words
        self._exchange = self._exchange and replace(self._exchange, said=self._said)
        # A written question stands, whatever a scripted model says in its place.
        if self.mind.thread is self._thread and not (
            self._thread.written and "?" in self._thread.said
        ):
            self._follow(replace(self._thread, said=self._said, written=self._speaker.written))
        self._stage.show(words)

    def _follow(self, thread: Thread) -> None:
        self.mind.thread = self._thread = thread

    def _fall_back(self) -> None:
        """Give the written line, or a fallback, in place of any words so far. It is not stored."""
        written = self._accepted.line if self._accepted else ""
        stock = phrase(REFUSED, self.mind.spec.persona.phrases)
        line = self.mind.voice.fallback() if written in ("", stock) else one_line(written)
        shown, self._said = self._said, line
        self._exchange = self._exchange and replace(self._exchange, said="")
        if not shown:
            self._stage.show(self._said)

    def _store(self) -> None:
        with self.mind.record.database.transaction():
            # While this thread waited, another may have stored the exchange or loaded a save.
            if self._exchange and self.ticket.keeping:
                self.ticket.keeping = False
                self._exchange.store(self.mind.memory, self._speaker.secrets)

    def _response(self, error: ForbocError | None) -> Response:
        decision = self._accepted
        self._trace.add(f"Ended with {error}" if error else self._said and f"Said: {self._said}")
        return self._trace.respond(
            dialogue=self._said,
            action=decision.action if decision else AgentAction(type="IDLE"),
            rejection=decision.rejection if decision else None,
            error=error.code if error else None,
            error_message=error.message if error else "",
        )


def _thread_of(decision: Decision) -> Thread:
    rejection = decision.rejection
    if rejection is None:
        did = None if decision.verdict is None else decision.action
        return Thread(decision.line, written=True, did=did)
    asking = rejection.reason in ("MISSING_PARAMETER", "UNSURE")
    unfinished = rejection.action if asking else None
    return Thread(decision.line, True, None, unfinished, rejection.reason == "UNSURE")
