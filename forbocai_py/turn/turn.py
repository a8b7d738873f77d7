"""One turn: decide first, then speak."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Protocol

from ..logic.facts import Facts
from ..protocol.errors import ForbocError
from ..protocol.messages import AgentAction, Priority, Response
from . import arbiter
from .cue import Cue
from .decision import Decider, Decision
from .exchanges import Exchange
from .mind import Mind, commit
from .prompt import Scene
from .queue import Ticket
from .suggestions import line_for
from .trace import Trace
from .wording import action_words, one_line, speaker_name

_MOST_ATTEMPTS = 8
_AGREED = "Very well."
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
        self.quiet = False
        self._stage = stage
        self._trace = Trace(turn_id, mind.spec.id, cue.kind, mind.watcher)
        self._accepted: Decision | None = None
        self._exchange: Exchange | None = None
        self._said = ""

    def run(self) -> Response:
        """Play the turn. A failure becomes the response's `error`."""
        self.ticket.thread = threading.current_thread()
        error = None
        try:
            try:
                decision = self._decide()
                if self.cue.kind != "trial" and not self.quiet:
                    self._speak(decision)
            except ForbocError as failure:
                error = failure
                if failure.code not in STOPS and self.cue.kind != "trial":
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
            self._exchange = self._exchange_for(decision)
            self.ticket.store = self._store
            self.ticket.law = decision.constraints.get("law", "") if self._forced(decision) else ""
            if self.cue.kind in ("line", "choice"):
                rejection = decision.rejection
                asking = rejection is not None and rejection.reason == "MISSING_PARAMETER"
                self.mind.unfinished = (
                    rejection.action if rejection is not None and asking else None
                )
        self.ticket.decided = True
        self.ticket.notify()

    def _decide(self) -> Decision:
        mind, ticket = self.mind, self.ticket
        if self.cue.kind not in ("event", "trial"):
            self._stage.start()
        ticket.wait(mind.runtime.embedder_settled.is_set)
        ticket.wait(lambda: all(other.decided for other in mind.queue.ahead_of(ticket)))
        if self.cue.choice:
            facts = mind.facts(self.context, self.cue)
            self.cue = replace(self.cue, text=line_for(self.cue.choice, mind.spec.actions, facts))
        self._trace.add(input=self.cue.text)
        pick = arbiter.picker(mind.runtime, mind.client, ticket.track)
        decider = Decider(mind.spec, mind.bridge, mind.matcher, pick, mind.unfinished)
        decision = self._weigh(decider)
        attempts = 0
        while (answer := self._offer(decision)) is not None:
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
        return decision

    def _weigh(self, decider: Decider) -> Decision:
        mind = self.mind
        facts = mind.facts(self.context, self.cue)
        return decider.decide(self.cue, facts, mind.record.directives, mind.moment().now)

    def _offer(self, decision: Decision) -> Stale | Overruled | None:
        """Offer the action to the game, unless there is nothing for it to see."""
        ticket = self.ticket
        uneventful = self.cue.kind == "event" and not (self._forced(decision) or decision.line)
        if uneventful or self.cue.kind == "instruction":
            with self.mind.record.database.transaction():
                ticket.check()
                commit(self.mind.record, ticket.id, [], decision.ruling.standing)
                self.quiet = uneventful
                self.accept(decision)
            return None
        ticket.check()
        # A law that fires again while its line is still being said acts, but does not start over.
        speaking = {other.law for other in self.mind.queue.ahead_of(ticket)} - {""}
        self.quiet = self.cue.kind == "event" and decision.constraints.get("law") in speaking
        return self._stage.offer(self, decision)

    @staticmethod
    def _forced(decision: Decision) -> bool:
        return "action" in decision.constraints

    def _exchange_for(self, decision: Decision) -> Exchange | None:
        if self.quiet:
            return None
        rejection, did = decision.rejection, ""
        if rejection is not None and rejection.action:
            did = f"refused to {action_words(rejection.action)}"
        elif decision.verdict is not None:
            did = f"chose to {action_words(decision.action)}"
        return Exchange(
            speaker=speaker_name(decision.facts.context),
            heard=self.cue.text if self.cue.kind in ("line", "choice") else "",
            scene=self.cue.text if self.cue.kind == "event" else "",
            did=did,
            mood=decision.facts.state["mood"],
        )

    def _speak(self, decision: Decision) -> None:
        mind, ticket, directive = self.mind, self.ticket, decision.ruling.directive
        if self.cue.kind == "event":
            self._stage.start()
        urgent = directive is not None and directive.priority == "high" and bool(ticket.law)
        if urgent and self.cue.kind == "event":
            for other in mind.queue.ahead_of(ticket):
                other.stop(
                    ForbocError("interrupted", "A law cut the line short.", "Nothing needs doing.")
                )
        ticket.wait(lambda: not mind.queue.ahead_of(ticket))
        ticket.wait(mind.runtime.language_settled.is_set)
        exchange = self._exchange or Exchange()
        memories = mind.voice.recall(self.cue.text, exchange.speaker, self.event_memory)
        self._trace.recalled(memories)
        written = one_line(decision.line) or (_AGREED if exchange.did and not ticket.law else "")
        language = mind.runtime.language
        if language is None:
            self._trace.add("There is no model, so a written line is used")
            small_talk = self.cue.kind in ("line", "choice") and not exchange.did
            if line := written or (mind.voice.sample() if small_talk else ""):
                self._show(line)
            else:
                self._fall_back()
            return
        notes = [directive.content] if directive and directive.content else []
        if self.cue.kind == "instruction":
            notes.append(f"Now you {self.cue.text[0].lower()}{self.cue.text[1:]}")
        elif exchange.did and not decision.line:
            notes.append(f"You {exchange.did}")
        mood = self.mind.record.state["mood"]
        opening = "" if language.engine.scripted else written
        self._exchange = self._exchange and replace(exchange, mood=mood)
        answered = decision.line and exchange.did and not (ticket.law or written.endswith("?"))
        afterword = "" if not answered else "advice" if decision.rejection is None else "warning"
        scene = Scene(replace(exchange, mood=mood), memories, notes, opening, afterword)
        priority: Priority = "high" if urgent else "normal"
        speech = mind.voice.speak(language, scene, priority, 1 if decision.line else 2)
        ticket.track(speech.job)
        self._trace.prompted(speech)
        try:
            for words in speech.words:
                self._show(words)
                self._trace.generated(speech.job.text, self._said)
        finally:
            speech.job.finish()
            self._trace.add(raw_output=speech.job.text)
        if speech.job.error:
            raise speech.job.error
        ticket.check()
        if not self._said:
            raise ForbocError("empty_reply", "The model said nothing.", "Try again.")

    def _show(self, words: str) -> None:
        self.ticket.check()
        self._trace.mark("firstWord")
        self._said += words
        self._exchange = self._exchange and replace(self._exchange, said=self._said)
        self._stage.show(words)

    def _fall_back(self) -> None:
        """Give the fallback line in place of any words so far. It is never stored."""
        shown, self._said = self._said, self.mind.voice.fallback()
        self._exchange = self._exchange and replace(self._exchange, said="")
        if not shown:
            self._stage.show(self._said)

    def _store(self) -> None:
        with self.mind.record.database.transaction():
            # While this thread waited, another may have stored the exchange or loaded a save.
            if self._exchange and self.ticket.keeping:
                self.ticket.keeping = False
                self._exchange.store(self.mind.memory)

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
