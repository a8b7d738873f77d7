"""The working database: one connection that any thread may use, a transaction at a time."""

import importlib.util
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import apsw

from ..protocol.errors import ForbocError, closed, disk_full
from . import migrations

# Far more than a game can have waiting when its core dies.
_KEYS_KEPT = 10_000


@contextmanager
def sqlite_errors(place: object) -> Iterator[None]:
    """Turn SQLite's complaints about `place` into a `ForbocError`."""
    try:
        yield
    except apsw.FullError as error:
        raise disk_full(place) from error
    except (apsw.CorruptError, apsw.NotADBError) as error:
        raise migrations.damaged(place, str(error)) from error
    except apsw.ConnectionClosedError as error:
        raise closed() from error
    except (apsw.IOError, apsw.CantOpenError, apsw.ReadOnlyError, apsw.BusyError) as error:
        raise ForbocError(
            "file_error",
            f"Cannot use {place}: {error}.",
            "Check that the disk has room, and that the folder exists and can be written.",
        ) from error


def _vector_extension() -> str:
    """The package is not imported, as it would bring in Python's own copy of SQLite."""
    package = importlib.util.find_spec("sqlite_vec")
    return str(Path(package.origin).with_name("vec0")) if package and package.origin else "vec0"


def connect(path: Path | None) -> apsw.Connection:
    """Open a database in `path`, or in memory."""
    connection = apsw.Connection(":memory:" if path is None else str(path))
    connection.set_busy_timeout(5000)
    # A save may come from another player: no statement in it may damage the file.
    connection.config(apsw.SQLITE_DBCONFIG_DEFENSIVE, 1)
    return connection


def copy(source: apsw.Connection, target: apsw.Connection) -> None:
    """Replace all of `target` with `source`, in one transaction."""
    # SQLite refuses to change the page size of a database in memory or with a write-ahead log.
    size = target.pragma("page_size")
    if source.pragma("page_size") != size and not source.readonly("main"):
        source.pragma("page_size", size)
        source.execute("VACUUM")
    with target.backup("main", source, "main") as backup:
        backup.step()


class Database:
    """Every agent's state and memories. A write that has returned survives the process's death."""

    def __init__(self, path: Path | None) -> None:
        self.place = path or "the agents' memory"
        self._path = path
        self._lock = threading.RLock()
        with sqlite_errors(self.place):
            self._connection = connection = connect(path)
            try:
                if connection.execute("SELECT count(*) FROM sqlite_schema").get:
                    migrations.check_format(connection, self.place)
                connection.pragma("journal_mode", "wal")
                connection.pragma("synchronous", "normal")
                connection.pragma("foreign_keys", True)
                connection.enable_load_extension(True)
                connection.load_extension(_vector_extension())
                connection.enable_load_extension(False)
                migrations.migrate(connection)
            except BaseException:
                connection.close()
                raise

    @contextmanager
    def alone(self) -> Iterator[apsw.Connection]:
        """Keep other threads out, without a transaction."""
        with self._lock, sqlite_errors(self.place):
            yield self._connection

    @contextmanager
    def transaction(self) -> Iterator[apsw.Connection]:
        """Keep other threads out, and undo the writes if the block raises. These nest."""
        with self.alone() as connection:
            undo = "ROLLBACK TO step; RELEASE step" if connection.in_transaction else "ROLLBACK"
            connection.execute("SAVEPOINT step")
            try:
                yield connection
                connection.execute("RELEASE step")
            except BaseException:
                # After some failures, such as a full disk, SQLite has rolled back already.
                if connection.in_transaction:
                    connection.execute(undo)
                raise

    def moment(self) -> apsw.Connection:
        """Return a connection that goes on showing the database as it is now. Close it after."""
        with self.alone() as connection:
            reader = connect(self._path)
            try:
                if self._path is None:
                    copy(connection, reader)
                else:
                    # With a write-ahead log, a reader keeps its view and holds up no writer.
                    reader.execute("BEGIN; SELECT count(*) FROM sqlite_schema").fetchall()
            except BaseException:
                reader.close()
                raise
            return reader

    def first_time(self, key: str) -> bool:
        """Record `key`, and say whether it is new. Call it in the transaction that it guards."""
        with self.transaction() as connection:
            number = connection.execute(
                "INSERT OR IGNORE INTO applied (key) VALUES (?) RETURNING number", (key,)
            ).get
            if number is not None:
                connection.execute("DELETE FROM applied WHERE number <= ?", (number - _KEYS_KEPT,))
            return number is not None

    def close(self) -> None:
        """Close the connection. Calling it again does nothing."""
        with self._lock:
            self._connection.close()
