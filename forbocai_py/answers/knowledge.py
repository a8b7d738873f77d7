"""What an agent brings to a line: its memories and lore, less the secrets that are locked."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from ..cortex.runtime import Runtime
from ..logic.expressions import expression
from ..logic.facts import Facts
from ..memory import lore
from ..memory.exchanges import MEMORY_TYPE, Exchange
from ..memory.store import MemoryStore
from ..protocol import words
from ..protocol.definitions import ActionSpec, AgentSpec, Lore
from ..protocol.errors import ForbocError
from ..protocol.messages import Memory
from ..understanding import default_model
from .options import text_of
from .recollection import statements
from .records import Record, listed, records

RECALLED = 3
SECRETS = "secrets"
_SEARCHED, _LORE_SEARCHED, _PAST_EXCHANGES = 8, 6, 200
_AROUND_LINE, _AROUND_SAID = 21, 6
_TELLING = 0.22
_EMBEDDED_AHEAD = 180


class Recalled(NamedTuple):
    """The memories for the prompt, all that matched, and the `weighty` ones of the speaker."""

    prompted: list[Memory]
    matches: list[Memory]
    weighty: list[Memory]


class Knowledge:
    """Secrets are judged by the facts of the latest turn, and are locked before the first."""

    def __init__(self, spec: AgentSpec, runtime: Runtime, memory: MemoryStore) -> None:
        self.facts: Facts | None = None
        self.most = min(RECALLED, spec.memory.max_context_window)
        self._runtime, self._memory = runtime, memory
        self._spec = spec
        self._records: tuple[object, list[Record]] = None, []
        self._shelf = []
        for each in spec.lore:
            # The fault is reported with the agent's other mistakes.
            with suppress(ForbocError):
                lore.book(each)
                self._shelf.append(each)

    def prepare(self) -> None:
        """Embed the lore, and the first of the texts that the Selector will want from it."""
        if embedder := self._runtime.embedder:
            for book in map(lore.book, self._shelf):
                book.embed_all(embedder)
        if plain := default_model(embedder):
            for text in islice(self._texts(), _EMBEDDED_AHEAD):
                plain.embed(text)

    def _texts(self) -> Iterator[str]:
        prose = lore.search(self._shelf, "", None, _EMBEDDED_AHEAD // 3, rows=False)
        yield from (each.key for each in statements("", prose, Exchange(), self._spec))
        for record in records([], [], self._shelf, str):
            yield record.name
            yield from filter(None, map(text_of, [*record.fields, *record.notes]))

    def is_open(self, memory: Memory) -> bool:
        """Whether `memory` rests on no secret that is locked."""
        return all(map(self._holds, secrets_of(memory)))

    def open_lore(self) -> list[Lore]:
        """Return the lore that is no locked secret."""
        return [each for each in self._shelf if self._holds(each.when)]

    def exchanges(self, now: Exchange) -> list[Memory]:
        """Return the last exchanges with the player of `now`, latest first."""
        latest = filter(self.is_open, self._memory._latest(MEMORY_TYPE, _PAST_EXCHANGES)[::-1])
        return [memory for memory in latest if Exchange.of(memory).is_with(now)]

    def search(self, text: str, more: int = 0) -> list[Memory]:
        """Return the memories and lore that match `text`, best first."""
        if not text.strip():
            return []
        matches = self._memory.recall(text, _SEARCHED + more)
        matches += lore.search(self.open_lore(), text, self._runtime.embedder, _LORE_SEARCHED)
        return sorted(filter(self.is_open, matches), key=lambda memory: -memory.score)

    def around(self, line: str, said: str) -> list[Memory]:
        """Return what is nearest to a player's `line` or to what the agent `said`, however far."""
        shelf, embedder = self.open_lore(), self._runtime.embedder
        found: list[Memory] = []
        for text, most in ((line, _AROUND_LINE), (said, _AROUND_SAID)):
            if text.strip():
                memories = self._memory.recall(text, 3 * most, floor=0)
                found += [each for each in memories if each.type != MEMORY_TYPE][: most * 2 // 3]
                found += lore.search(shelf, text, embedder, most, rows=False)
                found += lore.search(shelf, text, embedder, most // 3, rows=True)
        return list(filter(self.is_open, found))

    def records(
        self, actions: Sequence[ActionSpec], facts: Facts, money: Callable[[str], str]
    ) -> list[Record]:
        """Return the things that are known. They are put together again only after a change."""
        sources = (*listed(actions, facts, self._spec.speaks_of), self.open_lore())
        if self._records[0] != (key := (sources, money("1"))):
            self._records = key, records(*sources, money)
        return self._records[1]

    def recall(self, text: str, speaker: str, present: Sequence[int | None]) -> Recalled:
        """Find the weightiest memory of the speaker, and what matches `text`.

        Memories that are `present` in the prompt already are not put there again.
        """
        names = {speaker, "player"} - {""}
        about = [memory for name in names for memory in self._memory._weightiest(name, 2)]
        about.sort(key=lambda memory: (-memory.score, -memory.id))
        matches = self.search(text, len(present))
        about, new = (
            [m for m in found if m.id not in present and self.is_open(m) and not is_row(m)]
            for found in (about, matches)
        )
        # A small model brings up whatever it is given, however faint the match.
        new = [m for m in new if m.score >= _TELLING or m.type not in ("knowledge", "lore")]
        ranked = {memory.id: memory for memory in (*about[:1], *new[:2], *about, *new)}
        return Recalled(list(ranked.values())[: self.most], matches, about)

    def _holds(self, condition: str) -> bool:
        try:
            return not condition.strip() or bool(
                self.facts and expression(condition).evaluate(self.facts)
            )
        except ForbocError:
            return False


def is_row(memory: Memory) -> bool:
    """Whether `memory` is a row of a lore table, which is never said as it is."""
    return memory.type == "lore" and "row" in memory.metadata


def secrets_of(memory: Memory) -> list[str]:
    """Return the conditions under which `memory` may be used."""
    listed = memory.metadata.get(SECRETS)
    return [each for each in listed if isinstance(each, str)] if isinstance(listed, list) else []


def secrets_behind(said: str, prompted: Sequence[Memory]) -> list[str]:
    """Return the conditions of the secrets that `said` may have given away."""
    used = (
        memory
        for memory in prompted
        if memory.type == "lore" or words.stems(said) & words.stems(Exchange.of(memory).said)
    )
    return sorted({secret for memory in used for secret in secrets_of(memory)})
