"""An agent's rows in the database: its state, Directives, Heritage and conversations."""

import json
from collections.abc import Sequence
from typing import Any

from ..protocol import limits
from ..protocol.definitions import Heritage
from ..protocol.errors import ForbocError
from ..protocol.messages import Directive
from .database import Database


class Record:
    """Reads and writes go straight to the database, so a loaded save shows at once."""

    def __init__(self, database: Database, agent_id: str) -> None:
        self.database = database
        self._id = agent_id

    def create(self, state: dict[str, Any], persistent: bool) -> bool:
        """Make the row if it is missing, and say whether it was.

        A row that exists gains the keys it lacks, so a patched game can add state to old saves.
        """
        with self.database.transaction() as connection:
            old = connection.execute("SELECT state FROM agents WHERE id = ?", (self._id,)).get
            connection.execute(
                "INSERT INTO agents (id, state, persistent, typed_keys) VALUES (?1, ?2, ?3, '[]')"
                " ON CONFLICT (id) DO UPDATE SET state = ?2, persistent = ?3",
                (self._id, json.dumps(state | json.loads(old or "{}")), persistent),
            )
            return old is None

    @property
    def number(self) -> int:
        """The key that the agent's memories carry."""
        return int(self._read("number"))

    @property
    def state(self) -> dict[str, Any]:
        """A copy of the agent's state."""
        return dict(json.loads(self._read("state")))

    @state.setter
    def state(self, state: dict[str, Any]) -> None:
        self._write("state", state)

    @property
    def types(self) -> dict[str, Any]:
        """The Godot types of the state's entries, by their places. Only a node reads them."""
        return dict(json.loads(self._read("types")))

    @types.setter
    def types(self, types: dict[str, Any]) -> None:
        self._write("types", types)

    @property
    def typed_keys(self) -> set[str]:
        """The keys of the state that may hold a player's words."""
        return set(map(str, json.loads(self._read("typed_keys"))))

    @typed_keys.setter
    def typed_keys(self, keys: set[str]) -> None:
        self._write("typed_keys", sorted(keys))

    @property
    def directives(self) -> Sequence[Directive]:
        """The Directives that outlast the turn that gave them."""
        return [Directive._of(fields) for fields in json.loads(self._read("directives"))]

    @directives.setter
    def directives(self, directives: Sequence[Directive]) -> None:
        self._write("directives", [directive.to_dict() for directive in directives])

    @property
    def heritage(self) -> Heritage:
        """What the agent has from Souls."""
        return Heritage._of(json.loads(self._read("heritage")))

    @heritage.setter
    def heritage(self, heritage: Heritage) -> None:
        self._write("heritage", heritage.to_dict())

    @property
    def last_speaker(self) -> str:
        """Whose conversation changed last, or "" if there is none."""
        query = "SELECT speaker FROM dialogues WHERE agent = ? ORDER BY number DESC LIMIT 1"
        with self.database.alone() as connection:
            return str(connection.execute(query, (self.number,)).get or "")

    def dialogue(self, speaker: str) -> str:
        """Return the state of the conversation with `speaker`, as JSON."""
        query = "SELECT state FROM dialogues WHERE agent = ? AND speaker = ?"
        with self.database.alone() as connection:
            return str(connection.execute(query, (self.number, speaker)).get or "{}")

    def keep_dialogue(self, speaker: str, state: str) -> None:
        """Store the state of a conversation. Past the limit, the oldest one is dropped."""
        with self.database.transaction() as connection:
            connection.execute(
                "INSERT OR REPLACE INTO dialogues (number, agent, speaker, state) VALUES"
                " ((SELECT ifnull(max(number), 0) + 1 FROM dialogues), :agent, :who, :state);"
                "DELETE FROM dialogues WHERE number IN (SELECT number FROM dialogues"
                " WHERE agent = :agent ORDER BY number DESC LIMIT -1 OFFSET :most)",
                {"agent": self.number, "who": speaker, "state": state, "most": limits.SPEAKERS},
            )

    def _read(self, column: str) -> Any:
        with self.database.alone() as connection:
            value = connection.execute(f"SELECT {column} FROM agents WHERE id = ?", (self._id,)).get
        if value is None:
            raise ForbocError(
                "unknown_agent", f"The agent '{self._id}' was deleted.", "Create it again."
            )
        return value

    def _write(self, column: str, value: object) -> None:
        with self.database.transaction() as connection:
            connection.execute(
                f"UPDATE agents SET {column} = ? WHERE id = ?", (json.dumps(value), self._id)
            )
