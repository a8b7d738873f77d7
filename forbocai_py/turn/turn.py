"""One turn: decide first, then speak."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Protocol

from ..logic import effects
from ..logic.facts import Facts
from ..logic.refusals import AWAITING_YES, REFUSED, phrase
from ..memory.exchanges import Exchange
from ..protocol.errors import ForbocError
from ..protocol.messages import AgentAction, Priority, Response
from ..protocol.wording import one_line
from ..understanding import DialogueState, Request
from . import model_choice, sequence
from .conversations import Conversation
from .cue import Cue
from .decision import Decider, Decision
from .delivery import Delivery
from .intake import Intake
from .mind import Mind, commit
from .queue import Ticket
from .reactions import felt
from .remote import Matter
from .staging import decider_for, exchange_for, manner
from .suggestions import worded
from .trace import Trace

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

    def changed(self) -> None:
        """Say that feelings have changed the state, apart from any action."""

    def show(self, words: str) -> None:
        """Pass on the next words of the line."""


class Turn:
    """Making one takes its place in the agent's queue. `run` then plays it, on any thread."""

    def __init__(
        self,
        mind: Mind,
        turn_id: str,
        cue: Cue,
        context: Mapping[str, Any],
        stage: Stage,
        importance: float = 0.5,
    ) -> None:
        self.mind = mind
        self.cue = cue
        self.context = context
        self._stage = stage
        self._intake = (
            Intake(mind, f"event {turn_id}", cue, context, importance)
            if cue.kind == "event"
            else None
        )
        self._told_of_feelings = False
        # The state that an event's decision is offered on.
        self._state: Mapping[str, Any] = {}
        self.ticket: Ticket = self._join(turn_id)
        self._trace = Trace(turn_id, mind.spec.id, cue.kind, mind.watcher)
        self._accepted: list[Decision] = []
        self._exchange: Exchange | None = None
        self._said = ""
        # The conversation that this turn's line is part of, and its state as this turn left it.
        self._talk: Conversation | None = None
        self._dialogue = DialogueState()
        self._speaker = Delivery(mind, self.ticket, self._trace, self._show)

    def run(self) -> Response:
        """Play the turn. A failure becomes the response's `error`."""
        try:
            with self.ticket.played():
                error = self._play()
        finally:
            self.mind.queue.leave(self.ticket)
        return self._response(error)

    @property
    def step(self) -> int:
        """The number of the action that is being decided, from 0."""
        return len(self._accepted)

    def accept(self, decision: Decision) -> None:
        """Note that the game has the action. It stands, however the turn ends."""
        self._accepted.append(decision)
        self._trace.decided(decision)
        if self.cue.kind != "trial":
            stirred = self._intake.changes if self._intake else {}
            self._trace.committed(stirred | decision.state_changes)
            exchange = exchange_for(self.mind, self.cue, *self._accepted)
            self._exchange = None if self.ticket.quiet else exchange
            self.ticket.store = self._store
            self.ticket.law = decision.constraints.get("law", "") if self._forced(decision) else ""
            self.ticket.bark = bool(decision.bark)
            # The game has acted, so the turn goes on even if this cannot be stored.
            with suppress(ForbocError):
                self._follow(decision)
        self.ticket.decided = not decision.following
        self.ticket.notify()

    def _join(self, turn_id: str) -> Ticket:
        """An event is stored at once if no turn before it is undecided, or there is no room."""
        mind, intake = self.mind, self._intake
        if intake is None:
            return mind.queue.join(turn_id)
        if all(other.decided for other in mind.queue.pending()):
            intake.prepare()
            mind.catch_up()
            intake()
            if intake.error:
                raise intake.error
        else:
            with mind.record.database.alone():
                mind.backlog.append(intake)
        try:
            return mind.queue.join(turn_id)
        except ForbocError:
            self._take_in()
            raise

    def _play(self) -> ForbocError | None:
        error = None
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
            self._take_in()
        except ForbocError as failure:
            error = failure
        return error

    def _take_in(self) -> None:
        """Store the turn's event if that is still to do, and tell the game what it stirred."""
        if (intake := self._intake) is None or self._told_of_feelings:
            return
        self._told_of_feelings = True
        self.mind.catch_up(intake)
        if intake.error:
            raise intake.error
        if intake.changes:
            self._stage.changed()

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
        if self._intake:
            self._intake.prepare()
            self._take_in()
        if self.cue.choice:
            self.cue = worded(self.cue, mind.spec.actions, mind.facts(self.context, self.cue))
        self._trace.add(input=self.cue.text)
        if self.cue.kind in ("line", "trial", "choice"):
            self._talk = mind.conversation(mind.facts(self.context, self.cue), speaking=True)
            self._dialogue = self._talk.state
        pick = model_choice.picker(mind.runtime, mind.client, ticket.track)
        decider = replace(decider_for(mind, pick, self._dialogue), lawgiver=lawgiver)
        self._settle(decider, ())
        while requests := self._accepted[-1].following:
            self._settle(decider, requests)
        return sequence.joined(self._accepted, mind.spec)

    def _settle(self, decider: Decider, requests: Sequence[Request]) -> None:
        """Decide on one action, and offer it until the game takes it."""
        decision, attempts = self._weigh(decider, requests), 0
        while (answer := self._offer(self._felt(decision, decider, requests))) is not None:
            attempts += 1
            if isinstance(answer, Overruled):
                self._trace.add(f"A rule of the game refused {decision.action.type}")
                decision = decider.overrule(decision, answer.answer)
            elif attempts < _MOST_ATTEMPTS:
                self._trace.add("The world changed, so the decision was made again")
                self.context = answer.context
                decision = self._weigh(decider, requests)
            else:
                unwatched = replace(decision, facts=Facts(decision.facts.state, self.context))
                decision = decider.overrule(unwatched, "WORLD_KEEPS_CHANGING")

    def _felt(self, decision: Decision, decider: Decider, requests: Sequence[Request]) -> Decision:
        if self._intake:
            return self._intake.complete(decision, self._state)
        # What the player said stirs a feeling once, however many actions come of it.
        cue = replace(self.cue, text="") if requests else self.cue
        reader = partial(self.mind.reader, of_feelings=True)
        return felt(decision, cue, self.mind.spec, reader, decider.dialogue.said)

    def _weigh(self, decider: Decider, requests: Sequence[Request]) -> Decision:
        mind, facts = self.mind, self.mind.facts(self.context, self.cue)
        if self._intake:
            self._state, facts = facts.state, self._intake.unfelt(facts)
        imagined = self.cue.kind == "trial" and bool(self._accepted)
        if imagined:
            changes = [change for each in self._accepted for change in each.changes]
            facts = Facts(effects.apply(facts.state, changes), facts.context)
        now = mind.moment().now
        decision = decider.decide(self.cue, facts, mind.record.directives, now, requests)
        if lowered := sequence.after_spending(dict(facts.context), self._accepted):
            decision = decider.within_means(decision, Facts(facts.state, lowered))
        # The game never had that state, so it cannot say whether it has changed.
        return replace(decision, facts=facts.aside()) if imagined else decision

    def _offer(self, decision: Decision) -> Stale | Overruled | None:
        """Offer the action to the game, unless there is nothing for it to see."""
        mind, ticket = self.mind, self.ticket
        uneventful = self.cue.kind == "event" and not (self._forced(decision) or decision.line)
        if uneventful or self.cue.kind == "instruction":
            with mind.record.database.transaction():
                ticket.check()
                if self._intake and all(other.quiet for other in mind.queue.ahead_of(ticket)):
                    facts = self._intake.unfelt(decision.facts)
                    decision = mind.barks.remark(decision, facts, mind.spec, mind.moment().now)
                commit(mind.record, ticket.id, decision.changes, decision.ruling.standing)
                ticket.quiet = uneventful and not decision.bark
                self.accept(decision)
            if decision.state_changes:
                self._stage.changed()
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
            decision = replace(decision, line=mind.voice.deflection(), fixed=True)
        partner = mind.addressed and self.cue.kind in ("line", "choice")
        mind.addressed &= not partner
        priority: Priority = "high" if urgent or partner else "low" if ticket.bark else "normal"
        memory = self._intake.memory if self._intake else None
        self._speaker.speak(self.cue, decision, exchange, priority, memory)
        if not self._said and ticket.bark:
            raise ForbocError("interrupted", "No model could word the bark.", "Give it lines.")
        if not self._said:
            self._fall_back()

    def _show(self, words: str) -> None:
        self._trace.mark("firstWord")
        self._said += words
        self._exchange = self._exchange and replace(self._exchange, said=self._said)
        if "?" in words:
            self._note_said()
        self._stage.show(words)

    def _follow(self, decision: Decision) -> None:
        """Move the conversation on. An aside leaves a question to the player open."""
        if self._talk is None:
            if self.ticket.quiet or decision.bark:
                return
            if (talk := self.mind.conversation(decision.facts, speaking=False)).state.awaiting:
                return
            self._talk, self._dialogue = talk, talk.state
        state, choices = self._dialogue, self._talk.choices
        if self.cue.kind in ("line", "choice") and len(self._accepted) == 1:
            state = state.after_hearing("" if decision.deflected else self.cue.text, choices)
        rejection = decision.rejection
        if rejection is None and decision.verdict is not None:
            state = state.after_doing(decision.action)
        elif rejection is not None and rejection.action:
            state = state.about(rejection.action)
        if rejection is not None and decision.asked:
            pending, by_yes = [decision.asked, *decision.rest], rejection.reason in AWAITING_YES
            state = state.asking("yes" if by_yes else "parameter", pending)
        self._talk.state = self._dialogue = state.after_saying(decision.line, choices)

    def _note_said(self) -> None:
        """Let the next line be read after this one, unless another has come between."""
        talk, state = self._talk, self._dialogue
        # A written question stands, whatever a scripted model says in its place.
        written = self._accepted[-1].line
        if talk is None or "?" in written or self._said in ("", state.said):
            return
        with self.mind.record.database.transaction():
            if talk.state.model_copy(update={"time": state.time}) == state:
                talk.state = self._dialogue = state.after_saying(self._said, talk.choices)

    def _fall_back(self) -> None:
        """Give the written line, or a fallback, in place of any words so far. It is not stored."""
        written = sequence.joined(self._accepted, self.mind.spec).line if self._accepted else ""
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
                self._note_said()

    def _response(self, error: ForbocError | None) -> Response:
        actions = [decision.action for decision in self._accepted]
        rejections = [each.rejection for each in self._accepted if each.rejection is not None]
        self._trace.add(f"Ended with {error}" if error else self._said and f"Said: {self._said}")
        return self._trace.respond(
            dialogue=self._said,
            action=next(iter(actions), AgentAction(type="IDLE")),
            actions=actions,
            rejection=rejections[-1] if rejections else None,
            error=error.code if error else None,
            error_message=error.message if error else "",
        )
