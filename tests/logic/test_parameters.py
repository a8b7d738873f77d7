"""Reading parameters out of a line, and checking the ones that an action carries."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forbocai_py.logic import parameters
from forbocai_py.logic.facts import Facts
from forbocai_py.protocol import words
from forbocai_py.protocol.definitions import ActionSpec, Parameter
from forbocai_py.protocol.errors import ForbocError
from forbocai_py.protocol.messages import AgentAction

BUY = ActionSpec(
    type="BUY",
    examples=["Sell me a {item}"],
    parameters=[
        Parameter(name="item", choices_from="wares"),
        Parameter(name="amount", type="integer", default="1", maximum=10),
    ],
)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("3 ropes for 1,200.5 gold", [3, 1200.5]),
        ("go to -4, 7", [-4, 7]),
        ("twenty-five", [25]),
        ("two dozen", [24]),
        ("a couple of ropes", [2]),
        ("a hundred and five", [105]),
        ("two thousand five hundred", [2500]),
        ("three hundred thousand", [300_000]),
        ("five and six", [5, 6]),
        ("twenty, two", [20, 2]),
        ("that one", []),
        ("no one wants potion2", []),
    ],
)
def test_numbers_are_read_as_digits_or_words(line, expected):
    assert parameters.numbers(line) == expected


@given(st.lists(st.sampled_from(["thousand", "dozen", "nine", "9" * 30, "and"]), max_size=60))
def test_any_number_that_is_read_fits_a_payload(said):
    found = parameters.numbers(" ".join(said))
    assert AgentAction(type="PAY", payload={"found": found}).payload["found"] == found


def check(payload, wares, spec=BUY):
    action = AgentAction(type=spec.type, payload=payload)
    return parameters.check(spec, action, Facts({}, {"wares": wares}))


@pytest.mark.parametrize(
    "wares", [["rope"], {"rope": 3}, {"rope": {"price": 2}}, [{"id": "rope", "colour": "red"}]]
)
def test_the_game_supplies_choices_in_any_shape(wares):
    assert check({"item": "rope"}, wares) == ({"item": "rope", "amount": 1}, None)


def test_a_chosen_value_carries_its_fields_and_whole_numbers_are_integers():
    values, _ = check({"item": "rope", "amount": 2.0}, [{"id": "rope", "price": 4, "weight": 1}])
    assert (values["item"].fields["price"], values["item"].fields["weight"]) == (4, 1)
    assert type(values["amount"]) is int


@pytest.mark.parametrize(
    ("payload", "reason", "name"),
    [
        ({}, "MISSING_PARAMETER", "item"),
        ({"item": 3}, "INVALID_PARAMETER", "item"),
        ({"item": "harp"}, "ITEM_NOT_IN_INVENTORY", "item"),
        ({"item": "rope", "amount": 4}, "ITEM_NOT_IN_INVENTORY", "item"),
        *[({"item": "rope", "amount": n}, "INVALID_PARAMETER", "amount") for n in (0, -5, 1.5, 11)],
        ({"item": "rope", "amount": True}, "INVALID_PARAMETER", "amount"),
    ],
)
def test_a_bad_parameter_is_named(payload, reason, name):
    assert check(payload, {"rope": 3})[1][:2] == (reason, name)


def test_choices_may_be_numbers():
    floor = Parameter(name="floor", type="integer", choices_from="wares")
    lift = ActionSpec(type="LIFT", parameters=[floor])
    assert check({"floor": 2}, [1, 2], lift) == ({"floor": 2}, None)
    assert check({"floor": 3}, [1, 2], lift)[1].reason == "INVALID_PARAMETER"


def test_a_default_written_as_text_takes_the_type():
    spec = ActionSpec(type="GO", parameters=[Parameter(name="run", type="boolean", default="True")])
    assert check({}, None, spec) == ({"run": True}, None)


@pytest.mark.parametrize("wares", ["rope", [{"price": 3}], ["x"] * 2001])
def test_malformed_choices_are_an_error(wares):
    with pytest.raises(ForbocError, match="invalid_input"):
        check({"item": "rope"}, wares)


def test_clauses_end_at_punctuation_and_line_breaks_but_not_inside_numbers():
    found = words.clauses("No sword\nPay 1,200.5, but hurry!")
    assert [clause.strip() for clause in found] == ["No sword", "Pay 1,200.5", "hurry"]
