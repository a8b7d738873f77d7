"""The World: every agent's stored data and the game clock, saved and loaded as one."""

import io
import json
import os
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, closing
from pathlib import Path
from typing import Annotated, Self

import apsw
from pydantic import Field

from .cortex.runtime import Runtime
from .logic.bridge import Bridge
from .memory import saves
from .memory.database import Database, copy
from .protocol.base import Model
from .protocol.definitions import AgentSpec
from .protocol.errors import ForbocError, closed, file_errors
from .turn.mind import Mind


class _Clock(Model):
    day_length: Annotated[float, Field(gt=0)] = 1
    game_time: float = 0


class World:
    """Agents that share a World are saved together. With a `path`, each write is kept at once.

    `day_length` is the seconds in a game day, by which memories decay.
    """

    def __init__(
        self, path: str | os.PathLike[str] | None = None, *, day_length: float = 86_400
    ) -> None:
        self._day_length = _Clock(day_length=day_length).day_length
        self._database = Database(None if path is None else Path(path))
        self._minds: dict[str, Mind] = {}
        self._game_time: float | None = None
        self._read_clock()

    @property
    def game_time(self) -> float:
        """The time in seconds. Until it is set, it is the Unix time."""
        return time.time() if self._game_time is None else self._game_time

    @game_time.setter
    def game_time(self, seconds: float) -> None:
        self._game_time = _Clock(game_time=seconds).game_time
        self._write_clock()

    def new_game(self) -> None:
        """Forget everything. Agents start again, and a clock that was set goes back to 0."""
        self._replace(saves.blank(), None if self._is_real else 0.0)

    def save_slot(self, path: str | os.PathLike[str]) -> None:
        """Write every agent and the clock to a file. An older file stays whole if this fails."""
        with closing(self._moment()) as moment:
            saves.write_slot(moment, Path(path))

    def load_slot(self, path: str | os.PathLike[str]) -> None:
        """Go back to a saved moment. Pending turns are cancelled. A bad file changes nothing."""
        self._replace(saves.opened(Path(path), path))

    def snapshot(self) -> bytes:
        """Return what `save_slot` would write, for a game's own save file."""
        with closing(self._moment()) as moment, file_errors("the snapshot"), io.BytesIO() as file:
            saves.write(moment, file)
            return file.getvalue()

    def restore(self, snapshot: bytes) -> None:
        """Do as `load_slot` does, from a snapshot."""
        self._replace(saves.opened(io.BytesIO(snapshot), "The snapshot"))

    def delete_agent(self, agent_id: str) -> None:
        """Erase an agent's state and memories. One that is in use starts again."""
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM agents WHERE id = ?", (agent_id,))
            if mind := self._minds.get(agent_id):
                mind.abandon()
                mind.enter()

    def close(self) -> None:
        """End pending turns and close the database."""
        for agent_id in list(self._minds):
            self._leave(agent_id)
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_details: object) -> None:
        self.close()

    @property
    def _is_real(self) -> bool:
        """Whether the time is the real one, and not a game's."""
        return self._game_time is None

    def _stored_ids(self) -> list[str]:
        with self._database.alone() as connection:
            return [str(row[0]) for row in connection.execute("SELECT id FROM agents ORDER BY id")]

    def _join(
        self,
        spec: AgentSpec,
        bridge: Bridge,
        runtime: Runtime,
        on_birth: Callable[[Mind], None] | None = None,
    ) -> Mind:
        with self._database.alone():
            if spec.id in self._minds:
                raise ForbocError(
                    "duplicate_agent_id",
                    f"An agent with the id '{spec.id}' is already in this world.",
                    "Give each agent its own id, or close the other first.",
                )
            mind = Mind(
                spec, bridge, runtime, self._database, lambda: (self.game_time, self._day_length)
            )
            mind.on_birth = on_birth
            mind.enter()
            self._minds[spec.id] = mind
            return mind

    def _leave(self, agent_id: str) -> None:
        if mind := self._minds.pop(agent_id, None):
            mind.catch_up()
            mind.release()
            mind.queue.stop_all(closed())

    def _moment(self) -> apsw.Connection:
        with self._database.alone():
            for mind in list(self._minds.values()):
                mind.catch_up()
            self._write_clock()
            return self._database.moment()

    def _replace(
        self, source: AbstractContextManager[apsw.Connection], start: float | None = None
    ) -> None:
        """`start` is the time, if the `source` has no clock."""
        with source as saved, self._database.alone() as connection:
            for mind in self._minds.values():
                mind.abandon()
            copy(saved, connection)
            self._read_clock()
            if self._game_time is None and start is not None:
                self.game_time = start
            for mind in self._minds.values():
                mind.enter()

    def _drop_passing_agents(self) -> None:
        """Erase the agents that are not persistent. Their nodes went with the last run."""
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM agents WHERE NOT persistent")

    def _drop_absent(self, pattern: str) -> None:
        """Erase the agents that are not in use and whose ids match a GLOB `pattern`."""
        with self._database.transaction() as connection:
            connection.execute(
                "DELETE FROM agents WHERE id GLOB ? AND id NOT IN (SELECT value FROM json_each(?))",
                (pattern, json.dumps(list(self._minds))),
            )

    def _read_clock(self) -> None:
        with self._database.alone() as connection:
            query = "SELECT value FROM world WHERE key = 'gameTime'"
            self._game_time = connection.execute(query).get

    def _write_clock(self) -> None:
        with self._database.transaction() as connection:
            query = "INSERT OR REPLACE INTO world VALUES ('gameTime', ?)"
            connection.execute(query, (self._game_time,))
