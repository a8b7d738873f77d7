"""Lore files, and memories that repeat, replace or outlast others."""

import re

import apsw
import pytest

from forbocai_py import Agent, ForbocError, Lore, MemoryConfig, World
from forbocai_py.memory import lore, migrations

ROWS = ["Odile (role: mayor; home: the hall)", "Pell (role: thief, mostly; home: the docks)"]
TABLE = 'Name,Role,Home\nOdile,mayor,the hall\nPell,"thief, mostly",the docks\n'


def read(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    return lore.book(Lore.from_file(tmp_path / name)).texts


@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        "\ufeff" + TABLE.replace("\n", "\r\n"),
        "People of the town,,\n,,\n" + TABLE + ",,\n",
        "People of the town\n\n" + TABLE,
        f"```csv\n{TABLE}```\n",
        'Role,Home,Name\nmayor,the hall,Odile\n"thief, mostly",the docks,Pell\n',
        "NAME;ROLE;HOME\nOdile;mayor;the hall\n\nPell;thief, mostly;the docks",
        "Name\tRole\tHome\nOdile\tmayor\tthe hall\nPell\tthief, mostly\tthe docks\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text):
    assert read(tmp_path, "people.CSV", text.encode()) == ROWS


@pytest.mark.parametrize(
    "header", ["Name,Price,,Stock\n,Buy,Sell,", ",Price,,Stock\nName,Buy,Sell,"]
)
def test_a_header_of_two_rows_titles_every_column(tmp_path, header):
    found = read(tmp_path, "wares.csv", f"{header}\nSword,100,40,3\n".encode())
    assert found == ["Sword (buy price: 100; sell price: 40; stock: 3)"]


def test_an_untitled_column_does_not_make_a_header_of_the_first_row(tmp_path):
    found = read(tmp_path, "people.csv", b"Name,Role,\nOdile,mayor,kind\nPell,thief,\n")
    assert found == ["Odile (role: mayor; kind)", "Pell (role: thief)"]


def test_markdown_loses_its_marks_and_keeps_its_topics(tmp_path):
    text = b"# The mill\n\nIt burned\n**twice**.\n<!-- todo -->\n- See the [mill pond](pond.md).\n"
    assert read(tmp_path, "a.md", text) == ["The mill: It burned twice.", "See the mill pond."]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Zoë".encode("cp1252"), "UTF-8"),
        ("A".encode("utf-16"), "UTF-8"),
        (b"a" * 10**6 + b"a", "MB"),
    ],
    ids=["cp1252", "utf-16", "large"],
)
def test_a_file_that_cannot_be_read_says_why(tmp_path, content, cause):
    with pytest.raises(ForbocError, match=f"invalid_lore.*{cause}"):
        read(tmp_path, "a.txt", content)


def test_near_duplicates_merge_and_differences_stay(cortex):
    memory = Agent.create(cortex).memory
    memory.store("The wolf killed 3 sheep", importance=0.9)
    for text in ["the wolf just killed 3 sheep!", "The wolf killed 4 sheep"]:
        memory.store(text, importance=0.2)
    assert [each.importance for each in memory.all()] == [0.9, 0.2]


@pytest.mark.parametrize(
    "text",
    [
        "Mary (Ann) stole the silver cup from the temple",
        "the player owes me twenty (five) gold coins",
        "The miller (almost) burnt the barn down last night",
    ],
)
def test_one_more_word_makes_another_memory(cortex, text):
    memory = Agent.create(cortex).memory
    texts = [re.sub(r" \(.*\)", "", text), re.sub(r"[()]", "", text)]
    for each in texts:
        memory.store(each)
    assert [each.text for each in memory.all()] == texts


def test_a_newer_fact_outranks_the_one_it_replaces(cortex):
    memory = Agent.create(cortex).memory
    for text in ["Mira lives in Oakvale", "Tom lives in Karn", "Mira moved to Dunmere"]:
        memory.store(text)
    assert memory.recall("Where does Mira live?")[0].text == "Mira moved to Dunmere"


def test_a_pinned_memory_is_never_pruned():
    memory = Agent.create(memory=MemoryConfig(max_memories=2)).memory
    memory.store("An oath", importance=0, pinned=True)
    for number in range(4):
        memory.store(f"Day {number}")
    assert [each.text for each in memory.all()] == ["An oath", "Day 3"]


def test_a_database_of_format_1_opens_whole(tmp_path):
    old = apsw.Connection(str(tmp_path / "old.db"))
    old.execute(migrations.MIGRATIONS[0])
    old.pragma("application_id", migrations.APPLICATION_ID)
    old.pragma("user_version", 1)
    old.execute("""INSERT INTO agents VALUES (1, 'mara', '{"gold": 7}', '[]', 1)""")
    old.execute(
        "INSERT INTO memories (agent, type, importance, timestamp, text, metadata)"
        " VALUES (1, 'experience', 0.9, 5, 'A wolf came', '{}')"
    )
    old.close()
    with World(tmp_path / "old.db") as world:
        mara = Agent.create(id="mara", world=world)
        (found,) = mara.memory.recall("wolf")
        assert (mara.get_state()["gold"], found.text, found.pinned) == (7, "A wolf came", False)
