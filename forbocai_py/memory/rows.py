"""An agent's memories in bulk and as they are stored, for Souls."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from .ranking import Position
from .record import Record

_COLUMNS = (
    "text, type, importance, timestamp, pinned, metadata, carried, embedder, embedding, x, y, z"
)


class Row(NamedTuple):
    """`carried` has the fields of a Soul's memory that this release does not know."""

    text: str
    type: str
    importance: float
    timestamp: float
    pinned: bool
    metadata: dict[str, Any]
    carried: dict[str, Any]
    embedder: str | None
    embedding: bytes | None
    position: Position | None


def read(record: Record) -> list[Row]:
    """Return every memory, in the order they were stored."""
    return list(map(_row, _select(record, _COLUMNS)))


def texts(record: Record) -> list[str]:
    """Return the text of every memory."""
    return [text for (text,) in _select(record, "text")]


def insert(record: Record, rows: Iterable[Row]) -> None:
    """Add `rows` as they are: none is merged with another, and none is pruned."""
    with record.database.transaction() as connection:
        number, nowhere = record.number, (None,) * 3
        connection.executemany(
            f"INSERT INTO memories (agent, {_COLUMNS}) VALUES (?{',?' * 12})",
            (
                (
                    number,
                    *row[:5],
                    *map(json.dumps, row[5:7]),
                    *row[7:9],
                    *(row.position or nowhere),
                )
                for row in rows
            ),
        )


def clear(record: Record) -> None:
    """Remove every memory."""
    with record.database.transaction() as connection:
        connection.execute("DELETE FROM memories WHERE agent = ?", (record.number,))


def _select(record: Record, columns: str) -> list[Any]:
    with record.database.alone() as connection:
        query = f"SELECT {columns} FROM memories WHERE agent = ? ORDER BY id"
        return connection.execute(query, (record.number,)).fetchall()


def _row(stored: Any) -> Row:
    position = None if stored[9] is None else stored[9:]
    data = map(json.loads, stored[5:7])
    return Row._make((*stored[:4], bool(stored[4]), *data, *stored[7:9], position))
