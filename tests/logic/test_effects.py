"""Effects, and the ranges of the state that they change."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forbocai_py.logic import effects
from forbocai_py.logic.facts import Chosen, Facts
from forbocai_py.protocol.definitions import Choice
from forbocai_py.protocol.errors import ForbocError
from forbocai_py.protocol.state import checked_state


def after(sources, state, context=None, **own):
    return effects.apply(state, effects.plan(sources, Facts(state, context or {}, **own)))


def test_a_sale_moves_one_item_and_its_price():
    state = {"gold": 10, "inventory": ["rope", "lamp", "rope"]}
    item = Chosen(Choice(id="rope", price=4))
    sold = after(["gold += item.price", "inventory -= item", "last = item", " "], state, item=item)
    assert (sold["gold"], sold["inventory"], sold["last"]) == (14, ["lamp", "rope"], "rope")
    assert type(sold["gold"]) is int
    assert state == {"gold": 10, "inventory": ["rope", "lamp", "rope"]}


def test_a_list_is_added_or_removed_item_by_item():
    changed = after(['inventory += ["a", "b", "a"]', 'inventory -= ["a", "z"]'], {"inventory": []})
    assert changed["inventory"] == ["b", "a"]


def test_missing_keys_are_made():
    changed = after(["state.quests.wolves.kills += 1", "debt -= 2"], {})
    assert (changed["quests"], changed["debt"]) == ({"wolves": {"kills": 1}}, -2)


def test_a_key_may_be_worked_out():
    changed = after(["relationships[speaker] += 5"], {}, {"speaker": "Ode"})
    assert changed["relationships"] == {"Ode": 5}
    with pytest.raises(ForbocError, match="invalid_state"):
        after(["relationships[absent] += 5"], {})


def test_right_sides_see_the_state_before_the_action():
    changed = after(["a = b", "b = a"], {"a": 1, "b": 2})
    assert (changed["a"], changed["b"]) == (2, 1)


def test_a_value_copied_from_the_context_leaves_the_context_alone():
    context = {"loot": ["gem", "key"], "chest": {"open": False}}
    changed = after(["bag = loot", 'bag -= "gem"', "box = chest", "box.open = true"], {}, context)
    assert (changed["bag"], changed["box"]) == (["key"], {"open": True})
    assert context == {"loot": ["gem", "key"], "chest": {"open": False}}


def test_a_plan_survives_json():
    item = Chosen(Choice(id="rope"))
    plan = effects.plan(["inventory += item"], Facts({"inventory": []}, {}, item=item))
    again = [effects.Change._of(change.to_dict()) for change in plan]
    assert effects.apply({"inventory": []}, again)["inventory"] == ["rope"]


@pytest.mark.parametrize(
    "source",
    ["gold", "gold *= 2", "a = b = 1", "context.gold = 1", "state = 1", "3 += 1", "a = f()"],
)
def test_a_malformed_effect_is_refused(source):
    with pytest.raises(ForbocError, match="invalid_condition"):
        effects.parse_effect(source)


@pytest.mark.parametrize(
    "source", ["mood += 1", "gold += absent", "gold.x = 1", 'mood = "sleepy"', "inventory += 3"]
)
def test_an_effect_that_does_not_fit_is_refused_when_planned(source):
    with pytest.raises(ForbocError, match="invalid_state"):
        effects.plan([source], Facts(checked_state({"gold": 1}), {}))


def test_state_gets_defaults_and_keeps_custom_keys():
    state = checked_state({"hp": 85, "model_dump": 1.0, "_secret": [None]})
    assert (state["mood"], state["fear"], state["inventory"]) == ("neutral", 0, [])
    assert (state["hp"], state["model_dump"], state["_secret"]) == (85, 1.0, [None])


@pytest.mark.parametrize(
    ("state", "code"),
    [
        ({"mood": "sleepy"}, "invalid_state"),
        ({"fear": "high"}, "invalid_state"),
        ({"fear": True}, "invalid_state"),
        ({"inventory": "rope"}, "invalid_state"),
        ({"hp": float("nan")}, "invalid_input"),
        ({"hp": 2**63}, "invalid_input"),
        ({"hp": object()}, "invalid_input"),
        (["hp"], "invalid_input"),
        ({"wide": [0] * 60_000}, "input_too_long"),
    ],
)
def test_bad_state_is_refused(state, code):
    with pytest.raises(ForbocError, match=code):
        checked_state(state)


def test_state_that_contains_itself_is_refused():
    state = {}
    state["self"] = state
    with pytest.raises(ForbocError, match="input_too_long"):
        checked_state(state)


@given(st.integers(-(10**6), 10**6) | st.floats(-1e6, 1e6))
def test_ranges_hold_after_any_change_and_integers_stay_integers(step):
    sources = ["fear += step", "confidence -= step", "relationships.player += step"]
    changed = after(sources, checked_state({}), {"step": step})
    assert changed["fear"] == min(100, max(0, step))
    assert changed["confidence"] == min(100, max(0, 50 - step))
    assert changed["relationships"]["player"] == min(100, max(-100, step))
    assert type(changed["fear"]) is type(step)
