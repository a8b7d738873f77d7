"""Laws, and the Directive that they give together."""

import pytest

from forbocai_py.logic.facts import Facts
from forbocai_py.logic.laws import rule
from forbocai_py.protocol.definitions import Law


def ruling(laws, context=None, standing=(), now=0):
    return rule(laws, standing, Facts({}, context or {}), now)


def demands(laws, context=None):
    return ruling(laws, context).directive.constraints


@pytest.mark.parametrize(
    ("context", "action", "target"),
    [
        ({}, None, None),
        ({"hp": 15}, None, None),
        ({"hp": 14}, "FLEE", None),
        ({"hp": 14, "attacked": True}, "FLEE", None),
        ({"hp": 80, "attacked": True}, "ATTACK", "player"),
        ({"attacked": True, "canFight": False}, None, None),
        ({"event": {"eventType": "PLAYER_ATTACKED_NPC", "attackerId": "p2"}}, "ATTACK", "p2"),
    ],
)
def test_the_preset_flees_before_it_fights(context, action, target):
    found = demands(Law.preset(), context)
    assert (found.get("action"), found.get("target")) == (action, target)


def test_no_law_that_holds_means_no_directive():
    assert ruling([Law(when="false", action="FLEE")]).directive is None


def test_priority_wins_and_then_order():
    laws = [Law(action="A", priority="low"), Law(action="B"), Law(action="C")]
    assert demands(laws)["action"] == "B"


def test_a_law_with_no_name_and_no_condition_is_still_named():
    assert demands([Law(action="FLEE")])["law"]


def test_lines_take_values():
    law = Law(directive="You have {hp} hp.", line="Only {hp} left!")
    directive = ruling([law], {"hp": 3}).directive
    assert (directive.content, directive.constraints["line"]) == ("You have 3 hp.", "Only 3 left!")


def test_each_law_narrows_the_choice_further():
    laws = [Law(allowed_actions=["A", "B", "C"]), Law(allowed_actions=["B", "C", "D"])]
    assert demands(laws)["allowedActions"] == ["B", "C"]
    assert demands([*laws, Law(allowed_actions=["A"])])["allowedActions"] == []


def test_a_lower_law_forces_only_what_a_higher_one_allows():
    truce = Law(name="Truce", allowed_actions=["FLEE"], priority="high")
    assert "action" not in demands([Law(action="ATTACK"), truce])
    forced = demands([Law(action="FLEE"), truce])
    assert (forced["action"], forced["allowedActions"]) == ("FLEE", ["FLEE"])


def test_a_narrowed_directive_names_the_law_that_narrowed_it():
    laws = [Law(name="Cold", directive="You shiver."), Law(name="Truce", allowed_actions=["A"])]
    directive = ruling(laws).directive
    assert (directive.type, directive.content) == ("action-constraints", "You shiver.")
    assert directive.constraints["law"] == "Truce"


def test_a_directive_outlasts_its_cause_until_it_expires():
    laws = [Law(when="insulted", directive="You sulk.", duration=10)]
    standing = ruling(laws, {"insulted": True}, now=100).standing
    later = ruling(laws, standing=standing, now=109)
    assert (later.directive.content, later.directive.expires_at) == ("You sulk.", 110)
    assert ruling(laws, {"insulted": True}, standing, now=109).directive.expires_at == 119
    assert ruling(laws, standing=later.standing, now=110)[:2] == (None, [])


def test_a_directive_ends_with_a_law_that_was_removed():
    standing = ruling([Law(name="Sulk", duration=10)]).standing
    assert ruling([], standing=standing)[:2] == (None, [])


def test_laws_with_one_condition_each_keep_their_own_directive():
    laws = [Law(when="hit", action="FLEE", duration=5), Law(when="hit", directive="Ow", duration=9)]
    standing = ruling(laws, {"hit": True}).standing
    assert ruling(laws, standing=standing, now=1).directive.constraints["action"] == "FLEE"
    assert ruling(laws, standing=standing, now=6).directive.content == "Ow"


def test_a_law_that_fails_is_reported_and_the_rest_run():
    found = ruling([Law(when="hp < 1", action="FLEE"), Law(action="WAIT")], {"hp": "full"})
    assert [fault.code for fault in found.faults] == ["condition_failed"]
    assert found.directive.constraints["action"] == "WAIT"


def test_a_law_that_fails_keeps_its_standing_directive():
    laws = [Law(when="hp < 15", action="FLEE", duration=10)]
    standing = ruling(laws, {"hp": 1}).standing
    assert ruling(laws, {"hp": "low"}, standing, now=1).standing == standing
