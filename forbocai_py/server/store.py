"""Games, their keys and their credits, in SQLite. Several processes may share the file."""

import hashlib
import re
import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, NamedTuple

import apsw

from ..cloud.contract import PLAY_PREFIX, PUBLISH_PREFIX, unpaid
from ..memory.database import connect, sqlite_errors
from ..protocol.errors import ForbocError
from . import schema

Role = Literal["play", "publish"]
MOST_CREDITS = 10**15
_REPLAY_SECONDS = 86_400
_GAME = "SELECT id, name, metered, granted - spent, spent, live"


class Game(NamedTuple):
    """A game as it was when it was looked up. One that is not `metered` needs no `credits`."""

    id: int
    name: str
    metered: bool
    credits: int
    spent: int
    live: int

    def affords(self, price: int) -> bool:
        """Whether a call at `price` would be served."""
        return not self.metered or self.credits >= price


def _hashed(key: str) -> bytes:
    """A key has 256 random bits, so a slow hash would add nothing."""
    return hashlib.sha256(key.strip().encode(errors="replace")).digest()


class Store:
    """Any thread may use it. A write that has returned survives the process's death."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.RLock()
        with sqlite_errors(path):
            self._connection = connection = connect(path)
            try:
                schema.migrate(connection, path)
                connection.pragma("journal_mode", "wal")
                connection.pragma("synchronous", "full")
                connection.pragma("foreign_keys", True)
            except BaseException as error:
                connection.close()
                if isinstance(error, apsw.CorruptError | apsw.NotADBError):
                    raise schema.not_ours(path) from error
                raise

    @contextmanager
    def reading(self) -> Iterator[apsw.Connection]:
        """Keep other threads out, without a transaction."""
        with self._lock, sqlite_errors(self._path):
            yield self._connection

    @contextmanager
    def transaction(self, *, durable: bool = True) -> Iterator[apsw.Connection]:
        """Undo the writes if the block raises. These nest. A `durable` one survives a power cut."""
        with self.reading() as connection:
            if connection.in_transaction:
                with connection:
                    yield connection
                return
            connection.pragma("synchronous", "full" if durable else "normal")
            connection.execute("BEGIN IMMEDIATE")
            try:
                yield connection
                connection.execute("COMMIT")
            finally:
                if connection.in_transaction:
                    connection.execute("ROLLBACK")

    def add_game(self, name: str, *, metered: bool) -> Game:
        """Make a game, with no keys yet."""
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}", name):
            remedy = "Use up to 64 letters, digits, dots and hyphens, like: my-game"
            raise ForbocError("invalid_input", "That cannot be a game's name.", remedy)
        with self.transaction() as connection:
            query = "INSERT OR IGNORE INTO games (name, metered) VALUES (?, ?) RETURNING id"
            if connection.execute(query, (name, metered)).get is None:
                cause = f"There is already a game '{name}'."
                raise ForbocError("invalid_input", cause, "Choose another name.")
            return self.game(name)

    def games(self) -> list[Game]:
        """Return every game."""
        with self.reading() as connection:
            return [_game(row) for row in connection.execute(f"{_GAME} FROM games ORDER BY name")]

    def game(self, name: str) -> Game:
        """Return the game of that name."""
        with self.reading() as connection:
            row = connection.execute(f"{_GAME} FROM games WHERE name = ?", (name,)).get
        if row is None:
            remedy = "See `forbocai cloud games`."
            raise ForbocError("unknown_game", f"There is no game '{name}'.", remedy)
        return _game(row)

    def new_key(self, game: Game, role: Role) -> str:
        """Return a new key. Only its hash is kept."""
        key = (PLAY_PREFIX if role == "play" else PUBLISH_PREFIX) + secrets.token_hex(32)
        with self.transaction() as connection:
            row = (_hashed(key), game.id, role, time.time())
            connection.execute("INSERT INTO keys VALUES (?, ?, ?, ?)", row)
        return key

    def revoke(self, game: Game, role: Role, *, spared: str) -> int:
        """End all of a game's keys of one `role` but `spared`, and return how many those were."""
        with self.transaction() as connection:
            query = "DELETE FROM keys WHERE game = ? AND role = ? AND hash != ?"
            connection.execute(query, (game.id, role, _hashed(spared)))
            return connection.changes()

    def holder(self, key: str) -> tuple[Game, Role] | None:
        """Return the game that `key` belongs to, and what it may do."""
        with self.reading() as connection:
            query = f"{_GAME}, role FROM keys JOIN games ON game = id WHERE hash = ?"
            row = connection.execute(query, (_hashed(key),)).get
        return (_game(row[:-1]), row[-1]) if row else None

    def pay(self, game: Game, reference: str, credits: int) -> bool:
        """Add `credits`, unless `reference` has been paid in before. Returns whether it was new."""
        with self.transaction() as connection:
            query = "INSERT OR IGNORE INTO payments VALUES (?, ?, ?, ?) RETURNING 1"
            row = (reference, game.id, min(credits, MOST_CREDITS), time.time())
            if connection.execute(query, row).get is None:
                return False
            if not 0 < credits <= MOST_CREDITS - self.game(game.name).credits:
                cause = f"A game can be given 1 credit or more, and hold {MOST_CREDITS:,}."
                raise ForbocError("invalid_input", cause, "Correct the amount.")
            query = "UPDATE games SET granted = granted + ? WHERE id = ?"
            connection.execute(query, (credits, game.id))
            return True

    def charge(self, game: Game, price: int, call: bytes = b"") -> None:
        """Take `price`, or raise `cloud_unpaid`. A `call` that is named is charged once."""
        if not price:
            return
        with self.transaction(durable=False) as connection:
            if call and not _first_time(connection, hashlib.sha256(b"%d " % game.id + call)):
                return
            query = """UPDATE games SET spent = spent + ?1
                WHERE id = ?2 AND (NOT metered OR granted - spent >= ?1) RETURNING 1"""
            if connection.execute(query, (price, game.id)).get is None:
                raise unpaid()

    def refund(self, game: Game, price: int) -> None:
        """Give back what `charge` took."""
        with self.transaction(durable=False) as connection:
            connection.execute("UPDATE games SET spent = spent - ? WHERE id = ?", (price, game.id))

    def close(self) -> None:
        """Close the database."""
        with self._lock:
            self._connection.close()


def _game(row: "apsw.SQLiteValues") -> Game:
    game = Game._make(row)
    return game._replace(metered=bool(game.metered))


def _first_time(connection: apsw.Connection, call: "hashlib._Hash") -> bool:
    now = time.time()
    # Each new row clears up to two old ones, so that no request pays for a backlog.
    connection.execute(
        """DELETE FROM charges WHERE charged_at < ?
        AND number IN (SELECT number FROM charges ORDER BY number LIMIT 2)""",
        (now - _REPLAY_SECONDS,),
    )
    query = "INSERT OR IGNORE INTO charges (call, charged_at) VALUES (?, ?) RETURNING 1"
    return connection.execute(query, (call.digest()[:16], now)).get is not None
