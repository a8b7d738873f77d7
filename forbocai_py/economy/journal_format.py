"""The format of the payments journal. Its version is the number of migrations that have run.

A released migration is never edited: add another.
"""

from pathlib import Path

import apsw

from ..protocol.errors import ForbocError

APPLICATION_ID = int.from_bytes(b"FORP")

MIGRATIONS = [
    # A journal with no version already has these.
    """
    CREATE TABLE IF NOT EXISTS spends (
        id TEXT PRIMARY KEY, purse TEXT NOT NULL, aim TEXT NOT NULL, once TEXT NOT NULL,
        state TEXT NOT NULL, made_at REAL NOT NULL, entry TEXT NOT NULL
    );
    CREATE INDEX IF NOT EXISTS spends_by_state ON spends (state, purse);
    """,
]


def migrate(connection: apsw.Connection, path: Path) -> None:
    """Bring a journal up to date, within a transaction. Refuse any other file, or a later one."""
    mark, version = connection.pragma("application_id"), connection.pragma("user_version")
    query = "SELECT count(*) FROM sqlite_schema WHERE tbl_name != 'spends'"
    if mark != APPLICATION_ID and (mark or version or connection.execute(query).get):
        raise damaged(path)
    if version > len(MIGRATIONS):
        cause = f"{path} has format {version}, and this release reads up to {len(MIGRATIONS)}."
        raise ForbocError("newer_journal", cause, "Update the game, or ForbocAI.")
    for number, migration in enumerate(MIGRATIONS[version:], version + 1):
        connection.execute(migration)
        connection.pragma("application_id", APPLICATION_ID)
        connection.pragma("user_version", number)


def damaged(path: Path) -> ForbocError:
    """Return the error for a file that cannot be used."""
    cause = f"The journal of payments, {path}, is damaged or is another kind of file."
    remedy = "Check your wallet for payments under way, then move the file away."
    return ForbocError("damaged_journal", cause, remedy)
