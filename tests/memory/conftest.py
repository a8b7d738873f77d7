"""Memory stores on one database, with a clock and a place that tests can move."""

import pytest

from forbocai_py.memory.database import Database
from forbocai_py.memory.ranking import Moment
from forbocai_py.memory.record import Record
from forbocai_py.memory.store import MemoryStore
from forbocai_py.protocol.definitions import MemoryConfig


class Village:
    """Until `embedder` is set, recall is by words alone. A day lasts 100 seconds."""

    def __init__(self):
        self.database = Database(None)
        self.embedder = self.position = None
        self.now = 0

    def memory(self, agent_id="mara", **config):
        record = Record(self.database, agent_id)
        record.create({}, True)
        return MemoryStore(
            record,
            MemoryConfig(**config),
            lambda: self.embedder,
            lambda: Moment(self.now, 100, self.position),
        )


@pytest.fixture
def village():
    made = Village()
    yield made
    made.database.close()
