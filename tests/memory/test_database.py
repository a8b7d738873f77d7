"""The working database: transactions, a full disk and sudden death."""

import random
import subprocess
import sys
import time
from contextlib import closing, suppress

import apsw
import pytest

from forbocai_py import Agent, World
from forbocai_py.memory.database import Database
from forbocai_py.memory.record import Record
from forbocai_py.protocol.errors import ForbocError
from forbocai_py.protocol.messages import Directive


def test_a_block_that_raises_is_undone_also_inside_another(village):
    memory, database = village.memory(), village.database
    with suppress(KeyError), database.transaction():
        memory.store("undone")
        raise KeyError
    with database.transaction():
        memory.store("kept")
        with suppress(KeyError), database.transaction():
            memory.store("undone")
            raise KeyError
    assert [found.text for found in memory.recall("kept undone", floor=0)] == ["kept"]


def test_a_key_is_new_only_once_also_after_a_restart(tmp_path):
    with closing(Database(tmp_path / "world.db")) as database:
        assert [database.first_time(key) for key in "aba"] == [True, True, False]
    with closing(Database(tmp_path / "world.db")) as database:
        assert not database.first_time("b")


def test_a_returning_agent_keeps_its_record_and_gains_new_keys(village):
    record = Record(village.database, "mara")
    assert record.create({"gold": 1}, True)
    record.state = {"gold": 7}
    record.directives = [Directive(content="Sulk", expires_at=5)]
    assert not record.create({"gold": 1, "hp": 2.0}, True)
    assert repr(record.state) == "{'gold': 7, 'hp': 2.0}"
    assert record.directives == [Directive(content="Sulk", expires_at=5)]


def test_a_closed_database_says_so(village):
    memory = village.memory()
    village.database.close()
    with pytest.raises(ForbocError, match=r"^closed"):
        memory.store("Too late")


def test_a_missing_folder_is_a_file_error(tmp_path):
    with pytest.raises(ForbocError, match="file_error"):
        Database(tmp_path / "absent" / "world.db")


@pytest.mark.parametrize("foreign", [True, False])
def test_a_file_that_is_not_ours_is_left_untouched(tmp_path, foreign):
    path = tmp_path / "world.db"
    if foreign:
        with closing(apsw.Connection(str(path))) as connection:
            connection.execute("CREATE TABLE scores (points)")
    else:
        path.write_bytes(b"not a database" * 100)
    before = path.read_bytes()
    with pytest.raises(ForbocError, match="damaged_save"):
        Database(path)
    assert path.read_bytes() == before


def test_a_full_disk_loses_nothing_and_the_next_write_works(village):
    memory = village.memory()
    with village.database.alone() as connection:
        connection.pragma("max_page_count", connection.pragma("page_count") + 20)
    stored = []
    with pytest.raises(ForbocError, match="disk_full"):
        for index in range(100):
            stored.append(memory.store(f"entry {index} " * 500))
    assert stored and memory.all() == stored
    connection.pragma("max_page_count", 100_000)
    memory.store("room again")
    assert memory.recall("room")[0].text == "room again"


WRITER = """
import itertools, sys
from forbocai_py import Agent, MemoryConfig, World

world = World(sys.argv[1])
agent = Agent.create(id="mara", world=world, memory=MemoryConfig(max_memories=1_000_000))
first = len(agent.memory) + 1
for count in itertools.count(first):
    agent.memory.store(f"entry{count}")
    agent.set_state({"count": count})
    if (count - first) % 20 == 0:
        world.save_slot(sys.argv[2])
    print(count, flush=True)
"""


def test_a_killed_process_loses_no_acknowledged_write(tmp_path):
    working, slot, moments = tmp_path / "world.db", tmp_path / "slot.save", random.Random(1)
    for _ in range(6):
        command = [sys.executable, "-c", WRITER, working, slot]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as writer:
            first = writer.stdout.readline()
            time.sleep(moments.uniform(0, 0.2))
            assert writer.poll() is None
            writer.kill()
            acknowledged = int((first + writer.stdout.read()).split("\n")[-2])
        with World(working) as world:
            agent = Agent.create(id="mara", world=world)
            kept = [memory.text for memory in agent.memory.all()]
            assert kept[:acknowledged] == [f"entry{n + 1}" for n in range(acknowledged)]
            assert agent.get_state()["count"] >= acknowledged
            assert agent.memory.recall(kept[-1])[0].text == kept[-1]
        with World() as world:
            world.load_slot(slot)
            assert len(Agent.create(id="mara", world=world).memory) >= acknowledged - 20
