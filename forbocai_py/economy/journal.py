"""Every quote and what became of it, on disk, so that no retry pays twice. It holds no key."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import apsw

from ..memory.database import connect, sqlite_errors
from ..protocol.base import Model
from ..protocol.errors import file_errors
from . import journal_format
from .terms import Quote, Receipt

# A draft has not been signed or handed out, so it cannot land. What is out can.
State = Literal["draft", "out", "done", "void"]
_VOID_KEPT_SECONDS = 30 * 86_400


class Entry(Model):
    """One spend by a `purse`, which is a payer on a cluster.

    Only one spend with an `aim` is under way at a time, and one with a `once` is never made again.
    `transaction` has all of the signatures that it has so far. `signature` is the payer's.
    """

    quote: Quote
    purse: str
    aim: str
    once: str
    account: str
    transaction: str
    last_height: int
    first_slot: int
    state: State
    signature: str = ""
    receipt: Receipt | None = None


class Journal:
    """Threads and processes may share the file. A write is on the disk when it returns."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.RLock()
        with file_errors(path):
            path.parent.mkdir(parents=True, exist_ok=True)
        with self._errors():
            self._connection = connect(path)
        try:
            with self._writing() as connection:
                journal_format.migrate(connection, path)
                old = (time.time() - _VOID_KEPT_SECONDS,)
                connection.execute(
                    "DELETE FROM spends WHERE state IN ('draft', 'void') AND made_at < ?", old
                )
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def get(self, quote: str) -> Entry | None:
        return next(iter(self._select("id = ?", quote)), None)

    def out(self, purse: str) -> list[Entry]:
        """Return what may have landed, and has had no receipt."""
        return self._select("state = 'out' AND purse = ?", purse)

    def rival(self, purse: str, aim: str, once: str) -> Entry | None:
        """Return the spend that a new one would repeat."""
        same = "(state = 'out' AND aim = ?2) OR (state IN ('out', 'done') AND once = ?3)"
        return next(iter(self._select(f"purse = ?1 AND ({same})", purse, aim, once or None)), None)

    def add(self, entry: Entry) -> Entry:
        """Keep `entry` in place of the drafts that it repeats. If it has a rival, return that."""
        with self._writing() as connection:
            if rival := self.rival(entry.purse, entry.aim, entry.once):
                return rival
            drafts = "state = 'draft' AND purse = ? AND (aim = ? OR once = ?)"
            for draft in self._select(drafts, entry.purse, entry.aim, entry.once or None):
                self._put(draft.model_copy(update={"state": "void"}))
            row = (entry.quote.id, entry.purse, entry.aim, entry.once, entry.state, time.time())
            connection.execute(
                "INSERT INTO spends VALUES (?, ?, ?, ?, ?, ?, ?)", (*row, entry.model_dump_json())
            )
            return entry

    def advance(self, entry: Entry, state: State, **changes: object) -> Entry:
        """Change `entry`, unless another caller has moved it on. Return it as it now is."""
        with self._writing():
            now = self.get(entry.quote.id) or entry
            if now.state == entry.state:
                self._put(now := now.model_copy(update={"state": state, **changes}))
            return now

    def _put(self, entry: Entry) -> None:
        row = (entry.state, entry.model_dump_json(), entry.quote.id)
        self._connection.execute("UPDATE spends SET state = ?, entry = ? WHERE id = ?", row)

    def _select(self, where: str, *values: str | None) -> list[Entry]:
        query = f"SELECT entry FROM spends WHERE {where} ORDER BY rowid"
        with self._lock, self._errors():
            rows = self._connection.execute(query, values).fetchall()
        return [Entry.model_validate_json(str(text)) for (text,) in rows]

    @contextmanager
    def _writing(self) -> Iterator[apsw.Connection]:
        with self._lock, self._errors():
            self._connection.execute("BEGIN IMMEDIATE")
            try:
                yield self._connection
                self._connection.execute("COMMIT")
            finally:
                if self._connection.in_transaction:
                    self._connection.execute("ROLLBACK")

    @contextmanager
    def _errors(self) -> Iterator[None]:
        with sqlite_errors(self._path):
            try:
                yield
            except (apsw.CorruptError, apsw.NotADBError):
                raise journal_format.damaged(self._path) from None
