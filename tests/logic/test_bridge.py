"""The Bridge's rules, used through `validate`."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forbocai_py.logic.bridge import Bridge
from forbocai_py.protocol.definitions import Rule
from forbocai_py.protocol.errors import ForbocError
from forbocai_py.protocol.messages import Verdict

BOUNDS = {"bounds": {"min": [0, 0], "max": {"x": 10, "y": 10}}}
NO_TRADE_IN_COMBAT = Rule(actions=["TRADE"], require="!inCombat", reason="INVALID_DURING_COMBAT")


def reason(rules, action, context=None, **options):
    return Bridge(rules, **options).validate(action, context).reason


@pytest.mark.parametrize(
    "inventory",
    [["rope", "rope"], {"rope": 2}, {"rope": {"stock": 2}}, [{"id": "rope", "stock": 2}]],
)
def test_ownership_counts_any_shape_of_inventory(inventory):
    rules, context = [Bridge.require_ownership("USE")], {"inventory": inventory}
    assert reason(rules, {"type": "USE", "item": "rope", "amount": 2}, context) is None
    assert reason(rules, {"type": "USE", "item": "rope", "amount": 3}, context) == "ITEM_NOT_OWNED"
    assert reason(rules, {"type": "USE", "target": "lamp"}, context) == "ITEM_NOT_OWNED"


def test_a_refusal_names_the_item_and_falls_back_on_idle():
    bridge = Bridge([Bridge.require_ownership("TRADE")])
    verdict = bridge.validate({"type": "TRADE", "item": "magic_sword"}, {"inventory": ["rope"]})
    assert not verdict
    assert (verdict.reason, verdict.item) == ("ITEM_NOT_IN_INVENTORY", "magic_sword")
    assert "magic sword" in verdict.line
    assert verdict.corrected_action.type == "IDLE"


def test_a_stock_that_is_not_a_number_is_a_rule_error():
    rules, context = [Bridge.require_ownership("USE")], {"inventory": {"rope": {"stock": "lots"}}}
    assert reason(rules, {"type": "USE", "item": "rope"}, context) == "RULE_ERROR"


def test_an_action_cannot_vouch_for_itself():
    use = {"type": "USE", "item": "rope", "inventory": ["rope"]}
    assert reason([Bridge.require_ownership("USE")], use, {"inventory": []}) == "ITEM_NOT_OWNED"
    purse = [Rule(kind="resources", key="gold", amount="gold")]
    assert reason(purse, {"type": "PAY", "gold": 50}, {"gold": 5}) == "INSUFFICIENT_RESOURCES"
    assert reason(purse, {"type": "PAY", "gold": 5}, {"gold": 5}) is None


@pytest.mark.parametrize("entities", [["0"], [0], [{"id": 0}], {"0": {"hp": 3}}])
def test_a_target_must_exist(entities):
    context = {"worldState": {"entities": entities}}
    assert reason([], {"type": "ATTACK", "targetId": "0"}, context) is None
    assert reason([], {"type": "ATTACK", "target": "ghost"}, context) == "TARGET_NOT_FOUND"
    assert reason([], {"type": "INTERACT"}, context) == "TARGET_NOT_FOUND"


@pytest.mark.parametrize(
    ("payload", "corrected"),
    [
        ({"x": 15, "y": -1}, {"x": 10, "y": 0}),
        ({"position": [15, 5, 99]}, {"position": [10, 5, 99]}),
        ({"position": {"x": 5, "y": 15}}, {"position": {"x": 5, "y": 10}}),
    ],
)
def test_a_move_out_of_bounds_is_corrected(payload, corrected):
    verdict = Bridge().validate({"type": "MOVE", "payload": payload}, BOUNDS)
    assert verdict.reason == "INVALID_COORDINATES"
    assert (verdict.corrected_action.type, verdict.corrected_action.payload) == ("MOVE", corrected)


@pytest.mark.parametrize("position", ["north", [1], [1, "2"], [True, 2], {"x": 1, "y": None}])
def test_coordinates_must_be_numbers(position):
    assert reason([], {"type": "MOVE", "position": position}) == "INVALID_COORDINATES"


@given(st.lists(st.floats(-1e9, 1e9), min_size=2, max_size=3))
def test_a_move_always_ends_in_bounds(position):
    verdict = Bridge().validate({"type": "MOVE", "position": position}, BOUNDS)
    action = verdict.action if verdict else verdict.corrected_action
    assert all(0 <= axis <= 10 for axis in action.payload["position"][:2])


@pytest.mark.parametrize(("cost", "valid"), [(5, True), (6, False), (-1, False), ("5", False)])
def test_a_cost_must_be_covered(cost, valid):
    verdict = Bridge().validate({"type": "CAST", "cost": {"mana": cost}}, {"mana": 5})
    assert verdict.reason == (None if valid else "INSUFFICIENT_RESOURCES")


def test_a_resource_rule_works_out_its_amount():
    rules = [Rule(kind="resources", key="player.gold", amount="price * amount")]
    context = {"player": {"gold": 9}, "price": 3}
    assert reason(rules, {"type": "BUY", "amount": 3}, context) is None
    assert reason(rules, {"type": "BUY", "amount": 4}, context) == "INSUFFICIENT_RESOURCES"


def test_a_condition_applies_only_to_its_actions():
    rules, fight = [NO_TRADE_IN_COMBAT], {"inCombat": True}
    assert reason(rules, {"type": "TRADE"}, fight) == "INVALID_DURING_COMBAT"
    assert reason(rules, {"type": "TRADE"}, {"inCombat": False}) is None
    assert reason(rules, {"type": "FLEE"}, fight) is None


def test_a_rule_for_every_action_leaves_talking_alone():
    found = [reason([Rule(require="false")], {"type": kind}) for kind in ("SPEAK", "IDLE", "HOP")]
    assert found == [None, None, "RULE_FAILED"]


def test_a_rule_gives_its_own_line_and_correction():
    rule = Rule(actions=["HIT"], require="hp > 9", refusal_line="At {hp}?", corrected_action="FLEE")
    verdict = Bridge([rule]).validate({"type": "HIT"}, {"hp": 2})
    assert (verdict.line, verdict.corrected_action.type) == ("At 2?", "FLEE")


def test_a_correction_that_breaks_a_rule_becomes_idle():
    verdict = Bridge([Rule(require="false", corrected_action="FLEE")]).validate({"type": "HIT"})
    assert verdict.corrected_action.type == "IDLE"


@pytest.mark.parametrize(
    ("action", "strict_reason"),
    [
        ({"type": "DANCE"}, "UNKNOWN_ACTION"),
        ({"type": "MOVE", "position": [1, 2]}, "MISSING_CONTEXT"),
        ({"type": "ATTACK", "target": "wolf"}, "MISSING_CONTEXT"),
        ({"type": "MOVE"}, "MISSING_CONTEXT"),
        ({"type": "SPEAK"}, None),
    ],
)
def test_strict_mode_refuses_what_it_cannot_check(action, strict_reason):
    assert reason([], action) is None
    assert reason([], action, strict_mode=True) == strict_reason


@pytest.mark.parametrize(
    ("rule", "context", "key"),
    [
        ({"require": "not inCombat"}, {}, "inCombat"),
        ({"require": "rank != 'thief'"}, {}, "rank"),
        ({"require": "not player.banned"}, {"player": {"hp": 1}}, "player.banned"),
        ({"require": "not context.night"}, {}, "context.night"),
        ({"require": "not banned.has(speaker)"}, {}, "banned"),
        ({"kind": "target_exists"}, {}, "entities"),
        ({"kind": "target_exists", "key": "room.doors"}, {"room": {}}, "room.doors"),
        ({"kind": "coordinates"}, {}, "bounds"),
        ({"kind": "coordinates"}, {"bounds": {"min": [0, 0]}}, "bounds.max"),
        ({"kind": "ownership", "key": "bag"}, {}, "bag"),
        ({"kind": "resources", "key": "mana"}, {}, "mana"),
        ({"kind": "resources", "key": "mana", "amount": "toll"}, {"mana": 9}, "toll"),
    ],
)
def test_a_rule_of_the_game_refuses_and_names_the_key_that_is_missing(rule, context, key):
    bridge = Bridge([Rule(reason="ITS_OWN", **rule)])
    verdict = bridge.validate({"type": "JUMP", "target": "vault", "position": [1, 2]}, context)
    assert (verdict.reason, verdict.item) == ("MISSING_CONTEXT", key)
    assert f"'{key}'" in verdict.message


@pytest.mark.parametrize(
    ("require", "context"),
    [
        ("curse == null or curse < 3", {}),
        ("not curse", {"curse": None}),
        ("king or not curse", {"king": True}),
        ("not night", {"worldState": {"night": False}}),
        ("not action.target and not event.alarm", {}),
        ("not grudges[speaker]", {"grudges": {}}),
    ],
)
def test_a_rule_passes_without_what_it_does_not_need(require, context):
    assert reason([Rule(require=require)], {"type": "JUMP"}, context) is None


def test_bounds_for_every_action_leave_those_with_no_place_alone():
    assert reason([Rule(kind="coordinates")], {"type": "WAVE"}) is None


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (True, None),
        ({"valid": True}, None),
        (Verdict(valid=True), None),
        (False, "RULE_FAILED"),
        (1, "RULE_FAILED"),
        ({"valid": "yes"}, "RULE_FAILED"),
        ("BAG_FULL", "BAG_FULL"),
        (Verdict(valid=False, reason="BAG_FULL"), "BAG_FULL"),
        (None, "RULE_ERROR"),
        ({"valid": False, "correctedAction": 3}, "RULE_ERROR"),
    ],
)
def test_only_a_clear_yes_from_a_callable_passes(answer, expected):
    assert reason([lambda action, context: answer], {"type": "GIVE"}) == expected


@pytest.mark.parametrize("correction", ["DROP", {"type": "DROP"}])
def test_a_callable_may_correct_the_action(correction):
    def rule(action, context):
        return action.type == "DROP" or {"reason": "FULL", "correctedAction": correction}

    assert Bridge([rule]).validate({"type": "GIVE"}).corrected_action.type == "DROP"


def test_a_callable_that_raises_refuses():
    verdict = Bridge([lambda action, context: context["absent"]]).validate({"type": "GIVE"})
    assert verdict.reason == "RULE_ERROR"
    assert "absent" in verdict.message


def test_a_callable_cannot_change_what_later_rules_see():
    def meddle(action, context):
        action.payload["item"] = "rope"
        context["inventory"].append("sword")
        return True

    rules, action = [meddle, Bridge.require_ownership("USE")], {"type": "USE", "item": "sword"}
    assert reason(rules, action, {"inventory": ["rope"]}) == "ITEM_NOT_OWNED"


def test_a_condition_that_cannot_be_worked_out_refuses():
    assert reason([Rule(require="hp > 1")], {"type": "HOP"}, {"hp": "full"}) == "RULE_ERROR"


@pytest.mark.parametrize(
    ("rule", "code"),
    [({"require": "hp >"}, "invalid_condition"), ({"kind": "luck"}, "invalid_definition")],
)
def test_a_bad_rule_is_refused_when_added(rule, code):
    with pytest.raises(ForbocError, match=code):
        Bridge([rule])


@pytest.mark.parametrize("action", [{}, "MOVE", {"type": "A", "payload": 3}, {"type": "A", 1: {2}}])
def test_a_malformed_action_is_an_error(action):
    with pytest.raises(ForbocError, match="invalid_input"):
        Bridge().validate(action)


_KEYS = st.sampled_from(["id", "stock", "x", "y", "min", "max", "gold"])
_JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-3, 3) | _KEYS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_KEYS, inner, max_size=3),
    max_leaves=6,
)


def _data(*keys):
    return st.fixed_dictionaries(dict.fromkeys(keys, _JSON))


@given(
    st.sampled_from(["MOVE", "ATTACK", "USE"]),
    _data("item", "position", "cost", "amount"),
    _data("inventory", "entities", "bounds", "gold"),
)
def test_any_data_gets_a_verdict(kind, payload, context):
    bridge = Bridge([Bridge.require_ownership("USE")])
    verdict = bridge.validate({"type": kind, "payload": payload}, context)
    assert verdict.valid or (verdict.reason and verdict.line and verdict.corrected_action)
