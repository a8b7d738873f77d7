"""Read a player's line as a request for an action, in the light of what the agent last said."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..logic import offers, parameters, stance
from ..logic.facts import Facts
from ..logic.matching import Matcher
from ..protocol import tongues, words
from ..protocol.definitions import ActionSpec, Choice
from ..protocol.messages import AgentAction, Candidate
from ..protocol.spelling import spelt_out
from .arbiter import Pick
from .filling import fill, known_choices
from .wording import sentences

# Two actions that score within this are too close to choose between.
_CLOSE_CALL = 0.03
# A "yes" that scores this much is one of a designer's own examples, or nearly.
_OWN_EXAMPLE = 0.6
# In "Yes, and follow me", what follows the yes scores this much.
_OWN_REQUEST = 0.4
_WHICH = re.compile(r"\b(?:which|where)\b.*\b(?:shall i|want|wish|like)\b.*\?\W*$", re.IGNORECASE)
_HOW_MANY = re.compile(r"\bhow (?:many|much)\b[^.!?]*\?\W*$", re.IGNORECASE)
_CORRECTION = re.compile(
    r"\b(?:wait,? no|no,? wait|actually|scratch that|i meant?)\b(.+)", re.IGNORECASE
)
_BOTH = re.compile(r"\bboth\b", re.IGNORECASE)
_STANDS_IN = re.compile(r"\b(?:him|her|it|them|one|there|that)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Thread:
    """What the agent last `said` and `did`. `written` is whether the words were not the model's.

    `unfinished` is a request that it asked about: for a parameter, or, if `unsure`, for a yes.
    """

    said: str = ""
    written: bool = False
    did: AgentAction | None = None
    unfinished: AgentAction | None = None
    unsure: bool = False


class Request(NamedTuple):
    """The action that a line asks for, or None for small talk. It is `unsure` on a close call."""

    candidates: list[Candidate]
    action: AgentAction | None = None
    unsure: bool = False


class Reader:
    """Reads lines as requests for one of `actions`."""

    def __init__(
        self,
        actions: Sequence[ActionSpec],
        facts: Facts,
        matcher: Matcher,
        pick: Pick,
        thread: Thread,
    ) -> None:
        self._specs = {spec.type: spec for spec in actions}
        self._facts, self._matcher, self._pick, self._thread = facts, matcher, pick, thread
        self._locale = matcher.locale

    def read(self, line: str) -> Request:
        """Return what `line` asks for."""
        line = tongues.with_digits(spelt_out(line, self._locale), self._locale)
        named = self._named()
        if len(named) == 1:
            line = _BOTH.sub("2", line)
        candidates = self._rank(line)
        pointing = not parameters.mention(line, self._choices())
        if offers.declines(line) and pointing:
            candidates = self._without_offer(candidates, named)
        agrees = offers.assents(offers.without_numbers(line), self._locale)
        pointed = offers.resolved(line, named, self._locale) if pointing else line
        meant = line if agrees else pointed
        free = all(each.score < _OWN_EXAMPLE for each in _likely(candidates))
        answer = self._completion(line, meant, candidates) or self._picked(
            meant, named, pointed=meant != line and len(named) > 1, free=free
        )
        counts = _HOW_MANY.search(self._thread.said) and parameters.numbers(line)
        if not answer and free and (agrees or (counts and pointing and not offers.hesitates(line))):
            answer = self._accepted(line, named)
        if not answer and offers.says_yes(line) and pointing:
            answer = self._accepted(line, named)
            rivals = (c for c in _likely(candidates) if answer and c.type != answer.type)
            answer = None if any(c.score >= _OWN_REQUEST for c in rivals) else answer
        if answer:
            return Request(candidates, answer)
        if pointed != line and (_likely(candidates) or stance.REQUEST.search(line.casefold())):
            line, candidates = pointed, self._rank(pointed)
        # A designer's SPEAK action holds the lines that ask for nothing.
        likely = _likely(candidates)
        if not likely or likely[0].type == "SPEAK":
            return Request(candidates)
        best, spec = likely[0], self._specs[likely[0].type]
        action = AgentAction(type=best.type, payload=self._fill(line, spec), confidence=best.score)
        close = len(likely) > 1 and best.score - likely[1].score < _CLOSE_CALL and best.score < 1
        return Request(candidates, action, close and spec._weighty)

    def _rank(self, line: str) -> list[Candidate]:
        return self._matcher.rank(line, list(self._specs.values()), self._facts)

    def _without_offer(self, found: list[Candidate], named: list[Choice]) -> list[Candidate]:
        """Rule out what the agent has just offered, and whatever is only faintly asked for."""
        offered = self._accepted("", named)
        return [
            each.model_copy(update={"ruled_out": "the line declines the offer"})
            if offered
            and not each.ruled_out
            and each.score < (_OWN_EXAMPLE if each.type == offered.type else _OWN_REQUEST)
            else each
            for each in found
        ]

    def _fill(self, line: str, spec: ActionSpec, *, answering: bool = False) -> dict[str, Any]:
        meant = ", ".join(self._matcher.meant(line, spec))
        if (again := _CORRECTION.search(line)) and parameters.mention(
            again[1], self._choices(spec)
        ):
            meant = f"{again[1]}, {meant}"
        values = fill(meant, spec, self._facts, self._pick, answering=answering)
        # In "The baker is a thief. Arrest him", the name is outside the request.
        named = offers.named(line, self._choices(spec))
        if len(named) == 1 and _STANDS_IN.search(meant) and named[0].id not in values.values():
            return fill(f"{meant}, {named[0].label}", spec, self._facts, self._pick)
        return values

    def _choices(self, *specs: ActionSpec) -> list[Choice]:
        listed = (
            known_choices(parameter, self._facts.aside()) or []
            for spec in specs or self._specs.values()
            for parameter in spec.parameters
            if parameter.type == "string"
        )
        return list({choice.id: choice for choices in listed for choice in choices}.values())

    def _named(self) -> list[Choice]:
        """Return the choices that the agent has just named, or else acted on."""
        thread = self._thread
        if not (thread.said or thread.did):
            return []
        choices, values = self._choices(), list(thread.did.payload.values()) if thread.did else []
        return offers.named(thread.said, choices) or [c for c in choices if c.id in values]

    def _completion(self, line: str, pointed: str, found: list[Candidate]) -> AgentAction | None:
        """Return the unfinished request, if the line gives what the agent asked for."""
        waiting = self._thread.unfinished
        if waiting is None or waiting.type not in self._specs:
            return None
        if self._thread.unsure:
            return waiting if offers.assents(line, self._locale) else None
        worded = pointed == line and words.words(offers.without_numbers(line))
        if worded and any(best.type != waiting.type for best in _likely(found)[:1]):
            return None
        given = self._fill(pointed, self._specs[waiting.type], answering=True)
        new = given.keys() - waiting.payload.keys()
        return AgentAction(type=waiting.type, payload=waiting.payload | given) if new else None

    def _picked(
        self, line: str, named: list[Choice], *, pointed: bool, free: bool
    ) -> AgentAction | None:
        """Return the action for a line that picks one of the things on offer.

        If it `pointed` at one, or the agent asked which, any words will do that are `free` of
        another request.
        """
        bare, said = offers.without_numbers(line), self._thread.said
        asked = _WHICH.search(said)
        found = parameters.mention(bare, named or (self._choices() if asked else []))
        if not (found and (self._thread.written or "?" in said)):
            return None
        answers = free and (pointed or asked) and not offers.hesitates(line)
        if not (answers or offers.only_names(bare, found.choice, self._locale)):
            return None
        return self._offered(offers.request_in(said, self._locale), line, found.choice)

    def _accepted(self, line: str, named: list[Choice]) -> AgentAction | None:
        """Return the action that a yes agrees to. Among several choices, it picks none."""
        said = self._thread.said
        invited = (self._thread.written or "?" in said) and offers.request_in(said, self._locale)
        if not invited and self._thread.written and said.endswith("?"):
            # After a price, "Buying?" is an offer. So is a question that reads like a request.
            if (self._thread.did or _HOW_MANY.search(said)) and len(named) == 1:
                invited = "I want it"
            else:
                return self._offered(" ".join(words.content(sentences(said)[-1])), "", None)
        if not invited:
            return None
        only = named[0] if len(named) == 1 else None
        if len(offers.named(invited, named)) > 1:
            action = self._offered(invited, "", named[0])
            return action and AgentAction(type=action.type)
        invited = offers.resolved(invited, named, self._locale)
        count = "".join(map(str, parameters.numbers(line)[:1]))
        return self._offered(invited, f"{count} {only.label if only else ''}", only)

    def _topic(self) -> str:
        """Return the words of substance in the sentence before the agent's last."""
        return " ".join(words.content("".join(sentences(self._thread.said)[-2:-1])))

    def _offered(self, invited: str, line: str, choice: Choice | None) -> AgentAction | None:
        """Return the action that `invited` asks for, or else the likeliest that takes `choice`."""
        ranked, did = self._rank(invited or line), self._thread.did
        takers = [c for c in ranked if choice in self._choices(self._specs[c.type])]
        # After "It costs five. Do you want it?", nobody asks the price again.
        takers = [c for c in takers if not did or c.type != did.type] or takers
        # In "The fence is down. Shall I mend it?", the thing is outside the offer.
        likely = takers or _likely(ranked) or _likely(self._rank(f"{invited} {self._topic()}"))
        best = next(iter(likely), None)
        if best is None or best.type == "SPEAK":
            return None
        spec, facts = self._specs[best.type], self._facts
        payload = fill(invited, spec, facts, self._pick)
        if choice or parameters.numbers(line):
            payload |= fill(line, spec, facts, lambda *_question: None, answering=True)
        return AgentAction(type=spec.type, payload=payload)


def _likely(candidates: list[Candidate]) -> list[Candidate]:
    return [candidate for candidate in candidates if not candidate.ruled_out]
