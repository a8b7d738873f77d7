"""One agent's memories."""

import heapq
import itertools
import json
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Annotated, Any, cast

import numpy as np
from pydantic import Field

from ..protocol import limits
from ..protocol.base import Model, Name, Unit
from ..protocol.definitions import MemoryConfig
from ..protocol.errors import ForbocError
from ..protocol.messages import Memory
from ..protocol.vectors import Embeds
from ..protocol.words import content
from . import dates, likeness, ranking
from .events import describe, is_private
from .record import Record

# The key, in the metadata of a merged memory, that says which Soul it came from.
ORIGIN = "soulOrigin"
_MOST_QUERY_WORDS = 32
# Memories stored with no embedding model, or with another one, are embedded a few at a time.
_EMBEDDED_PER_RECALL = 8
_WEIGHTY = 0.7
_COLUMNS = "id, text, type, importance, timestamp, metadata, pinned"
_TRAITS = "id, importance, timestamp, x, y, z, pinned"
# Each is a part of a longer whole, so two that are alike are not one.
_NEVER_MERGED = ("conversation",)
_RIVALS = 4
_MOST_SPARED = 50
_COSINE = (
    "CASE WHEN embedder = ?1 AND length(embedding) = length(?2)"
    " THEN 1 - vec_distance_cosine(embedding, ?2) END"
)


class _Entry(Model):
    type: Name
    importance: Unit
    timestamp: float | datetime | None
    pinned: bool


class _Query(Model):
    limit: Annotated[int, Field(ge=0)]
    floor: Unit


class MemoryStore:
    """Stores text and events, and recalls them by meaning, words and importance."""

    def __init__(
        self,
        record: Record,
        config: MemoryConfig,
        embedder: Callable[[], Embeds | None],
        moment: Callable[[], ranking.Moment],
    ) -> None:
        self._record = record
        self._database = record.database
        self._config = config
        self._embedder = embedder
        self._moment = moment

    def __len__(self) -> int:
        with self._database.alone() as connection:
            query = "SELECT count(*) FROM memories WHERE agent = ?"
            return int(connection.execute(query, (self._record.number,)).get)

    def store(
        self,
        text: str | Mapping[str, Any],
        type: str = "experience",
        importance: float = 0.5,
        timestamp: float | datetime | str | None = None,
        *,
        pinned: bool = False,
    ) -> Memory:
        """Remember `text`, or an event given as a dictionary. `timestamp` defaults to now.

        A near-duplicate of the same type is merged into it. A `pinned` memory never fades or goes.
        """
        if isinstance(text, Mapping):
            event = limits.checked_data(text, "event")
            return self._add(describe(event), type, importance, timestamp, event, pinned)
        checked = limits.checked_text(text, "memory", limits.TEXT_CHARS)
        return self._add(checked, type, importance, timestamp, {}, pinned)

    def recall(
        self, query: str, limit: int = 5, floor: float = ranking.DEFAULT_FLOOR
    ) -> list[Memory]:
        """Return up to `limit` memories whose relevance to `query` is at least `floor`."""
        query = limits.checked_text(query, "query", limits.TEXT_CHARS)
        asked = _Query(limit=limit, floor=floor)
        embedder = self._embedder()
        embedded = (embedder.name, embedder.embed(query).tobytes()) if embedder else (None, None)
        traits = self._traits(embedded)
        if embedder and np.isnan(traits.cosine).any():
            self._embed_missing(embedder, _EMBEDDED_PER_RECALL)
            traits = self._traits(embedded)
        with self._database.alone():
            terms = [word.removesuffix("'s") for word in content(query)]
            having = {
                term: self._having(term) for term in list(dict.fromkeys(terms))[:_MOST_QUERY_WORDS]
            }
            sought = ranking.Query(query, having, self._having(*dates.time_words(query)))
            scores = ranking.scores(traits, sought, asked.floor, self._config, self._moment())
            best = self._best(scores, max(asked.limit, _RIVALS))
        # A later fact takes the place and the score of the one that it replaces.
        for i, j in itertools.combinations(range(min(len(best), _RIVALS)), 2):
            if embedder and likeness.replaces(best[j], best[i], query, embedder):
                best[i], best[j] = (
                    best[j].model_copy(update={"score": best[i].score}),
                    best[i].model_copy(update={"score": best[j].score}),
                )
        return best[: asked.limit]

    def all(self) -> list[Memory]:
        """Return every memory, in the order they were stored."""
        return self._select("ORDER BY id")

    def forget(self, memory_id: int) -> bool:
        """Remove a memory, and say whether the agent had it."""
        if not isinstance(memory_id, int) or not 0 < memory_id < 2**63:
            return False
        with self._database.transaction() as connection:
            query = "DELETE FROM memories WHERE agent = ? AND id = ? RETURNING id"
            return connection.execute(query, (self._record.number, memory_id)).get is not None

    def _revise(
        self, memory_id: int, text: str, importance: float, pinned: bool | None = None
    ) -> Memory:
        """Put a memory in the place of another, with its type and time."""
        with self._database.transaction():
            for old in self._select("AND id = ?", memory_id):
                self.forget(memory_id)
                pinned = old.pinned if pinned is None else pinned
                if text == old.text:
                    return self._add(
                        text, old.type, importance, old.timestamp, old.metadata, pinned
                    )
                checked = limits.checked_text(text, "memory", limits.TEXT_CHARS)
                kept = {k: v for k, v in old.metadata.items() if k in ("secrets", ORIGIN)}
                kept |= {"private": True} if is_private(old.metadata) else {}
                return self._add(checked, old.type, importance, old.timestamp, kept, pinned)
        raise ForbocError("invalid_input", "The agent no longer has that memory.", "Search again.")

    def _add(
        self,
        text: str,
        kind: str,
        importance: float,
        timestamp: float | datetime | str | None,
        metadata: Mapping[str, Any],
        pinned: bool = False,
    ) -> Memory:
        entry = _Entry(type=kind, importance=importance, timestamp=timestamp, pinned=pinned)
        moment, when = self._moment(), entry.timestamp
        if isinstance(when, datetime):
            when = when.replace(tzinfo=when.tzinfo or UTC).timestamp()
        when = moment.now if when is None else when
        embedder = self._embedder()
        embedded = (embedder.name, embedder.embed(text).tobytes()) if embedder else (None, None)
        position = moment.position or (None, None, None)
        importance, pinned = entry.importance, entry.pinned
        with self._database.transaction() as connection:
            if twin := self._twin(text, entry.type):
                self.forget(twin.id)
                importance, pinned = max(importance, twin.importance), pinned or twin.pinned
                when, metadata = max(when, twin.timestamp), {**twin.metadata, **metadata}
                if is_private(twin.metadata):
                    metadata = {**metadata, "private": True}
                if len(twin.text) > len(text) and embedder:
                    text, embedded = twin.text, (embedder.name, embedder.embed(twin.text).tobytes())
            fields = (text, entry.type, importance, when, json.dumps(metadata), pinned)
            memory_id = connection.execute(
                "INSERT INTO memories (agent, text, type, importance, timestamp, metadata, pinned,"
                " embedder, embedding, x, y, z) VALUES (?,?,?,?,?,?,?,?,?,?,?,?) RETURNING id",
                (self._record.number, *fields, *embedded, *position),
            ).get
            self._prune()
        return _memory((memory_id, *fields))

    def _traits(self, embedded: tuple[str | None, bytes | None]) -> ranking.Traits:
        with self._database.alone() as connection:
            # The inner query sorts the ids alone, which is quicker than sorting whole rows.
            rows = connection.execute(
                f"SELECT {_TRAITS}, {_COSINE}, length(text), instr(text, '?') > 0,"
                " substr(text, 1, instr(text || ' ', ' ')) FROM memories"
                " WHERE id IN (SELECT id FROM memories WHERE agent = ?3) ORDER BY id",
                (*embedded, self._record.number),
            )
            return ranking.Traits(rows.fetchall())

    def _twin(self, text: str, kind: str) -> Memory | None:
        """Return the memory that `text` repeats. Only the latest that share its words are tried."""
        gist = likeness.gist(text)
        terms = [word for word in content(text) if word in gist][:_MOST_QUERY_WORDS]
        if kind in _NEVER_MERGED or not terms:
            return None
        match = f'agent:"{self._record.number}" AND text:({" ".join(map(_quoted, terms))})'
        latest = "SELECT rowid FROM memory_words(?) ORDER BY rowid DESC LIMIT 50"
        alike = self._select(f"AND type = ? AND id IN ({latest})", kind, match)
        return next((each for each in alike if likeness.gist(each.text) == gist), None)

    def _prune(self) -> None:
        if (excess := len(self) - self._config.max_memories) <= 0:
            return
        # A mind that is full of weighty memories must still follow what is being said now.
        recent = min(_MOST_SPARED, self._config.max_memories // 10 + 1)
        with self._database.transaction() as connection:
            connection.execute(
                "DELETE FROM memories WHERE id IN (SELECT id FROM memories"
                " WHERE agent = ?1 AND NOT pinned ORDER BY"
                " id IN (SELECT id FROM memories WHERE agent = ?1 ORDER BY id DESC LIMIT ?2),"
                " importance, timestamp, id LIMIT ?3)",
                (self._record.number, recent, excess),
            )

    def _latest(self, kind: str, count: int) -> list[Memory]:
        """Return the last `count` memories of one type that were not merged in, oldest first."""
        own = f"AND type = ? AND metadata ->> '{ORIGIN}' IS NULL ORDER BY id DESC LIMIT ?"
        return self._select(own, kind, count)[::-1]

    def _weightiest(self, name: str, limit: int) -> list[Memory]:
        """Return the most important memories that mention `name`, whatever is being said."""
        moment = self._moment()
        with self._database.alone() as connection:
            rows = connection.execute(
                f"SELECT {_TRAITS} FROM memories"
                " WHERE id IN (SELECT value FROM json_each(?)) AND importance >= ?",
                (json.dumps(self._having(name)), _WEIGHTY),
            ).fetchall()
            traits = ranking.Traits(rows)
            weights = traits.importance * ranking.strength(traits, self._config, moment)
            return self._best(traits.by_id(weights, weights >= _WEIGHTY / 2), limit)

    def _having(self, *terms: str) -> list[int]:
        """Return the memories that contain any of `terms`."""
        if not terms:
            return []
        match = f'agent:"{self._record.number}" AND text:({" OR ".join(map(_quoted, terms))})'
        with self._database.alone() as connection:
            rows = connection.execute("SELECT rowid FROM memory_words(?)", (match,)).fetchall()
        return [cast(int, memory_id) for (memory_id,) in rows]

    def _best(self, scores: Mapping[int, float], limit: int) -> list[Memory]:
        ids = [i for _, i in heapq.nlargest(limit, zip(scores.values(), scores, strict=True))]
        found = self._select("AND id IN (SELECT value FROM json_each(?))", json.dumps(ids))
        by_id = {memory.id: memory for memory in found}
        # Another thread may have forgotten one since it was scored.
        return [by_id[i].model_copy(update={"score": scores[i]}) for i in ids if i in by_id]

    def _select(self, clause: str, *values: str | float) -> list[Memory]:
        with self._database.alone() as connection:
            query = f"SELECT {_COLUMNS} FROM memories WHERE agent = ? {clause}"
            return [
                _memory(row) for row in connection.execute(query, (self._record.number, *values))
            ]

    def _embed_missing(self, embedder: Embeds, limit: int) -> None:
        for memory in self._select(
            "AND embedder IS NOT ? ORDER BY timestamp DESC LIMIT ?", embedder.name, limit
        ):
            vector = embedder.embed(memory.text).tobytes()
            with self._database.transaction() as connection:
                connection.execute(
                    "UPDATE memories SET embedder = ?, embedding = ? WHERE id = ? AND text = ?",
                    (embedder.name, vector, memory.id, memory.text),
                )


def _quoted(term: str) -> str:
    """Quote `term`, so that FTS5 takes it as text."""
    return '"{}"'.format(limits.clean(term).replace('"', '""'))


def _memory(row: Sequence[Any]) -> Memory:
    fields = dict(zip(_COLUMNS.split(", "), row, strict=True))
    return Memory(**fields | {"metadata": json.loads(fields["metadata"])})
