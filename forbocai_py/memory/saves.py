"""Slots and snapshots: a copy of the whole database inside a zip, whose checksum finds damage."""

import hashlib
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import IO

import apsw

from ..protocol.errors import ForbocError, file_errors
from ..protocol.files import replacing, sweep
from . import migrations
from .database import connect, copy, sqlite_errors

_MEMBER = "world.db"
_SCRATCH = "forboc-snapshot-"
_MOST_BYTES = 16 << 30


@contextmanager
def _scratch_file() -> Iterator[Path]:
    sweep(Path(tempfile.gettempdir()), f"{_SCRATCH}*")
    with tempfile.TemporaryDirectory(prefix=_SCRATCH, ignore_cleanup_errors=True) as folder:
        yield Path(folder) / _MEMBER


def write(moment: apsw.Connection, file: IO[bytes]) -> None:
    """Write a snapshot of a `Database.moment` to `file`, with only the persistent agents."""
    with _scratch_file() as scratch:
        with sqlite_errors(scratch), closing(connect(scratch)) as target:
            target.pragma("page_size", moment.pragma("page_size"))
            target.pragma("synchronous", "off")
            copy(moment, target)
            target.pragma("foreign_keys", True)
            if target.execute("DELETE FROM agents WHERE NOT persistent RETURNING 1").fetchall():
                # The index keeps the words of deleted rows until it is merged.
                target.execute("INSERT INTO memory_words (memory_words) VALUES ('optimize')")
            # Free pages still hold what was forgotten.
            target.pragma("journal_mode", "off")
            target.execute("VACUUM")
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.write(scratch, _MEMBER)


def write_slot(moment: apsw.Connection, path: Path) -> None:
    """Write a snapshot to `path`. An earlier file there stays whole until the new one is."""
    with replacing(path) as file:
        write(moment, file)


@contextmanager
def opened(source: Path | IO[bytes], place: object) -> Iterator[apsw.Connection]:
    """Yield a checked and migrated copy of the snapshot in `source`."""
    with file_errors(place), _scratch_file() as scratch:
        if isinstance(source, Path) and not source.exists():
            raise ForbocError("save_not_found", f"There is no save at {source}.", "Check the path.")
        _unpack(source, scratch, place)
        with sqlite_errors(place), closing(connect(scratch)) as connection:
            check(connection, place)
            migrations.migrate(connection)
            _check_json(connection, place)
            yield connection


def _unpack(source: Path | IO[bytes], target: Path, place: object) -> None:
    try:
        with zipfile.ZipFile(source) as archive:
            entry = archive.getinfo(_MEMBER)
            if entry.file_size > _MOST_BYTES or entry.header_offset < 0:
                raise migrations.damaged(place, "its size is impossible")
            if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise migrations.damaged(place, "its compression is unknown")
            with archive.open(entry) as packed, target.open("wb") as unpacked:
                shutil.copyfileobj(packed, unpacked)
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, RuntimeError, ValueError) as error:
        raise migrations.damaged(place, str(error) or "it ends early") from error


def check(connection: apsw.Connection, place: object) -> None:
    """Refuse a database that is damaged, not ours or too new."""
    migrations.check_format(connection, place)
    if connection.execute("PRAGMA quick_check(1)").get != "ok":
        raise migrations.damaged(place, "its pages do not add up")
    # A version number alone does not show that the tables are there.
    with closing(connect(None)) as expected:
        for migration in migrations.MIGRATIONS[: connection.pragma("user_version")]:
            expected.execute(migration)
        if _layout(connection) != _layout(expected):
            raise migrations.damaged(place, "its tables are not the expected ones")


def _layout(connection: apsw.Connection) -> set[tuple[object, ...]]:
    # FTS5 lays out its own tables, and may do so differently in another SQLite release.
    query = "SELECT type, name, iif(name GLOB 'memory_words_*', '', sql) FROM sqlite_schema"
    return set(connection.execute(query))


def _check_json(connection: apsw.Connection, place: object) -> None:
    for table, column, kind in migrations.JSON_COLUMNS:
        found = f"iif(json_valid({column}), json_type({column}), '')"
        if connection.execute(f"SELECT count(*) FROM {table} WHERE {found} != ?", (kind,)).get:
            raise migrations.damaged(place, f"the {column} of its {table} cannot be read")


@contextmanager
def blank() -> Iterator[apsw.Connection]:
    """Yield the database of a new game."""
    with closing(connect(None)) as connection:
        migrations.migrate(connection)
        yield connection


def progress_of(source: Path) -> str:
    """Return a digest of a working database's agents, which the passing of time does not change.

    It is empty if the file cannot be read.
    """
    query = (
        "SELECT id, state, directives, heritage, (SELECT count(*) || ' ' || max(id) FROM memories"
        " WHERE agent = agents.number) FROM agents WHERE persistent ORDER BY id"
    )
    with (
        suppress(apsw.Error),
        closing(apsw.Connection(str(source), apsw.SQLITE_OPEN_READONLY)) as reader,
    ):
        reader.set_busy_timeout(5000)
        rows = reader.execute(query).fetchall()
        return hashlib.sha256(repr(rows).encode()).hexdigest() if rows else ""
    return ""


def copy_working_file(source: Path, target: Path) -> None:
    """Copy another run's working database, which may be in use, without writing to it."""
    with (
        sqlite_errors(source),
        closing(apsw.Connection(str(source), apsw.SQLITE_OPEN_READONLY)) as reader,
    ):
        reader.set_busy_timeout(5000)
        check(reader, source)
        with sqlite_errors(target), closing(connect(target)) as writer:
            copy(reader, writer)
