"""The server's database format. Its version is the number of migrations that have run.

A released migration is never edited: add another.
"""

import apsw

from ..protocol.errors import ForbocError

APPLICATION_ID = int.from_bytes(b"FORS")

MIGRATIONS = [
    """
    CREATE TABLE games (
        id INTEGER PRIMARY KEY,
        name TEXT NOT NULL UNIQUE COLLATE NOCASE,
        metered INTEGER NOT NULL,
        granted INTEGER NOT NULL DEFAULT 0,
        spent INTEGER NOT NULL DEFAULT 0,
        live INTEGER NOT NULL DEFAULT 0,
        salt TEXT NOT NULL DEFAULT (lower(hex(randomblob(8))))
    );
    CREATE TABLE keys (
        hash BLOB PRIMARY KEY,
        game INTEGER NOT NULL REFERENCES games,
        role TEXT NOT NULL,
        created_at REAL NOT NULL
    ) WITHOUT ROWID;
    CREATE TABLE releases (
        game INTEGER NOT NULL REFERENCES games,
        version INTEGER NOT NULL,
        published_at REAL NOT NULL,
        note TEXT NOT NULL,
        set_count INTEGER NOT NULL,
        sets TEXT NOT NULL,
        PRIMARY KEY (game, version)
    );
    CREATE TABLE payments (
        reference TEXT PRIMARY KEY,
        game INTEGER NOT NULL REFERENCES games,
        credits INTEGER NOT NULL,
        paid_at REAL NOT NULL
    ) WITHOUT ROWID;
    CREATE TABLE charges (
        number INTEGER PRIMARY KEY,
        call BLOB NOT NULL UNIQUE,
        charged_at REAL NOT NULL
    );
    CREATE TABLE listings (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        game INTEGER NOT NULL REFERENCES games,
        asset TEXT NOT NULL,
        noted_at REAL NOT NULL,
        UNIQUE (game, asset)
    );
    CREATE INDEX listings_by_game ON listings (game, number);
    """,
]


def migrate(connection: apsw.Connection, place: object) -> None:
    """Bring a database up to date. Refuse one that is not a server's, or is a later release's."""
    connection.execute("BEGIN IMMEDIATE")
    version = connection.pragma("user_version")
    used = connection.execute("SELECT count(*) FROM sqlite_schema").get
    if used and connection.pragma("application_id") != APPLICATION_ID:
        raise not_ours(place)
    if version > len(MIGRATIONS):
        cause = f"{place} has format {version}, and this release reads up to {len(MIGRATIONS)}."
        raise ForbocError("newer_database", cause, "Update ForbocAI.")
    for number, migration in enumerate(MIGRATIONS[version:], version + 1):
        connection.execute(migration)
        connection.pragma("application_id", APPLICATION_ID)
        connection.pragma("user_version", number)
    connection.execute("COMMIT")


def not_ours(place: object) -> ForbocError:
    """Return the error for a file that cannot be used."""
    cause = f"{place} is damaged or is not a Cloud Brain's database. It was left untouched."
    return ForbocError("damaged_database", cause, "Name another file, or restore a backup.")
