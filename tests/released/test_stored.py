"""What commit bb84e6b stored opens whole."""

import hashlib
import json
import shutil
from array import array
from contextlib import closing

import apsw
import pytest
from released.stored import EXPECTED, STORED, assert_whole
from serving import http, serving

from forbocai_py import Agent, ForbocError, Law, SoulPolicy, World, inspect_soul
from forbocai_py.cases.case import case_files, read_case
from forbocai_py.economy import journal_format
from forbocai_py.economy.journal import Journal
from forbocai_py.ghost.reports import read_json

SEEDS = {"millbrook": bytes(range(32)), "free-game": bytes(range(32))[::-1]}


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(STORED, tmp_path / "stored")


def contents(agent, shown=bytes):
    """A Soul shows what no other call does: the persona, positions, vectors and unknown fields."""
    soul = agent.export_soul(conversations=True)
    for memory in soul["memories"]:
        memory["embedding"] = hashlib.sha256(shown(array("f", memory["embedding"]))).hexdigest()[
            :16
        ]
    memories = [memory.to_dict() for memory in agent.memory.all()]
    return {"state": agent.get_state(), "memories": memories, "soul": soul}


def held(expected):
    """That release also put private events into Souls."""
    soul = expected["soul"]
    shared = [each for each in soul["memories"] if "private" not in each.get("metadata", {})]
    kept = {key: expected[key] for key in ("state", "memories")}
    return kept | {"soul": soul | {"memories": shared}}


@pytest.mark.parametrize("name", ["slot1.minds", "world.db"])
def test_a_save_from_python(stored, name):
    expected = EXPECTED[name]
    with World(stored / name) if name == "world.db" else World() as world:
        if name != "world.db":
            world.load_slot(stored / name)
        assert world.game_time == expected["clock"]
        for who in ("borin", "hale", "wren", "millbrook/zoë"):
            # A Directive lasts only while its law exists.
            agent = Agent.create(id=who, world=world, laws=[Law(name="Alarm", when="false")])
            assert_whole(contents(agent), held(expected[who]))
            directive = agent.decide("Hello").thought.directive
            assert_whole(directive and directive.to_dict(), expected[who]["directive"])


@pytest.mark.parametrize("name", ["autosave", "snapshot"])
def test_a_save_from_godot(stored, name):
    expected = EXPECTED["game"][name]
    with World(stored / "autosave.db") if name == "autosave" else World() as world:
        if name == "snapshot":
            world.restore((stored / "snapshot.bin").read_bytes())
        assert world.game_time == expected["clock"]
        for who in ("borin", "hale", "probe.tscn:Town/Camp/Agent"):
            # Godot hashed each vector as hexadecimal text.
            found = contents(Agent.create(id=who, world=world), lambda v: bytes(v).hex().encode())
            assert_whole(found["state"], expected[who]["state"])
            assert_whole(found["soul"]["memories"], expected[who]["soul"]["memories"])


@pytest.mark.parametrize("name", ["signed.soul", "signed.car", "unsigned.soul"])
def test_a_soul(stored, name):
    with World(day_length=1200) as world:
        world.game_time = 50_000
        agent = Agent.from_soul(stored / name, policy=SoulPolicy(accept_state=["*"]), world=world)
        assert_whole(contents(agent), held(EXPECTED[name]))
    assert_whole(inspect_soul(stored / name).to_dict(), EXPECTED[name]["report"])


def test_the_servers_database_and_a_file_of_laws(stored):
    expected = EXPECTED["forboc-cloud.db"]
    (stored / "forboc-cloud.db").rename(stored / "cloud.db")
    with serving(stored) as server:

        def ask(role, path, body=None, game="millbrook"):
            key = f"fai_{role}_{SEEDS[game].hex()}"
            return http(server, key, "POST" if body else "GET", path, body).json()

        accounts = {game: ask("publish", "/v1/account", game=game) for game in SEEDS}
        assert_whole(accounts, expected["accounts"])
        assert_whole([ask("publish", f"/v1/laws/{n}") for n in (1, 2, 3)], expected["versions"])
        assert_whole(ask("play", "/v1/manifest"), expected["manifest"])
        ask("publish", "/v1/laws", json.loads((stored / "laws.json").read_bytes()))
        assert_whole(ask("publish", "/v1/laws/4"), EXPECTED["laws.json"])


def test_a_journal_with_no_version_keeps_its_payments_and_gains_one(stored):
    quotes = EXPECTED["payments.db"]["quotes"]
    for _ in range(2):
        with closing(Journal(stored / "payments.db")) as journal:
            done, interrupted = (journal.get(quote["id"]) for quote in quotes)
            assert done.receipt.signature == EXPECTED["payments.db"]["receipt"]["signature"]
            assert [each.quote.credits for each in journal.out(interrupted.purse)] == [70]
            assert journal.rival(done.purse, "another aim", done.once) == done
    with closing(apsw.Connection(str(stored / "payments.db"))) as connection:
        assert connection.pragma("user_version") == len(journal_format.MIGRATIONS)


def test_a_later_journal_and_another_database_are_refused_untouched(stored):
    Journal(stored / "payments.db").close()
    with closing(apsw.Connection(str(stored / "payments.db"))) as connection:
        connection.pragma("user_version", len(journal_format.MIGRATIONS) + 1)
    for name, code in (("payments.db", "newer_journal"), ("world.db", "damaged_journal")):
        before = (stored / name).read_bytes()
        with pytest.raises(ForbocError, match=code):
            Journal(stored / name)
        assert (stored / name).read_bytes() == before


def test_regression_cases_and_a_ghosts_report():
    files = case_files(STORED / "game")
    assert len(files) == 3
    for file in files:
        assert_whole(read_case(file).to_dict() | {"format": 1}, json.loads(file.read_bytes()))
    (run,) = read_json(STORED / "ghost.json").runs
    assert (run.outcome, bool(run.dialogue)) == ("talked", True)
