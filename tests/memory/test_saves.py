"""Slots, snapshots and migrations."""

import errno
import io
import os
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import apsw
import pytest

from forbocai_py import Agent, ForbocError, World
from forbocai_py.memory import migrations, saves
from forbocai_py.memory.database import Database


@pytest.fixture(params=["in memory", "on disk"])
def world(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("working") / "world.db"
    with World(path if request.param == "on disk" else None) as made:
        yield made


@pytest.fixture
def mara(world):
    agent = Agent.create(id="mara", world=world, initial_state={"gold": 1})
    agent.memory.store("The well is dry")
    return agent


def texts(agent):
    return [memory.text for memory in agent.memory.all()]


def altered(snapshot, folder, statement):
    """Return `snapshot` after running SQL on the database inside it."""
    with zipfile.ZipFile(io.BytesIO(snapshot)) as archive:
        path = archive.extract("world.db", folder)
    with closing(apsw.Connection(path)) as connection:
        connection.execute(statement).fetchall()
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.write(path, "world.db")
    return packed.getvalue()


def test_loading_an_earlier_slot_forgets_what_came_later(world, mara, tmp_path):
    slot = tmp_path / "mes parties é" / "slot 1.save"
    world.game_time = 10
    world.save_slot(slot)
    world.game_time = 99
    mara.memory.store("A thief stole the lamp")
    mara.set_state({"gold": 0})
    assert mara.memory.recall("thief")
    world.load_slot(slot)
    assert (world.game_time, mara.get_state()["gold"]) == (10, 1)
    mara.memory.store("The mill burned")
    assert mara.memory.recall("thief") == []
    assert len(mara.memory.recall("well mill")) == 2
    assert list(slot.parent.iterdir()) == [slot]


def test_a_snapshot_holds_agents_that_are_not_loaded(world, mara):
    mara.close()
    with World() as other:
        other.restore(world.snapshot())
        assert texts(Agent.create(id="mara", world=other)) == ["The well is dry"]


def test_a_new_game_starts_agents_again(world, mara):
    mara.set_state({"gold": 50})
    world.new_game()
    assert (mara.memory.recall("well", floor=0), mara.get_state()["gold"]) == ([], 1)


def test_threads_may_save_to_one_slot(world, mara, tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(world.save_slot, [tmp_path / "slot"] * 24))
    world.load_slot(tmp_path / "slot")
    assert texts(mara) == ["The well is dry"]


@pytest.mark.parametrize(
    ("statement", "code"),
    [
        ("PRAGMA user_version = 99", "newer_save"),
        ("PRAGMA user_version = 0", "damaged_save"),
        ("PRAGMA application_id = 7", "damaged_save"),
        ("DROP TABLE applied", "damaged_save"),
        ("ALTER TABLE agents RENAME state TO other", "damaged_save"),
        ("UPDATE agents SET state = '{'", "damaged_save"),
        ("UPDATE memories SET metadata = '[]'", "damaged_save"),
    ],
)
def test_a_bad_save_changes_neither_the_file_nor_the_game(world, mara, tmp_path, statement, code):
    slot = tmp_path / "slot"
    slot.write_bytes(bad := altered(world.snapshot(), tmp_path, statement))
    mara.memory.store("Later")
    with pytest.raises(ForbocError, match=code):
        world.load_slot(slot)
    assert slot.read_bytes() == bad
    assert texts(mara) == ["The well is dry", "Later"]


def test_a_save_that_a_database_tool_rewrote_still_loads(world, mara, tmp_path):
    world.restore(altered(world.snapshot(), tmp_path, "PRAGMA page_size = 1024; VACUUM"))
    assert texts(mara) == ["The well is dry"]


def test_any_cut_or_flipped_byte_is_noticed_or_harmless(tmp_path):
    with World() as world:
        mara = Agent.create(id="mara", world=world)
        mara.memory.store("The well is dry")
        good, slot = world.snapshot(), tmp_path / "slot"
        for place in [*range(40), *range(40, len(good), 97), *range(len(good) - 80, len(good))]:
            slot.write_bytes(good[:place])
            with pytest.raises(ForbocError, match="damaged_save"):
                world.load_slot(slot)
            slot.write_bytes(good[:place] + bytes([good[place] ^ 0xFF]) + good[place + 1 :])
            try:
                world.load_slot(slot)
            except ForbocError as error:
                assert error.code == "damaged_save"
            assert texts(mara) == ["The well is dry"]


def test_a_missing_save_says_so(world, tmp_path):
    with pytest.raises(ForbocError, match="save_not_found"):
        world.load_slot(tmp_path / "absent")


@pytest.mark.parametrize("name", ["", "x" * 300, "a\0b"])
def test_an_unusable_path_is_a_file_error(world, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    for use in (world.save_slot, world.load_slot):
        with pytest.raises(ForbocError, match=r"file_error|save_not_found"):
            use(name)
    assert list(tmp_path.iterdir()) == []


def test_a_full_disk_leaves_the_older_slot_whole(world, mara, tmp_path, monkeypatch):
    def no_room(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    world.save_slot(slot := tmp_path / "slot")
    before = slot.read_bytes()
    mara.memory.store("Later")
    monkeypatch.setattr(os, "fsync", no_room)
    with pytest.raises(ForbocError, match="disk_full"):
        world.save_slot(slot)
    assert (list(tmp_path.iterdir()), slot.read_bytes()) == ([slot], before)


def test_a_working_file_can_be_copied_while_in_use(tmp_path):
    with World(tmp_path / "live.db") as live:
        Agent.create(id="mara", world=live).memory.store("The well is dry")
        saves.copy_working_file(tmp_path / "live.db", tmp_path / "copy.db")
    with World(tmp_path / "copy.db") as copy:
        assert texts(Agent.create(id="mara", world=copy)) == ["The well is dry"]


def release_with(monkeypatch, migration):
    monkeypatch.setattr(migrations, "MIGRATIONS", [*migrations.MIGRATIONS, migration])


def test_an_old_slot_is_migrated_as_it_loads_and_the_file_stays(world, mara, tmp_path, monkeypatch):
    world.save_slot(slot := tmp_path / "slot")
    before = slot.read_bytes()
    release_with(monkeypatch, "ALTER TABLE agents ADD age; UPDATE memories SET type = 'old'")
    with World() as patched:
        patched.load_slot(slot)
        patched.restore(patched.snapshot())
        assert Agent.create(id="mara", world=patched).memory.all()[0].type == "old"
    assert slot.read_bytes() == before


def test_a_save_of_format_3_opens_and_then_keeps_conversations(world, mara, tmp_path):
    undoing = "ALTER TABLE agents DROP types; ALTER TABLE agents DROP typed_keys;"
    undoing += "DROP TABLE dialogues; PRAGMA user_version = 3"
    old = altered(world.snapshot(), tmp_path, undoing)
    world.restore(old)
    mara.override({"dialogue": "Do you want it?"})
    world.restore(world.snapshot())
    assert (texts(mara)[0], mara.get_state()["gold"]) == ("The well is dry", 1)
    assert "Do you want it?" in mara._mind.record.dialogue("player")


def test_a_migration_that_fails_is_undone_whole(tmp_path, monkeypatch):
    Database(path := tmp_path / "world.db").close()
    with monkeypatch.context() as patch:
        release_with(patch, "CREATE TABLE half (x); SELECT * FROM absent")
        with pytest.raises(apsw.SQLError):
            Database(path)
    with closing(apsw.Connection(str(path))) as connection:
        assert connection.pragma("user_version") == len(migrations.MIGRATIONS)
        assert not connection.table_exists("main", "half")


def test_an_older_release_refuses_a_newer_working_file(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        release_with(patch, "CREATE TABLE pets (name)")
        Database(path := tmp_path / "world.db").close()
    before = path.read_bytes()
    with pytest.raises(ForbocError, match="newer_save"):
        Database(path)
    assert path.read_bytes() == before


def test_a_save_holds_its_moment_while_play_goes_on_and_no_forgotten_text(world, tmp_path):
    agent = Agent.create(id="hale", world=world)
    agent.memory.store("Before the save")
    agent.memory.forget(agent.memory.store("Swordfish " * 700).id)
    with closing(world._moment()) as moment:
        agent.memory.store("After the save")
        saves.write_slot(moment, tmp_path / "slot")
    world.load_slot(tmp_path / "slot")
    assert [memory.text for memory in agent.memory.all()] == ["Before the save"]
    with zipfile.ZipFile(tmp_path / "slot") as archive:
        assert b"Swordfish Swordfish" not in archive.read("world.db")


def test_a_save_has_no_word_of_an_agent_that_is_not_persistent(world, mara):
    Agent.create(id="passer", world=world).memory.store("A giraffe went by")
    world._database._connection.execute("UPDATE agents SET persistent = id != 'passer'")
    with zipfile.ZipFile(io.BytesIO(world.snapshot())) as archive:
        saved = archive.read("world.db")
    assert [word in saved for word in (b"well is dry", b"iraff", b"passer")] == [True, False, False]


def test_a_save_clears_away_what_killed_ones_left_long_ago(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    litter = [tmp_path / f".{'a' * 32}.part", tmp_path / "forboc-snapshot-x" / "world.db"]
    others = [tmp_path / f".{'b' * 32}.part", tmp_path / ".mine.part"]
    for path in litter + others:
        path.parent.mkdir(exist_ok=True)
        path.touch()
    for path in (litter[0], litter[1].parent, others[1]):
        os.utime(path, (0, 0))
    with World() as world:
        world.save_slot(tmp_path / "slot.minds")
    assert set(tmp_path.iterdir()) == {*others, tmp_path / "slot.minds"}
