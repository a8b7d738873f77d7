"""Find the answer to a player's line, in the light of the conversation so far."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from ..logic.facts import Facts
from ..memory.exchanges import MEMORY_TYPE, Exchange
from ..protocol import tongues, words
from ..protocol.definitions import ActionSpec, AgentSpec
from ..protocol.messages import Memory
from ..protocol.vectors import Embeds
from ..understanding import LASTS_DAYS, NO_QUESTION, Kind, Question, default_model, question_of
from . import history, surroundings, things
from .answer import Answer, Finding, settled
from .knowledge import Knowledge, is_row
from .offers import Offers
from .ranking import ASKING, Statement, best_for, coverage
from .recollection import question_in, statements
from .records import Record, records
from .subjects import Subjects

_MOST_SENTENCES, _FOCUS_EXCHANGES = 4, 8
_AND_ASKS = re.compile(r",? and (?=(?:what|how|where|who|when|is|does)\b[^.!]*\?)")
_OF_OFFERS = (Kind.NEED, Kind.HAVE, Kind.LIST, Kind.MORE, Kind.BEST)
_OF_THINGS = (Kind.FACT, Kind.ABOUT, Kind.SAME, Kind.STOCK, Kind.COMPARE)
_PERSONAL = (Kind.NAME, Kind.SELF)
# With no question mark, a sentence must be this likely to ask.
_ASKS = 0.62
# Probabilities of its kind.
_SURELY, _CERTAIN = 0.45, 0.85
# Small talk is answered with a fact from this score.
_APT = 0.45
# A search must do this much better to replace a guess at what to work out.
_BETTER = 0.12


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
            return self._in_another_language()
        every = self._questions(self.now.heard)
        asks = [each for each in every if _asks(each)]
        # A question mark counts for more than a need that was stated on the way.
        asks.sort(key=lambda each: ("?" in each.text, each.kind not in (Kind.NEED, Kind.ABOUT)))
        marked = [each for each in every if "?" in each.text]
        if marked and not any("?" in each.text for each in asks):
            found = self._open(marked[-1], self._subjects.of(marked[-1]), marked[-1].text)
            if found and found.score >= _APT:
                return found._replace(finding=max(found.finding, Finding.LIKELY))
        if not asks:
            # "I'll set out at once" is the player's own doing.
            orders = (e for e in every[-1:] if words.words(e.text)[0] not in ("i", "i'll", "i'm"))
            wanted = any(each.kind == Kind.DO and each.chance > _CERTAIN for each in orders)
            return Answer(Finding.REQUEST if wanted else Finding.TALK)
        *others, last = asks
        needs = [each for each in others if each.kind in _OF_OFFERS]
        if last.kind in _OF_OFFERS and needs:
            stated = next((each for each in (last, *needs) if each.aspect), last)
            kind = Kind.NEED if last.kind == Kind.LIST else last.kind
            last = stated._replace(kind=kind, text=f"{needs[-1].text} {last.text}")
        answer = self._answer(last)
        if others and "?" in others[-1].text and not needs:
            first = self._answer(others[-1])
            if (
                first.terms
                and answer.terms
                and last.kind not in _OF_OFFERS
                and first.fact not in answer.fact
            ):
                return first.plus(answer)
            if not answer.terms and (
                first.terms or first.finding < min(answer.finding, Finding.RELATED)
            ):
                return first
        return answer

    def _in_another_language(self) -> Answer:
        """No model can tell whether a related fact answers, so it is either said or not."""
        question = question_in(self.now.heard, self.spec.locale)
        told = list(statements(question, self.matches, self.now, self.spec, players=False))
        if question and (found := best_for(question, told, self.embedder, english=False)):
            long = [word for word in words.content(question) if len(word) > 4]
            if found.finding != Finding.RELATED or coverage(long, found.fact):
                return found._replace(finding=Finding.SETTLES)
        # Short questions, such as "How are you?", are taken for small talk.
        factual = sum(len(word) > 3 for word in words.words(question)[1:]) > 1
        return Answer(Finding.UNKNOWN if factual else Finding.TALK)

    def _questions(self, line: str) -> list[Question]:
        sentences = words.sentences(_AND_ASKS.sub("? ", line))[-_MOST_SENTENCES:]
        return [
            question_of(text, default_model(self.embedder))
            for text in sentences
            if words.words(text)
        ]

    def _answer(self, question: Question) -> Answer:
        """Work the answer out, or else search for it."""
        kind, text = question.kind, question.text
        meant = self._subjects.of(question) if kind in (*_OF_THINGS, Kind.SELF) else []
        exact = self._worked_out(question, meant)
        if exact is None and question.runner_up and question.chance < _SURELY + 0.2:
            exact = self._worked_out(question._replace(kind=question.runner_up, chance=0), meant)
            exact = exact if exact and exact.terms and exact.score == 1 else None
        if exact and exact.score == 1:
            return exact
        # "What is it?" says little without the sentence before it.
        bare = not meant and (len(words.stems(text) - ASKING) < 2 or question.chance < _SURELY)
        found = self._open(question, meant, self.now.heard if bare or kind in _OF_OFFERS else text)
        if exact and not (found and found.score > exact.score + _BETTER):
            return exact
        if found and (kind not in (*_PERSONAL, Kind.NEED) or found.score >= _APT - 0.08):
            return found
        if kind in (Kind.TOLD, Kind.MINE) and (did := self._deed(question, surely=False)):
            return did
        if kind in _PERSONAL:
            return Answer(Finding.OWN)
        chatty = question.runner_up == Kind.SELF and question.chance < _SURELY
        if (chatty or question.runner_up == Kind.OPINION) and not meant:
            return Answer(Finding.TALK)
        if "?" not in text and kind in (*_OF_OFFERS, Kind.ABOUT):
            return Answer(Finding.TALK)
        vague = kind in _OF_THINGS and not meant and not words.stems(text) - ASKING - {"cost"}
        return Answer(Finding.VAGUE if vague else Finding.UNKNOWN)

    def _worked_out(self, question: Question, meant: list[Record]) -> Answer | None:
        kind = question.kind
        brief = len(words.stems(question.text) - ASKING) < 2 or question.chance > _CERTAIN
        brief &= {"its", "his", "her", "their"}.isdisjoint(words.words(question.text))
        if kind == Kind.NAME and brief and (name := self.spec.persona.display_name.strip()):
            return settled(f"My name is {name}.", name.split()[0])
        if kind == Kind.MYNAME:
            name = history.given_name(self._past, default_model(self.embedder)) or self.now.speaker
            return settled(f"Your name is {name}.", name) if name else None
        if kind == Kind.DID:
            return self._deed(question, surely=question.chance > _CERTAIN)
        found = None
        if kind in _OF_OFFERS:
            found = self._of_offers(question)
        elif kind in _OF_THINGS:
            found = self._of_things(question, meant)
        return found or surroundings.from_the_game(
            question, self.facts, self.spec.speaks_of, self.embedder
        )

    def _deed(self, question: Question, *, surely: bool) -> Answer | None:
        known = (self._past, self.actions, self._records, self.clock)
        return history.deed_asked_about(question, *known, surely=surely)

    def _of_offers(self, question: Question) -> Answer | None:
        meant, subjects = self._subjects.named(question.text), self._subjects
        if len(meant) == 1 and meant[0].offered and question.kind == Kind.HAVE:
            price = meant[0].of("price") if meant[0].choice.stock != 0 else None
            have = things.stock(meant[0])
            return have.plus(things.stated(meant[0], price, "it")) if price else have
        of_them = set(words.words(question.text)) & {"those", "these", "them", "two"}
        pool = subjects.focus if of_them and len(subjects.focus) > 1 else self._records
        return Offers(pool, self.now.heard, subjects.recent, self.embedder).answer(question)

    def _of_things(self, question: Question, meant: list[Record]) -> Answer | None:
        if question.kind == Kind.SAME:
            lines = (Exchange.of(memory).heard for memory in self._past[:3])
            earlier = (
                each for line in lines for each in self._questions(line)[::-1] if _asks(each)
            )
            asked = next((each for each in earlier if each.kind != Kind.SAME), question)
            question = asked if asked.kind in (Kind.FACT, Kind.STOCK) else question
        if question.kind == Kind.COMPARE and len(meant) == 2:
            return things.compared(question, meant, self.embedder)
        pointed = meant and {"it", "its", "he", "she"}.intersection(words.words(question.text))
        if not (pointed or self._subjects.named(question.text)) and (
            having := things.having(question, self._records)
        ):
            # "Tell me about the engine" names a thing by one of its fields.
            named = [each for each in self._records if [each.name] == list(having.terms)]
            return things.described(named[0]) if named and question.kind != Kind.FACT else having
        if len(meant) > 3 or (len(meant) == 3 and question.kind != Kind.FACT):
            listing = question._replace(kind=Kind.LIST, aspect="", direction=0)
            listed = Offers(meant, self.now.heard, [], self.embedder).answer(listing)
            return listed if self._subjects.named(question.text) else None
        found = [
            answer for each in meant if (answer := things.about(question, each, self.embedder))
        ]
        for other in found[1:]:
            found[0] = found[0].plus(other)
        return next(iter(found), None)

    def _open(self, question: Question, meant: list[Record], text: str) -> Answer | None:
        return best_for(text, list(self._statements(question, meant)), self.embedder)

    def _statements(self, question: Question, meant: list[Record]) -> Iterator[Statement]:
        """Yield what is known of the things that are meant, and what a search finds."""
        kind, name = question.kind, self.spec.persona.display_name
        query = f"{name} {question.text}" if kind in _PERSONAL else question.text
        searched = self.knowledge.search(query) if query != self.now.heard else []
        found = list({memory.id: memory for memory in (*searched, *self.matches)}.values())
        players = kind in (Kind.TOLD, Kind.MYNAME, Kind.MINE, Kind.DID) or (
            kind == Kind.FACT and "my" in words.words(question.text)[1:4]
        )
        for record in meant[:2]:
            yield from things.statements(record, lead=0.0 if kind in _PERSONAL else 0.1)
        rows = [memory.text for memory in found if is_row(memory) and not players][:2]
        for record in self._records if rows else ():
            if record not in meant and any(row.startswith(f"{record.name} (") for row in rows):
                yield from things.statements(record, lead=-0.05)
        # A player's wishes and remarks are seldom what they are asking about.
        heard = players or kind in (Kind.FACT, Kind.SELF)
        prose = [m for m in found if not is_row(m) and (heard or m.type != MEMORY_TYPE)]
        yield from statements(question.text, prose, self.now, self.spec, players=players)

    @cached_property
    def _records(self) -> list[Record]:
        unit = surroundings.currency(self.facts)

        def money(amount: str) -> str:
            worded = self.money(amount)
            return f"{amount} {unit}".strip() if worded == amount else worded

        return records(
            self.actions, self.facts, self.knowledge.open_lore(), money, self.spec.speaks_of
        )

    @cached_property
    def _past(self) -> list[Memory]:
        return self.knowledge.exchanges(self.now)

    @cached_property
    def _subjects(self) -> Subjects:
        now, day = self.clock
        lately = [m for m in self._past[:_FOCUS_EXCHANGES] if now - m.timestamp < LASTS_DAYS * day]
        past = list(map(Exchange.of, lately[::-1]))
        return Subjects(self._records, past, self.now.heard, self.facts)


def _asks(question: Question) -> bool:
    return question.kind not in NO_QUESTION and ("?" in question.text or question.asks >= _ASKS)
