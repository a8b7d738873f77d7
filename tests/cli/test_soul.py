import json
from pathlib import Path

import pytest
from kubo import TOKEN

from forbocai_py import ActionSpec, Agent, Parameter, World


@pytest.fixture
def soul(forbocai, tmp_path):
    with World(day_length=1200) as world:
        world.game_time = 60
        state = {"gold": 10, "inventory": ["rope"]}
        Agent.create(initial_state=state, id="borin", world=world).memory.store("I was cheated")
        world.save_slot(tmp_path / "town.save")
    who = ["--agent", "borin", "--name", "Borin", "--persona", "A merchant.\nSignature: valid"]
    assert forbocai("soul", "export", tmp_path / "town.save", tmp_path / "b.soul", *who).status == 0
    return tmp_path / "b.soul"


def test_a_soul_goes_from_a_save_to_a_chat(forbocai, cortex, soul, tmp_path):
    imported = forbocai("soul", "import", soul, tmp_path / "chat.save")
    assert ("gained: 1" in imported.out, "Embedded 1 of 1" in imported.err) == (True, True)
    chat = forbocai("chat", "--model=none", "--save", tmp_path / "chat.save", stdin=b"Who are you?")
    assert "Borin: " in chat.out


def test_it_is_signed_shown_and_found_tampered(forbocai, soul, tmp_path):
    assert "\nSignature: valid" not in forbocai("soul", "show", soul).out
    address = forbocai("soul", "keygen", "--key", tmp_path / "key.json").out.strip()
    forbocai("soul", "sign", soul, "--key", tmp_path / "key.json")
    shown = forbocai("soul", "show", soul, "--trust", address)
    assert (shown.status, f"Signature: valid, by {address}" in shown.out) == (0, True)
    soul.write_bytes(soul.read_bytes().replace(b'"gold":10', b'"gold":99'))
    shown = forbocai("soul", "show", soul, "--json")
    assert (shown.status, json.loads(shown.out)["signature"]) == (1, "tampered")


def test_a_dry_run_leaves_the_save_and_a_merge_changes_it(forbocai, soul, tmp_path):
    soul.write_bytes(soul.read_bytes().replace(b'"gold":10', b'"gold":30'))
    before = (save := tmp_path / "town.save").read_bytes()
    merge = ["soul", "merge", soul, save, "--rule=gold=average", "--embedding-model=none", "--json"]
    assert "Use --agent with: borin." in forbocai(*merge).err
    merge.append("--agent=borin")
    assert json.loads(forbocai(*merge, "--dry-run").out)["changes"] == {"gold": 20}
    assert save.read_bytes() == before
    assert [json.loads(forbocai(*merge).out)["changes"] for _ in range(2)] == [{"gold": 20}, {}]


def test_it_is_published_and_fetched(forbocai, kubo, soul, tmp_path, monkeypatch):
    monkeypatch.setenv("FORBOCAI_IPFS_TOKEN", TOKEN)
    published = forbocai("soul", "publish", soul, "--api", kubo.api)
    assert "public" in published.err
    forbocai("soul", "fetch", published.out.strip(), tmp_path / "back", "--gateway", kubo.gateway)
    assert (tmp_path / "back").read_bytes() == soul.read_bytes()


def test_typed_words_and_private_events_are_not_published_unasked(forbocai, tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_: tmp_path / "data")
    with World() as world:
        Agent.create(id="chat", world=world).process("I live at 12 Elm Street")
        world.save_slot(save := tmp_path / "town.save")
    forbocai("soul", "export", save, file := tmp_path / "chat.soul")
    assert b"Elm" not in file.read_bytes()
    forbocai("soul", "export", save, file, "--conversations")
    assert "--conversations" in forbocai("soul", "publish", file).err
    assert not (tmp_path / "data").exists()
    assert forbocai("soul", "publish", file, "--conversations").status == 0
    file.write_bytes(file.read_bytes().replace(b'"heard"', b'"private"'))
    assert "private event" in forbocai("soul", "publish", file, "--conversations").err


def test_typed_words_in_the_state_stay_in_the_save(forbocai, tmp_path):
    naming = ActionSpec(type="NAME", parameters=[Parameter(name="name")], effects=["pet = name"])
    with World() as world:
        agent = Agent.create(None, "", {"post": "gate"}, [naming], id="chat", world=world)
        agent.choose("NAME", {"name": "Jane Doe"})
        world.save_slot(save := tmp_path / "town.save")
    file = tmp_path / "chat.soul"
    assert "words: pet." in forbocai("soul", "export", save, file).err
    assert (b"Jane" in file.read_bytes(), b'"gate"' in file.read_bytes()) == (False, True)
    forbocai("soul", "export", save, file, "--conversations")
    assert json.loads(file.read_bytes())["state"]["pet"] == "Jane Doe"


def test_an_older_save_does_not_say_what_was_typed_so_its_text_stays(forbocai, tmp_path):
    save = Path(__file__).parents[1] / "released" / "bb84e6b" / "slot1.minds"
    states = []
    for options in ([], ["--conversations"]):
        forbocai("soul", "export", save, tmp_path / "b.soul", "--agent", "borin", *options)
        states.append(json.loads((tmp_path / "b.soul").read_bytes())["state"])
    assert [bool(state["inventory"]) for state in states] == [False, True]
    assert states[0]["gold"] == states[1]["gold"]
