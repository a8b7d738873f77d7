"""An action's parameters: their choices, the numbers in a text, and the checks on a payload."""

import math
import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from ..protocol import limits
from ..protocol.definitions import ActionSpec, Choice, Parameter
from ..protocol.errors import ForbocError
from ..protocol.messages import AgentAction
from .facts import Chosen, Facts, is_number

AMOUNT_NAMES = ("amount", "quantity", "count")
_UNITS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBER_WORDS = (
    {word: value for value, word in enumerate(_UNITS.split())}
    | {word: 20 + 10 * index for index, word in enumerate(_TENS.split())}
    | {"couple": 2, "pair": 2}
)
_MULTIPLIERS = {"dozen": 12, "hundred": 100, "thousand": 1000}
_NUMBER_OR_WORD = re.compile(r"(?<![\w.])-?\d+(?:,\d{3})*(?:\.\d+)?|[^\W\d]+|[,.;]")
_HALF_DOZEN = re.compile(r"\bhalf[ -](?:a[ -])?dozen\b")
_NOT_COUNTING = frozenset(
    {"a", "an", "the", "your", "my", "some", "that", "this", "no", "which", "any", "every", "each"}
)
_LARGEST = 10**18


class Fault(NamedTuple):
    """Why an action's parameters will not do: a reason code, the parameter and its value."""

    reason: str
    parameter: str
    value: Any = None


def choices_of(parameter: Parameter, facts: Facts) -> list[Choice] | None:
    """Return what `parameter` may be, or None if it is open.

    The game gives a list of ids or choices, or a dictionary from id to a stock or a choice.
    """
    if not parameter.choices_from:
        return parameter.choices or None
    given = facts.get(parameter.choices_from) or []
    if (key := (id(parameter), id(given))) not in facts.parsed:
        # Holding the two keeps their ids from being used again.
        facts.parsed[key] = (parameter, given), _parsed(parameter, given)
    return facts.parsed[key][1]


def _parsed(parameter: Parameter, given: object) -> list[Choice]:
    if not isinstance(given, list | Mapping) or len(given) > limits.CHOICES:
        raise ForbocError(
            "invalid_input",
            f"'{parameter.choices_from}' is not a list or dictionary of at most "
            f"{limits.CHOICES:,} choices.",
            "Correct the context.",
        )
    if isinstance(given, Mapping):
        given = [
            {"id": key, **(value if isinstance(value, Mapping) else {"stock": value})}
            for key, value in given.items()
        ]
    offered = [*parameter.choices, *(Choice._of(str(c) if is_number(c) else c) for c in given)]
    return list({choice.id: choice for choice in offered}.values())


def known_choices(parameter: Parameter, facts: Facts) -> list[Choice] | None:
    """Return the parameter's choices. An open `item` is most likely one that the agent carries."""
    choices = choices_of(parameter, facts)
    if choices is None and parameter.name == "item":
        return [Choice(id=item) for item in dict.fromkeys(facts.state["inventory"]) if item] or None
    return choices


def all_choices(actions: Iterable[ActionSpec], facts: Facts) -> list[Choice]:
    """Return the things that any of `actions` can take. No rule comes to rest on them."""
    listed = (
        known_choices(parameter, facts.aside()) or []
        for spec in actions
        for parameter in spec.parameters
        if parameter.type == "string"
    )
    return list({choice.id: choice for choices in listed for choice in choices}.values())


def numbers(line: str) -> list[int | float]:
    """Return the numbers in `line`, written as digits or as words."""
    found: list[int | float] = []
    joinable, previous = False, ""
    for token in _NUMBER_OR_WORD.findall(_HALF_DOZEN.sub("six", line.casefold())):
        if token == "and" and previous in ("hundred", "thousand"):
            continue
        if token[-1].isdecimal():
            digits = token.replace(",", "")
            found.append(float(digits[:18]) if "." in digits else int(digits[:18]))
        elif token in _MULTIPLIERS:
            so_far = found.pop() if joinable else 1
            # In "two thousand five hundred", only the five is in hundreds.
            part = so_far % 1000 if token == "hundred" and so_far > 1000 else so_far
            found.append(max(-_LARGEST, min(so_far + part * (_MULTIPLIERS[token] - 1), _LARGEST)))
        elif token in _NUMBER_WORDS and (token != "one" or previous not in _NOT_COUNTING):
            value = _NUMBER_WORDS[token]
            tens = joinable and found[-1] >= 20 and found[-1] % 10 == 0 and value < found[-1]
            found.append(found.pop() + value if tens else value)
        else:
            joinable, previous = False, token
            continue
        joinable, previous = True, token
    return found


def check(
    spec: ActionSpec, action: AgentAction, facts: Facts
) -> tuple[dict[str, Any], Fault | None]:
    """Return the values that conditions read for `action`, and the first fault in them."""
    values = dict(action.payload)
    faults: list[Fault] = []
    for parameter in spec.parameters:
        name = parameter.name
        value = values.get(name, action.target if name == "target" else None)
        values[name] = value = _typed(parameter, parameter.default if value is None else value)
        if value is None:
            faults += [Fault("MISSING_PARAMETER", name)] if parameter.required else []
        elif not _fits(parameter, value):
            faults.append(Fault("INVALID_PARAMETER", name, value))
        elif (choices := choices_of(parameter, facts)) is not None:
            if choice := next((c for c in choices if c.id == str(value)), None):
                values[name] = Chosen(choice) if parameter.type == "string" else value
            else:
                unknown = {"item": "ITEM_NOT_IN_INVENTORY", "target": "TARGET_NOT_FOUND"}
                faults.append(Fault(unknown.get(name, "INVALID_PARAMETER"), name, value))
    for name, value in values.items():
        stock = value.fields["stock"] if isinstance(value, Chosen) else None
        if stock is not None and stock < amount_of(values):
            faults.append(Fault("ITEM_NOT_IN_INVENTORY", name, value))
    return values, next(iter(faults), None)


def amount_of(values: Mapping[str, Any]) -> float:
    """Return how many of its item an action moves."""
    return next((values[name] for name in AMOUNT_NAMES if is_number(values.get(name))), 1)


def priced(values: Mapping[str, Any]) -> Chosen | None:
    """Return the choice that gives an action its price."""
    chosen = (value for value in values.values() if isinstance(value, Chosen))
    return next((each for each in chosen if each.fields["price"] is not None), None)


def sum_of(values: Mapping[str, Any]) -> float | None:
    """Return the price of the whole amount, if the action has one."""
    item = priced(values)
    return None if item is None else tidy(item.fields["price"] * amount_of(values))


def tidy(number: float) -> float:
    """Return `number` without the noise of floating point, and as an integer if it is whole."""
    number = round(number, 9)
    return int(number) if number == int(number) else number


def with_price(values: Mapping[str, Any], facts: Facts) -> Facts:
    """Return the facts for a written line. Unless the game gives one, `price` is the whole sum."""
    if (price := sum_of(values)) is None or facts.knows("price"):
        return facts.aside()
    return facts.plus({"price": price}).aside()


def _typed(parameter: Parameter, value: Any) -> Any:
    """The inspector gives defaults as text, and JSON may give 2.0 for 2."""
    if isinstance(value, str) and parameter.type == "boolean":
        return {"true": True, "false": False}.get(value.strip().lower(), value)
    if isinstance(value, str) and parameter.type != "string":
        value = found[0] if len(found := numbers(value)) == 1 else value
    if isinstance(value, float) and parameter.type == "integer" and value.is_integer():
        return int(value)
    return value


def _fits(parameter: Parameter, value: Any) -> bool:
    if parameter.type in ("string", "boolean"):
        return isinstance(value, str if parameter.type == "string" else bool)
    if not is_number(value) or (parameter.type == "integer" and not isinstance(value, int)):
        return False
    # Buying minus five ropes would pay the player.
    if parameter.minimum is None and parameter.name in AMOUNT_NAMES and value <= 0:
        return False
    low = -math.inf if parameter.minimum is None else parameter.minimum
    return bool(low <= value <= (math.inf if parameter.maximum is None else parameter.maximum))
