"""Find the answer to a player's line, in the light of the conversation so far."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ..logic.facts import Facts
from ..memory.exchanges import MEMORY_TYPE, Exchange
from ..protocol import tongues, words
from ..protocol.definitions import ActionSpec, AgentSpec
from ..protocol.messages import Memory
from ..protocol.vectors import Embeds
from ..understanding import LASTS_DAYS, Kind, Question, default_model
from . import history, other_languages, selector, surroundings
from .answer import Answer, settled
from .evidence import questions_in
from .knowledge import Knowledge, is_row
from .options import SMALL_TALK, Move, Option, Situation
from .recollection import statements, undisputed
from .records import Record
from .subjects import Subjects
from .working import worked_out

_FOCUS_EXCHANGES, _MOST_STATEMENTS = 8, 64
_PLAYERS_OWN = {Kind.TOLD, Kind.MYNAME, Kind.MINE, Kind.DID}
# A line that asks two things gets a second fact from this chance, if both fit into so many words.
_SECOND, _MOST_WORDS = 0.2, 34
_SINGLE_FACTS = {Move.CELL, Move.SENTENCE, Move.VALUE, Move.STOCK}
_WORDLESS = {*SMALL_TALK, Move.VAGUE, Move.DO}
_LACKS = (Move.UNKNOWN, Move.NOSUCH)
# A line wants a fact if one has the first chance, and a deed less than the second.
_PLAIN, _NO_DEED = 0.3, 0.02
# From this chance, what has just been said is said again.
_AFRESH = 0.75
# From this chance that a line asks for an opinion, no value of the game's answers it.
_SURELY = 0.7
_AND = re.compile(r"\w,? and \w")


@dataclass(frozen=True)
class Lookup:
    """One turn's look-up. `now` is its exchange, and `matches` what a search for its line found."""

    spec: AgentSpec
    actions: Sequence[ActionSpec]
    facts: Facts
    knowledge: Knowledge
    embedder: Embeds | None
    clock: tuple[float, float]
    money: Callable[[str], str]
    now: Exchange
    matches: Sequence[Memory]

    def answer(self) -> Answer:
        """Return what the agent has to say to the line."""
        if tongues.language(self.spec.locale) != "en":
            return other_languages.answer(self.now, self.matches, self.spec, self.embedder)
        if again := history.repetition(self.now.heard, self._past):
            return again
        situation = self._situation
        (first, _), (second, chance), *_ = self._ranked
        answer = self._answer(first, situation)
        twofold = situation.line.count("?") > 1 or _AND.search(self._asked[-1].text)
        if twofold and chance >= _SECOND and {first.move, second.move} <= _SINGLE_FACTS:
            more = self._answer(second, situation)
            both = answer.plus(more)
            new = more.fact not in answer.fact and answer.fact not in more.fact
            return both if new and len(both.fact.split()) <= _MOST_WORDS else answer
        return answer

    def wants_a_fact(self) -> bool:
        """Whether the line plainly asks for something that is known, and not for a deed."""
        if tongues.language(self.spec.locale) != "en" or not default_model(self.embedder):
            return False
        (first, chance), *_ = self._ranked
        deed = next(each for option, each in self._ranked if option.move == Move.DO)
        return chance >= _PLAIN and deed < _NO_DEED and first.move not in (*_WORDLESS, *_LACKS)

    @cached_property
    def _ranked(self) -> list[tuple[Option, float]]:
        """The Selector has learnt that a line seldom asks for what has just been said."""
        situation = self._situation
        found = self._rank(situation)
        if found[0][0].move != Move.UNKNOWN or not situation.past:
            return found
        (first, chance), *_ = afresh = self._rank(replace(situation, past=()))
        asked = words.stems(self._asked[-1].text)
        covered = set() < asked <= words.stems(" ".join(situation.texts(first)))
        return afresh if covered and chance >= _AFRESH else found

    def _rank(self, situation: Situation) -> list[tuple[Option, float]]:
        return ranked(situation.options, selector.chances(situation, self.embedder).tolist())

    def _answer(self, option: Option, situation: Situation) -> Answer:
        point, name = self._asked[-1], ""
        if option.move == Move.NAME:
            name = self.spec.persona.display_name.strip()
            if not name:
                return Answer(move=Move.OWN)
            found = settled(f"My name is {name}.", name.split()[0])
        elif option.move == Move.MYNAME:
            name = history.given_name(self._past, default_model(self.embedder)) or self.now.speaker
            found = settled(f"Your name is {name}.", name) if name else Answer()
        elif option.move == Move.DID:
            known = (self._past, self.actions, self._records, self.clock)
            found = history.deed_asked_about(point, *known)
        else:
            found = worked_out(option, situation, point)
        wordless = option.move in _WORDLESS
        return found._replace(move=option.move if found.fact or wordless else Move.UNKNOWN)

    @cached_property
    def _situation(self) -> Situation:
        (now, day), line = self.clock, self.now.heard
        lately = [m for m in self._past[:_FOCUS_EXCHANGES] if now - m.timestamp < LASTS_DAYS * day]
        past = list(map(Exchange.of, lately[::-1]))
        kinds = {kind for each in self._asked for kind in (each.kind, each.runner_up)}
        found = [
            *self.matches,
            *lately,
            *self.knowledge.around(line, past[-1].said if past else ""),
        ]
        if kinds & _PLAYERS_OWN or "my" in words.words(self._asked[-1].text):
            # What another player has said of themselves is no answer to this one.
            found = [m for m in found if m.type != MEMORY_TYPE or self._is_shared(m)]
        prose = list({each.id: each for each in found if not is_row(each)}.values())
        told = list(statements(line, prose, self.now, self.spec))[:_MOST_STATEMENTS]
        if self._asked[-1].kind != Kind.TOLD:
            told = undisputed(told, [each.name for each in self._records])
        if not any(round(each.asks) or "?" in each.text for each in self._asked):
            # Players are told their own words only when they ask.
            told = [each for each in told if not each.claimed]
        values = surroundings.tellable(self.facts, self.spec.speaks_of, own=Kind.MINE in kinds)
        if self._asked[-1].kind == Kind.OPINION and self._asked[-1].chance >= _SURELY:
            values = {}
        rows = [each.text.partition(" (")[0] for each in found if is_row(each)]
        subjects = Subjects(self._records, past, line)
        return Situation(line, past, self._records, told, values, subjects, rows)

    def _is_shared(self, memory: Memory) -> bool:
        exchange = Exchange.of(memory)
        return exchange == Exchange() or exchange.is_with(self.now)

    @cached_property
    def _asked(self) -> list[Question]:
        return questions_in(self.now.heard, default_model(self.embedder))

    @cached_property
    def _records(self) -> list[Record]:
        unit = surroundings.currency(self.facts)

        def money(amount: str) -> str:
            worded = self.money(amount)
            return f"{amount} {unit}".strip() if worded == amount else worded

        return self.knowledge.records(self.actions, self.facts, money)

    @cached_property
    def _past(self) -> list[Memory]:
        return self.knowledge.exchanges(self.now)


def ranked(options: Sequence[Option], chances: Sequence[float]) -> list[tuple[Option, float]]:
    """Return the options with their chances, best first.

    The kinds of small talk count as one, as do the reasons for suggesting a thing.
    """
    groups: dict[object, list[tuple[float, int]]] = defaultdict(list)
    for place, (option, chance) in enumerate(zip(options, chances, strict=True)):
        talk, suggested = option.move in SMALL_TALK, option.move == Move.SUGGEST
        groups[None if talk else option.records[0] if suggested else place].append((chance, place))
    best = [(options[max(each)[1]], sum(c for c, _ in each)) for each in groups.values()]
    return sorted(best, key=lambda each: -each[1])
