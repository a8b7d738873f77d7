"""The save format. Its version is the number of migrations that have run.

A released migration is never edited: add another.
"""

import apsw

from ..protocol.errors import ForbocError

APPLICATION_ID = int.from_bytes(b"FORB")

MIGRATIONS = [
    """
    CREATE TABLE world (key TEXT PRIMARY KEY, value) WITHOUT ROWID;
    CREATE TABLE agents (
        number INTEGER PRIMARY KEY,
        id TEXT NOT NULL UNIQUE,
        state TEXT NOT NULL,
        directives TEXT NOT NULL DEFAULT '[]',
        persistent INTEGER NOT NULL
    );
    CREATE TABLE memories (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        agent INTEGER NOT NULL REFERENCES agents ON DELETE CASCADE,
        type TEXT NOT NULL,
        importance REAL NOT NULL,
        timestamp REAL NOT NULL,
        x REAL, y REAL, z REAL,
        embedder TEXT,
        embedding BLOB,
        text TEXT NOT NULL,
        metadata TEXT NOT NULL
    );
    CREATE INDEX memories_by_age ON memories (agent, timestamp);
    CREATE INDEX memories_by_type ON memories (agent, type);
    CREATE VIRTUAL TABLE memory_words USING fts5(
        text, agent, content=memories, content_rowid=id,
        tokenize='porter unicode61 remove_diacritics 2'
    );
    CREATE TRIGGER memory_added AFTER INSERT ON memories BEGIN
        INSERT INTO memory_words (rowid, text, agent) VALUES (new.id, new.text, new.agent);
    END;
    CREATE TRIGGER memory_removed AFTER DELETE ON memories BEGIN
        INSERT INTO memory_words (memory_words, rowid, text, agent)
        VALUES ('delete', old.id, old.text, old.agent);
    END;
    CREATE TABLE applied (number INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE);
    """,
    "ALTER TABLE memories ADD COLUMN pinned INTEGER NOT NULL DEFAULT 0",
    """
    ALTER TABLE agents ADD COLUMN heritage TEXT NOT NULL DEFAULT '{}';
    ALTER TABLE memories ADD COLUMN carried TEXT NOT NULL DEFAULT '{}';
    """,
    """
    CREATE TABLE dialogues (
        number INTEGER PRIMARY KEY,
        agent INTEGER NOT NULL REFERENCES agents ON DELETE CASCADE,
        speaker TEXT NOT NULL,
        state TEXT NOT NULL,
        UNIQUE (agent, speaker)
    );
    """,
    """
    ALTER TABLE agents ADD COLUMN types TEXT NOT NULL DEFAULT '{}';
    ALTER TABLE agents ADD COLUMN typed_keys TEXT NOT NULL DEFAULT '["*"]';
    """,
]


# The columns that hold JSON in the latest format, and the type of each one's value.
JSON_COLUMNS = [
    ("agents", "state", "object"),
    ("agents", "directives", "array"),
    ("agents", "heritage", "object"),
    ("agents", "types", "object"),
    ("agents", "typed_keys", "array"),
    ("dialogues", "state", "object"),
    ("memories", "metadata", "object"),
    ("memories", "carried", "object"),
]


def damaged(place: object, fault: str) -> ForbocError:
    """Return the error for a save that cannot be read."""
    return ForbocError(
        "damaged_save",
        f"{place} is damaged or is not a ForbocAI save ({fault}). It was left untouched.",
        "Load another save, or start a new game.",
    )


def check_format(connection: apsw.Connection, place: object) -> None:
    """Refuse a database that is not ours, or that a later release wrote."""
    version = connection.pragma("user_version")
    if connection.pragma("application_id") != APPLICATION_ID or version < 1:
        raise damaged(place, "it has no format version")
    if version > len(MIGRATIONS):
        raise ForbocError(
            "newer_save",
            f"{place} has format {version}, and this release reads up to {len(MIGRATIONS)}.",
            "Update the game.",
        )


def migrate(connection: apsw.Connection) -> None:
    """Bring a database up to date, one whole migration at a time."""
    for version in range(connection.pragma("user_version"), len(MIGRATIONS)):
        with connection:
            connection.execute(MIGRATIONS[version])
            connection.pragma("application_id", APPLICATION_ID)
            connection.pragma("user_version", version + 1)
