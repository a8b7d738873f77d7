"""The effects of actions that the game has done. None is dropped because the disk is full."""

from ..logic.effects import Change, apply
from ..memory.database import Database
from ..memory.record import Record
from ..protocol.errors import ForbocError
from ..protocol.messages import Directive
from ..turn.mind import commit
from .rpc import Params

_DISK_ERRORS = ("disk_full", "file_error")


class Commits:
    """What cannot be stored is owed, and the agent does nothing more until it has been."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._owed: dict[str, list[Params]] = {}

    def add(self, params: Params) -> ForbocError | None:
        """Store the effects in a `commit` message, or return why they must wait."""
        with self._database.alone():
            self._owed.setdefault(params["agent"], []).append(params)
            try:
                self.settle(params["agent"])
            except ForbocError as error:
                if error.code not in _DISK_ERRORS:
                    raise
                return error
        return None

    def state(self, record: Record, agent_id: str) -> Params:
        """Return the agent's state, as it is once all that is owed has been stored."""
        with self._database.alone():
            owed = [change for each in self._owed.get(agent_id, ()) for change in _changes(each)]
            return apply(record.state, owed) if owed else record.state

    def settle(self, agent_id: str | None = None) -> None:
        """Store what is owed to one agent, or to all. Raises if the disk still refuses."""
        with self._database.alone():
            for each in list(self._owed) if agent_id is None else [agent_id]:
                while self._owed.get(each):
                    self._store_oldest(each)
                self._owed.pop(each, None)

    def require_room(self, agent_id: str, key: str) -> None:
        """Raise unless an action's effects could be stored now."""
        self.settle(agent_id)
        self._database.first_time(key)

    def drop(self, agent_id: str | None = None) -> None:
        """Forget what is owed to one agent, or to all, whose data has been replaced."""
        with self._database.alone():
            for each in list(self._owed) if agent_id is None else [agent_id]:
                self._owed.pop(each, None)

    def _store_oldest(self, agent_id: str) -> None:
        params = self._owed[agent_id].pop(0)
        effects, record = params["effects"], Record(self._database, agent_id)
        directives = [Directive._of(directive) for directive in effects["directives"]]
        try:
            commit(record, params["turn"], _changes(params), directives, effects["step"])
        except ForbocError as error:
            if error.code in _DISK_ERRORS:
                self._owed[agent_id].insert(0, params)
            raise


def _changes(params: Params) -> list[Change]:
    return [Change._of(change) for change in params["effects"]["changes"]]
