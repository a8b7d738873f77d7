"""`forbocai cloud` and `forbocai serve`."""

import json
import re

import pytest


@pytest.fixture
def cloud(forbocai, brain, monkeypatch):
    monkeypatch.setenv("FORBOCAI_DATABASE", str(brain.database))
    monkeypatch.setenv("FORBOCAI_API_URL", brain.url)
    monkeypatch.delenv("FORBOCAI_PUBLISH_KEY", raising=False)
    return lambda *arguments: forbocai("cloud", *arguments)


def test_a_game_is_added_published_rolled_back_and_given_credits(cloud, monkeypatch, tmp_path):
    play, publish = re.findall(r"fai_\w+", cloud("add-game", "Tavern", "--credits", 5).out)
    assert "already a game" in cloud("add-game", "tavern").err
    assert "FORBOCAI_PUBLISH_KEY is not set" in cloud("versions").err
    monkeypatch.setenv("FORBOCAI_PUBLISH_KEY", play)
    assert "This is a play key" in cloud("versions").err
    monkeypatch.setenv("FORBOCAI_PUBLISH_KEY", publish)
    for action, encoding in (("FLEE", "utf-8-sig"), ("ATTACK", "utf-16")):
        release = {"sets": [{"name": "hale", "laws": [{"action": action}]}]}
        (file := tmp_path / "laws.JSON").write_text(json.dumps(release), encoding=encoding)
        assert cloud("publish", file, "--note", f"Now {action}\n\x1b[2J").status == 0
    assert "already has these laws" in cloud("publish", file).out
    assert "Version 1 is live" in cloud("rollback").out
    assert re.search(r"2 .* Now ATTACK \[2J\n +1 live .* Now FLEE", cloud("versions").out)
    assert "Games use their own laws" in cloud("rollback", 0).out
    assert "has 1,005 credits" in cloud("grant", "tavern", 1000).out
    assert "invalid_input" in cloud("grant", "tavern", 10**30).err
    assert "Tavern: version 0, 0 credits used, 1,005 left" in cloud("games").out
    fresh = cloud("new-key", "tavern", "publish", "--revoke-others").out.strip()
    assert "does not know this key" in cloud("versions").err
    monkeypatch.setenv("FORBOCAI_PUBLISH_KEY", fresh)
    assert cloud("versions").status == 0


def test_a_new_game_is_capped_unless_its_owner_says_otherwise(cloud):
    assert "may spend 100,000 credits" in cloud("add-game", "plain").out
    cloud("add-game", "generous", "--unlimited")
    assert "do not go together" in cloud("add-game", "both", "--unlimited", "--credits", 1).err
    listed = cloud("games").out
    assert "plain: version 0, 0 credits used, 100,000 left" in listed
    assert "generous: version 0, 0 credits used, no limit" in listed


def test_mistakes_are_named(cloud, forbocai, brain, tmp_path):
    (file := tmp_path / "laws.json").write_text("{")
    assert "is not JSON" in cloud("publish", file).err
    assert "has no project.godot" in cloud("publish", tmp_path).err
    assert "cannot be a game's name" in cloud("add-game", "my game").err
    assert "no game 'nobody'" in cloud("grant", "nobody", 1).err
    assert "needs none" in cloud("grant", brain.add_game().name, 1).err
    assert "no database" in cloud("games", "--database", tmp_path / "typo.db").err
    assert "Cannot listen" in forbocai("serve", "--port", brain.url.rpartition(":")[2]).err
    assert "http://" in forbocai("serve", "--speech-url", "127.0.0.1").err
