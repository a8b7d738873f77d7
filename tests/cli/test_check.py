"""`forbocai check`, on real Godot and real embeddings, and the case files that it reads."""

import json
import os
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from forbocai_py import ForbocError
from forbocai_py.cases import Case, keep

ROOT = Path(__file__).parents[2]
GODOT = os.environ.get("GODOT") or str(ROOT / ".tools" / "bin" / "godot")
PROJECT = """config_version=5
[autoload]
Forboc="*res://addons/forbocai/link/forboc.gd"
Game="*res://game.gd"
[editor_plugins]
enabled=PackedStringArray("res://addons/forbocai/plugin.cfg")
[forboc]
model="res://missing.gguf"
"""
GAME = """extends Node
func _enter_tree() -> void:
\tFileAccess.open("res://started", FileAccess.WRITE).store_string(Forboc.mode)
"""
SCENE = """[gd_scene format=3]
[ext_resource type="Script" path="res://addons/forbocai/nodes/forboc_agent.gd" id="agent"]
[ext_resource type="Script" path="res://addons/forbocai/nodes/forboc_bridge.gd" id="bridge"]
[ext_resource type="Script" path="res://addons/forbocai/resources/forboc_action.gd" id="action"]
[ext_resource type="Script" path="res://addons/forbocai/resources/forboc_parameter.gd" id="param"]
[ext_resource type="Script" path="res://addons/forbocai/resources/forboc_rule.gd" id="rule"]
[ext_resource type="Script" path="res://game.gd" id="game"]
[sub_resource type="Resource" id="pass"]
script = ExtResource("action")
type = "ALLOW_PASSAGE"
examples = PackedStringArray("Let me through", "Open the gate")
when = "playerHasPass"
[sub_resource type="Resource" id="item"]
script = ExtResource("param")
name = "item"
choices = PackedStringArray("rope", "lantern")
[sub_resource type="Resource" id="trade"]
script = ExtResource("action")
type = "TRADE"
examples = PackedStringArray("I want to buy something", "Sell me a rope")
parameters = Array[ExtResource("param")]([SubResource("item")])
[sub_resource type="Resource" id="open"]
script = ExtResource("rule")
actions = PackedStringArray("TRADE")
require = "not closed"
reason = "SHOP_CLOSED"
[node name="Town" type="Node"]
script = ExtResource("game")
[node name="Agent" type="Node" parent="."]
script = ExtResource("agent")
initial_state = {"closed": false, "hp": 100}
actions = Array[ExtResource("action")]([SubResource("pass"), SubResource("trade")])
[node name="Bridge" type="Node" parent="Agent"]
script = ExtResource("bridge")
rules = Array[ExtResource("rule")]([SubResource("open")])
"""
ROOT_AGENT = """[gd_scene format=3]
[ext_resource type="Script" path="res://addons/forbocai/nodes/forboc_agent.gd" id="agent"]
[ext_resource type="Script" path="res://addons/forbocai/resources/forboc_law.gd" id="law"]
[sub_resource type="Resource" id="flee"]
script = ExtResource("law")
when = "hp < 15"
action = "FLEE"
[node name="Agent" type="Node"]
script = ExtResource("agent")
laws = Array[ExtResource("law")]([SubResource("flee")])
"""


def case(line="Let me through", action="ALLOW_PASSAGE", **fields):
    usual = {"scene": "res://npc.tscn", "node": "Agent", "context": {"playerHasPass": True}}
    return Case(line=line, action=action, **usual | fields)


def reported(path):
    """Return each test's name, with its failure or error."""
    tests = ElementTree.parse(path).iter("testcase")
    return {test.get("name"): next(iter(test), None) for test in tests}


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A fresh clone: Godot has never opened it."""
    folder = tmp_path / "mon jeu à 2 €"
    shutil.copytree(ROOT / "addons" / "forbocai", folder / "addons" / "forbocai")
    files = {"project.godot": PROJECT, "game.gd": GAME, "npc.tscn": SCENE, "root.tscn": ROOT_AGENT}
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    for name in ("XDG_DATA_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    monkeypatch.setenv("GODOT", GODOT)
    return folder


def test_cases_pass_on_a_fresh_clone_without_starting_the_game(forbocai, project, monkeypatch):
    refused = {"context": {"playerHasPass": False}, "reason": "CONDITION_NOT_MET"}
    rope = {"action": "TRADE", "payload": {"item": "rope"}}
    for each in (
        case(),
        case("Would you kindly unbar the entrance?"),
        case(**refused),
        case("Open the gate", "IDLE", **refused),
        case("Sell me a rope", **rope),
        case("Sell me a rope", **rope, state={"closed": True}, reason="SHOP_CLOSED"),
        case(
            "The lantern", "TRADE", payload={"item": "lantern"}, earlier=["I want to buy something"]
        ),
        case("The lantern", "TRADE", payload={"item": "lantern"}, reason="UNSURE"),
        case("Hello", "FLEE", scene="res://root.tscn", node=".", state={"hp": 3}),
    ):
        keep(project, each)
    monkeypatch.chdir(project)
    result = forbocai("check")
    assert (result.status, result.out.splitlines()[-1]) == (0, "9 passed, 0 failed"), result.out
    assert not (project / "started").exists()


def test_each_fault_is_named_and_the_other_cases_still_run(forbocai, project, tmp_path):
    edited = SCENE.replace('when = "playerHasPass"', 'when = "playerHasPass and hp > 500"')
    (project / "edited.tscn").write_text(edited)
    (project / "typo.tscn").write_text(SCENE.replace("not closed", "closed >"))
    (project / "torn.tscn").write_text(SCENE[:400])
    odd = 'Open <the> "gate" & ]]> \x1b\x08\ufffe \U0001f409'
    expected = [
        (case(scene="res://edited.tscn"), "but got ALLOW_PASSAGE (refused: CONDITION_NOT_MET)"),
        (case("Sell me a rope", "TRADE", payload={"item": "lantern"}), '{"item": "rope"}'),
        (case("Open the gate", reason="NO_PASS"), "(refused: NO_PASS), but got ALLOW_PASSAGE."),
        (case(odd, "DANCE"), "Expected DANCE"),
        (case(scene="res://gone.tscn"), "There is no scene res://gone.tscn"),
        (case(scene="res://torn.tscn"), "cannot load res://torn.tscn"),
        (case(scene="res://typo.tscn"), "closed >"),
        (case(node="Guard/Agent"), "no node 'Guard/Agent'"),
        (case(node="."), "is not a ForbocAgent"),
        (case(state={"mood": "sleepy"}), "mood"),
    ]
    causes = {keep(project, each).name: cause for each, cause in expected}
    good = keep(project, case())
    (good.parent / "merged.json").write_text("<<<<<<< HEAD\n" + good.read_text())
    causes["merged.json"] = "not valid JSON"
    report = tmp_path / "reports" / "junit.xml"

    result = forbocai("check", project, "--junit", report, "--godot", GODOT)

    assert (result.status, result.out.splitlines()[-1]) == (1, "1 passed, 11 failed"), result.out
    tests = reported(report)
    assert tests.pop(f"Let me through ({good.name})") is None
    for file, cause in causes.items():
        [fault] = [fault for name, fault in tests.items() if file in name]
        assert cause in fault.get("message")
        assert cause in result.out
    assert any('<the> "gate" & ]]>' in name and "\U0001f409" in name for name in tests)
    totals = ElementTree.parse(report).find("testsuite").attrib
    assert (totals["tests"], totals["failures"], totals["errors"]) == ("12", "4", "7")


def test_the_language_model_is_needed_once_a_parameter_is_a_boolean(forbocai, project):
    (project / "npc.tscn").write_text(
        SCENE.replace('choices = PackedStringArray("rope", "lantern")', 'type = "boolean"')
    )
    keep(project, case())
    result = forbocai("check", project)
    assert result.status == 1
    assert "model_not_found" in result.out
    assert "missing.gguf" in result.out


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        ("[]", '"format": 1'),
        ('{"format": 2}', "Update ForbocAI"),
        ('{"format": 1, "scene": "res://a.tscn", "line": "Hi"}', "action: Field required"),
        ('{"format": 1, "scene": "res://a.tscn", "line": "Hi", "action": "A", "x": 1}', "x: Extra"),
    ],
    ids=["empty", "deep", "list", "newer", "incomplete", "unknown key"],
)
def test_a_damaged_case_fails_with_its_cause(forbocai, project, text, cause):
    (project / "forboc_cases" / "gate").mkdir(parents=True)
    (project / "forboc_cases" / "gate" / "bad.json").write_text(text)
    result = forbocai("check", project)
    assert result.status == 1
    assert "gate/bad.json" in result.out
    assert cause in result.out


def test_what_stops_every_case_fails_and_is_reported(forbocai, project, tmp_path):
    def code(*arguments):
        assert forbocai("check", *arguments, "--junit", tmp_path / "junit.xml").status == 1
        return reported(tmp_path / "junit.xml")["forboc_cases"].get("type")

    assert code(tmp_path) == "project_not_found"
    assert code(project / "project.godot") == "no_cases"
    keep(project, case())
    assert code(project, "--godot", tmp_path / "nothing") == "godot_not_found"
    shutil.rmtree(project / "addons")
    assert code(project) == "addon_missing"


def test_keeping_the_same_situation_again_replaces_it(tmp_path):
    first = keep(tmp_path, case("Öffne das Tor!", state={"a": 1, "b": 2}))
    again = keep(tmp_path, case("Öffne das Tor!", "SPEAK", state={"b": 2.0, "a": 1}))
    other = keep(tmp_path, case("Öffne das Tor!", state={"a": 1, "b": 3}))
    assert first == again != other
    assert first.name.startswith("npc-offne_das_tor-")
    assert set(first.parent.iterdir()) == {first, other, first.parent / ".gdignore"}
    text = first.read_text(encoding="utf-8")
    assert '  "line": "Öffne das Tor!",\n' in text
    kept = json.loads(text)
    assert (kept["format"], kept["action"], list(kept["state"])) == (1, "SPEAK", ["a", "b"])


@pytest.mark.parametrize("line", ["../../up", "門を開けて", "x" * 1000])
def test_any_line_gives_a_short_name_inside_the_folder(tmp_path, line):
    path = keep(tmp_path, case(line))
    assert path.parent == tmp_path / "forboc_cases"
    assert path.name.isascii()
    assert len(path.name) < 100


def test_a_scene_that_was_never_saved_makes_no_case():
    with pytest.raises(ForbocError, match=r"invalid_case.*scene"):
        case(scene="")
