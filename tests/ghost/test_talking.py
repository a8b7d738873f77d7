"""Ghosts that talk, to agents on a real core."""

from types import SimpleNamespace

import pytest
from ghosting import in_this_project

from forbocai_py import ActionSpec, Law, Parameter, Rule
from forbocai_py.ghost.results import Plan
from forbocai_py.ghost.situations import Situations
from forbocai_py.ghost.talker import Talker


def described(actions=(), laws=(), state=None):
    spec = {
        "persona": {"description": "A smith", "fallbackLines": ["Hm."]},
        "actions": [each.to_dict() for each in actions],
        "laws": [each.to_dict() for each in laws],
    }
    about = {"path": "Smith", "position": [], "flat": True, "mode": "model", "bridge": {}}
    return about | {"spec": spec, "state": state or {}, "context": {}, "sample": {}}


def test_planted_mistakes_are_found_and_a_sound_agent_has_none(cortex):
    options = {"goal": "test_dialogue", "model": "smollm2-135m", "timeout": 900}
    (run,) = in_this_project(["tests/ghost/inn.tscn"], **options).runs
    assert run.outcome == "talked", run.log
    found = {(each.kind, each.subject) for each in run.findings if each.kind != "fallback"}
    assert found == {
        ("never_fires", "Keeper:REWARD"),
        ("shadowed_law", "Keeper:Afraid"),
        ("no_way_on", "Keeper:DECLINE"),
    }
    asked = [each for each in run.dialogue if each.line == "Open the cellar door"]
    assert [(each.action, each.reason) for each in asked] == [
        ("OPEN", ""),
        ("IDLE", "CONDITION_NOT_MET"),
    ]
    assert asked[0].situation["gold"] >= 10
    assert "The game heard OPEN" not in run.log
    assert "The game heard IDLE" in run.log
    assert (all(each.dialogue for each in run.dialogue), run.game_seconds < 1) == (True, True)


@pytest.mark.parametrize(
    ("when", "possible"),
    [
        ("gold > 5 and gold < 7", True),
        ("gold > 5 and gold < 3", False),
        ("'key' in player.bag and time == 'night' and not alarm", True),
        ("temperature < -10", True),
        ("trust >= 20", True),
        ("trust < 0", False),
    ],
)
def test_a_situation_is_found_only_for_a_condition_that_can_hold(when, possible):
    actions = [ActionSpec(type="GO", when=when), ActionSpec(type="GIFT", effects=["trust += 2"])]
    assert ("GO" in Situations(described(actions, state={"trust": 0}), 1).actions) == possible


def ruled(actions, rules, state=None):
    bridge = {"rules": [each.to_dict() for each in rules]}
    return set(Situations(described(actions, state=state) | {"bridge": bridge}, 1).actions)


RULES = [
    Rule(kind="resources", key="energy", amount="2"),
    Rule(kind="resources", key="player.gold", amount="toll * 2"),
    Rule(kind="ownership", parameter="target"),
    Rule(kind="target_exists"),
    Rule(require="not night and not alarm and not fighting and danger < 3"),
]


@pytest.mark.parametrize("rules", [*([rule] for rule in RULES), RULES])
def test_an_action_fires_if_the_game_can_supply_what_its_rules_need(rules):
    lift = ActionSpec(type="LIFT", parameters=[Parameter(name="target", choices=["crate"])])
    assert ruled([lift], rules) == {"LIFT"}


def test_a_resource_that_only_talk_changes_must_be_within_reach():
    rules = [Rule(kind="resources", actions=["DIG"], key="energy", amount="5")]
    dig = ActionSpec(type="DIG", effects=["energy -= 5"])
    rest = ActionSpec(type="REST", effects=["energy += 1"])
    assert ruled([dig], rules, {"energy": 0}) == set()
    assert ruled([dig, rest], rules, {"energy": 0}) == {"DIG", "REST"}


def test_a_law_is_heeded_if_it_ever_changes_what_is_asked():
    laws = [Law(when=when, directive=when) for when in ("danger > 5", "danger > 2", "danger > 8")]
    assert Situations(described(laws=laws), 1).heeded == {0, 1}


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ({"dialogue": "Hm."}, {"fallback", "loop"}),
        ({"dialogue": "Eh?", "error": "timeout"}, {"fallback", "loop"}),
        ({"refused": "FORGE", "reason": "MISSING_PARAMETER"}, {"loop"}),
        ({}, set()),
    ],
)
def test_fallbacks_and_loops_are_told_from_the_replies(reply, expected):
    item = Parameter(name="item", choices=["axe"])
    forge = ActionSpec(
        type="FORGE", description="Smith", examples=["Forge an {item}"], parameters=[item]
    )

    def do(order, _index=0, line="", *_):
        if order == "agents":
            return [described([forge])]
        action = "FORGE" if "forge" in line.lower() else "SPEAK"
        return {"action": action, "dialogue": line, "faults": [], "errorMessage": ""} | (
            reply if action == "SPEAK" else {}
        )

    talker = Talker(SimpleNamespace(do=do, plan=Plan(level="a"), frame=0))
    talker.play()
    assert {finding.kind for finding in talker.findings} == expected
