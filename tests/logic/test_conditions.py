"""Conditions and the placeholders of written lines."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forbocai_py.logic.expressions import check_line, expression, fill_line
from forbocai_py.logic.facts import Facts
from forbocai_py.protocol import limits
from forbocai_py.protocol.errors import ForbocError

STATE = {"hp": 12, "mood": "hostile", "inventory": ["rope", "rope", "lamp"], "price": 2.5}
CONTEXT = {"night": True, "stock": {"pass": 1}, "visitor": {"class": "mage", "name": "Ode"}}


def value(source, state=STATE, context=CONTEXT, **own):
    return expression(source).evaluate(Facts(state, context, **own))


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("", True),
        ("hp < 15", True),
        ("10 < hp <= 11", False),
        ("hp < 15 && !night", False),
        ("hp > 15 || night", True),
        ("!(hp != 12)", True),
        ("night == true and absent == null and night != false", True),
        ("hp < 15\n\tand night", True),
        ('"a && !b"', "a && !b"),
        ('mood in ["hostile", "suspicious"]', True),
        ('"sword" not in inventory', True),
        ('inventory.has("lamp") and not inventory.is_empty()', True),
        ('inventory.count("rope") + inventory.size() + len(inventory)', 8),
        ("inventory[-1]", "lamp"),
        ('visitor["name"] if night else "nobody"', "Ode"),
        ("max(abs(-3), min(hp, 2))", 3),
    ],
)
def test_gdscript_spellings_are_understood(source, expected):
    assert value(source) == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("7 / 2", 3),
        ("-7 / 2", -3),
        ("7 / 2.0", 3.5),
        ("9007199254740993 / 1", 9007199254740993),
        ("-7 % 3", -1),
        ("7 % -3", 1),
        ("round(2.5)", 3),
        ("round(-0.5)", -1),
    ],
)
def test_arithmetic_gives_what_gdscript_gives(source, expected):
    found = value(source)
    assert (found, type(found)) == (expected, type(expected))


def test_words_that_python_reserves_are_ordinary_keys():
    assert value('stock.pass == 1 and visitor.class == "mage"')
    assert value("pass and not from", context={"pass": True})
    assert value("door.in", context={"door": {"in": 4}}) == 4
    assert value('"my.class pass"') == "my.class pass"


@pytest.mark.parametrize(
    "source",
    ["absent", "absent < 1", "absent >= 1", "absent.deep.er", "absent + 1 > 0", "absent in mood"],
)
def test_a_missing_value_makes_a_test_false(source):
    assert not value(source)


def test_names_come_from_the_turn_then_the_context_then_the_state():
    assert value("hp", context={"hp": 50}, hp=99) == 99
    assert value("hp", context={"hp": 50}) == 50
    assert value("state.hp", context={"hp": 50}) == 12
    assert value("context.hp") is None
    assert value("hp + rain", context={"agentState": {"hp": 1}, "worldState": {"rain": 2}}) == 3
    assert value("speaker") == "player"


@pytest.mark.parametrize(
    ("source", "hint"),
    [
        ("hp <", "the end"),
        ("hp = 3", "=="),
        ("hp < 1; night", "single line"),
        ("hp ** 2", "not supported"),
        ("explode(hp)", "explode"),
        ("a\0b", "is wrong"),
        ("-" * 60 + "1", "nests"),
        ("1" * (limits.CONDITION_CHARS + 1), "500 characters"),
    ],
)
def test_a_mistake_is_refused_with_a_hint(source, hint):
    with pytest.raises(ForbocError) as caught:
        expression(source)
    assert caught.value.code == "invalid_condition"
    assert hint in caught.value.cause


@pytest.mark.parametrize("source", ["mood < 3", "hp / 0", "hp % 0", "mood * 99", "len(hp)"])
def test_values_of_the_wrong_kind_fail_with_a_code(source):
    with pytest.raises(ForbocError, match="condition_failed"):
        value(source)


@pytest.mark.parametrize(
    "source",
    [
        '__import__("math")',
        'eval("1")',
        "mood.upper()",
        "inventory.clear()",
        "(lambda: 1)()",
        "[x for x in inventory]",
        'f"{hp}"',
        "(hp := 1)",
        "read(0)",
        "max(*inventory)",
        "import math",
    ],
)
def test_code_is_refused(source):
    with pytest.raises(ForbocError, match="invalid_condition"):
        expression(source)


def test_a_dot_reads_keys_and_never_python_attributes():
    assert value("mood.__class__") is None
    assert value('"".__doc__') is None


def test_a_written_line_takes_values_once():
    facts = Facts(STATE, CONTEXT | {"said": "{hp}"})
    line = "{visitor}: {price * 2} for {absent}, {said}, {mood < 1}. I have {inventory}."
    assert fill_line(line, facts) == "Ode: 5 for that, {hp}, that. I have rope, rope, lamp."


def test_a_bad_placeholder_is_refused():
    with pytest.raises(ForbocError, match="invalid_condition"):
        check_line("That costs {price +}")


_PIECES = 'hp mood inventory absent 0 2.5 1e999 "a" null ( ) [ ] , . + - * / % < == in ! && round'


@given(st.lists(st.sampled_from(_PIECES.split()), max_size=7).map(" ".join) | st.text())
def test_any_source_gives_a_value_or_our_error_and_changes_nothing(source):
    state = {"hp": 3, "mood": "loyal", "inventory": ["rope"]}
    with suppress(ForbocError):
        value(source, state)
    assert state == {"hp": 3, "mood": "loyal", "inventory": ["rope"]}


def unsettled(source, before, after):
    facts = Facts({}, before)
    expression(source).evaluate(facts)
    return any(w.broken(before, after) for w in facts.watches if w.source == "context")


def test_a_moving_value_unsettles_a_decision_only_by_crossing_its_threshold():
    assert not unsettled("distance < 3", {"distance": 1.0}, {"distance": 2.9, "other": 1})
    assert unsettled("distance < 3", {"distance": 1.0}, {"distance": 3})
    assert unsettled("distance < 3", {}, {"distance": 1})


def test_a_huge_value_that_stays_the_same_unsettles_nothing():
    assert not unsettled("distance < 3", {"distance": 1e30}, {"distance": 1e30})


_POINTS = st.fixed_dictionaries({}, optional={"a": st.integers(-4, 8), "b": st.integers(-4, 8)})


@given(st.sampled_from(["a < 3 or b == 2", "-1 <= a < 5", "a + 1 > b", "a != 0"]), _POINTS, _POINTS)
def test_a_decision_that_is_not_unsettled_would_be_made_again(source, before, after):
    if not unsettled(source, before, after):
        assert value(source, {}, before) == value(source, {}, after)
