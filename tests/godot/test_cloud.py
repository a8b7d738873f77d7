"""A real game, a real Cloud Brain, and laws published from real scenes."""

import os
import shutil
import subprocess
import sys

import psutil
import pytest
from serving import http, publish

from forbocai_py import Law

child_only = pytest.mark.parametrize("game", ["child_process"], indirect=True)
SCENE = """[gd_scene format=3]
[ext_resource type="Script" path="res://addons/forbocai/nodes/forboc_agent.gd" id="1"]
[ext_resource type="Script" path="res://addons/forbocai/resources/forboc_law.gd" id="2"]
[sub_resource type="Resource" id="law"]
script = ExtResource("2")
when = "hp < 5"
line = "Help!"
[node name="Npc" type="Node"]
[node name="Agent" type="Node" parent="."]
script = ExtResource("1")
agent_id = "cook"
laws = Array[ExtResource("2")]([SubResource("law")])
[node name="Nameless" type="Node" parent="."]
script = ExtResource("1")
"""
LEVEL = """[gd_scene format=3]
[ext_resource type="PackedScene" path="res://npc.tscn" id="1"]
[node name="Level" type="Node"]
[node name="Npc" parent="." instance=ExtResource("1")]
[node name="Agent" parent="Npc" index="0"]
laws = []
{more}
[editable path="Npc"]
"""


def test_published_laws(game, brain):
    ours = brain.add_game(credits=2)
    publish(ours, [Law(when="hp < 15 and place", action="ATTACK")], "guard")
    game.play("cloud", "published_laws_run_until_credits_run_out", url=ours.url, key=ours.play)
    assert ours.now().credits == 0


@child_only
def test_speech(game, brain, provider):
    ours = brain.add_game()
    provider.plays.append(["Cloud ", "words."])
    game.play("cloud", "speech_needs_the_player_s_consent", url=ours.url, key=ours.play)
    assert len(provider.requests) == 1


@child_only
def test_a_publish_key(game, brain):
    ours = brain.add_game()
    game.play("cloud", "a_publish_key_is_refused", url=ours.url, key=ours.publish)


@child_only
def test_a_game_with_no_server_loads_no_network_code_and_opens_no_connection(game):
    with game.start("--", "cloud", "play_offline_and_wait", "{}") as process:
        try:
            assert any("PLAYED" in line for line in process.stdout)
            (core,) = psutil.Process(process.pid).children()
            assert (
                core.net_connections("inet")
                == psutil.Process(process.pid).net_connections("inet")
                == []
            )
            assert not [
                each.path
                for each in core.memory_maps()
                if "_ssl" in each.path or "solders" in each.path
            ]
        finally:
            process.kill()


def test_the_command_publishes_every_scene_in_every_language(project, brain, tmp_path):
    ours, folder = brain.add_game(), tmp_path / "mon jeu"
    shutil.copytree(project, folder, ignore=shutil.ignore_patterns("runtime"))
    (folder / "npc.tscn").write_text(SCENE)
    (folder / "level.tscn").write_text(LEVEL.format(more=""))
    po = 'msgid ""\nmsgstr "Language: fr\\n"\n\nmsgid "Help!"\nmsgstr "À moi !"\n'
    (folder / "fr.po").write_text(po, encoding="utf-8")
    with (folder / "project.godot").open("a") as settings:
        settings.write(f'[forboc]\ncloud/api_url="{ours.url}"\ncloud/api_url.editor=""\n')
        settings.write("[internationalization]\n")
        settings.write('locale/translations=PackedStringArray("res://fr.po")\n')

    def run():
        home = dict.fromkeys(("XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(tmp_path))
        return subprocess.run(
            [sys.executable, "-m", "forbocai_py", "cloud", "publish", folder, "--note", "First"],
            env=os.environ | home | {"FORBOCAI_PUBLISH_KEY": ours.publish},
            capture_output=True,
            text=True,
            check=False,
        )

    assert "both go by 'cook', but their laws differ" in run().stderr
    (folder / "level.tscn").write_text(LEVEL.format(more='law_set = "lawless"'))
    said = run()
    assert "Left out Nameless in res://npc.tscn" in said.stdout, said
    assert "Version 1 is live" in said.stdout
    sets = http(ours, "publish", "GET", "/v1/laws/1").json()["sets"]
    found = [(s["name"], s["locale"], [law["line"] for law in s["laws"]]) for s in sets]
    assert found == [("cook", "en", ["Help!"]), ("cook", "fr", ["À moi !"]), ("lawless", "en", [])]
