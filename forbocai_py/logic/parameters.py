"""Find an action's parameters in a line, and check the ones that an action carries."""

import difflib
import math
import re
from collections.abc import Mapping
from itertools import pairwise
from typing import Any, NamedTuple

from ..protocol import limits, words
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
_CORRECTION = re.compile(
    r"\b(?:wait|no|actually|i mean|make (?:it|that))(?=\W+(\w+)\W*(?:,|$))", re.IGNORECASE
)
_HALF_DOZEN = re.compile(r"\bhalf[ -](?:a[ -])?dozen\b")
_POINTERS = frozenset({"a", "an", "the", "your", "my", "some", "that", "this"})
_CONNECTIVES = frozenset({"like", "want", "need", "give", "get", "take", "let", "thanks"})
_NOT_COUNTING = _POINTERS | {"no", "which", "any", "every", "each"}
_MOST_NAME_WORDS = 3
_LARGEST = 10**18


class Fault(NamedTuple):
    """Why an action's parameters will not do: a reason code, the parameter and its value."""

    reason: str
    parameter: str
    value: Any = None


class Mention(NamedTuple):
    """A choice that a line names, from word `start` up to word `end`."""

    choice: Choice
    start: int
    end: int


def choices_of(parameter: Parameter, facts: Facts) -> list[Choice] | None:
    """Return what `parameter` may be, or None if it is open.

    The game gives a list of ids or choices, or a dictionary from id to a stock or a choice.
    """
    if not parameter.choices_from:
        return parameter.choices or None
    given = facts.get(parameter.choices_from) or []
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


def mention(line: str, choices: list[Choice]) -> Mention | None:
    """Return the choice that `line` names best, or None if it names none or is ambiguous."""
    said = [words.stem(word) for word in words.words(line)]
    places: dict[str, list[int]] = {}
    for index, word in enumerate(said):
        places.setdefault(word, []).append(index)
    names = [
        (choice, [words.stem(word) for word in words.words(name)])
        for choice in choices
        for name in (choice.label, choice.id, *choice.aliases)
    ]
    known = {word for _, name in names for word in name} - words.FILLERS
    if not known & places.keys():
        for word in [word for word in places if len(word) > 4][:12]:
            for near in _misspelt(word, known):
                places[near] = places[word]
    ranked: list[tuple[tuple[bool, int, int], Mention]] = []
    for choice, name in names:
        if not name:
            continue
        size = len(name)
        whole = [i for i in places.get(name[0], []) if said[i : i + size] == name]
        # An "iron sword" is a sword, and a "potion of healing" is a potion.
        heads = [name[-1], *(word for word, after in pairwise(name) if after == "of")]
        if whole:
            ranked.append(((True, -whole[0], size), Mention(choice, whole[0], whole[0] + size)))
        elif starts := [places[head][0] for head in heads if head in places]:
            start = min(starts)
            ranked.append(((False, -start, 1), Mention(choice, start, start + 1)))
    if not ranked:
        return None
    best = max(rank for rank, _ in ranked)
    winners = {found.choice.id: found for rank, found in ranked if rank == best}
    return winners.popitem()[1] if len(winners) == 1 else None


def _misspelt(word: str, known: set[str]) -> list[str]:
    """Return the one of `known` that `word` is a slip for, if any."""
    alike = sorted(each for each in known if abs(len(each) - len(word)) <= 1)
    jumbled = [each for each in alike if each[0] == word[0] and sorted(each) == sorted(word)]
    return jumbled[:1] or difflib.get_close_matches(word, alike, 1, 0.82)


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


def count_of(line: str, item: Mention) -> int | float | None:
    """Return how many of `item` the line asks for. Prices and other counts are left out."""
    before, after = words.around(line, item.start, item.end)
    if corrected := numbers(", ".join(_CORRECTION.findall(line))):
        return corrected[-1]
    if numbers(" ".join(words.words(before)[-_MOST_NAME_WORDS:])):
        return next(reversed(numbers(before)), None)
    after = re.sub(r"\bx(?=\s*\d)", " ", after.casefold())
    alone = all(numbers(word) for word in words.content(after))
    priced = not {"for", "at"}.isdisjoint(words.words(after))
    return next(iter(numbers(after)), None) if alone and not priced else None


def singled_out(line: str, choices: list[Choice]) -> Choice | None:
    """Return the one choice that shares a word with `line`, as an answer to "Which potion?" may."""
    said = {words.stem(word) for word in words.content(line)}
    sharing = [
        choice
        for choice in choices
        if said.intersection(
            map(words.stem, words.words(" ".join([choice.label, *choice.aliases])))
        )
    ]
    return sharing[0] if len(sharing) == 1 else None


def phrases(line: str, spec: ActionSpec, *, pointed: bool = False) -> list[str]:
    """Return the runs of words that could name something. `pointed` ones follow "a" or "the"."""
    verbs = {words.stem(word) for word in words.words(spec.type)}
    verbs |= {words.stem(first) for text in spec.examples for first in _verb(text)}
    runs: list[str] = []
    for clause in words.clauses(line):
        run: list[str] = []
        before = ""
        for word in [*words.words(clause), "the"]:
            skipped = word in words.FILLERS or word in _CONNECTIVES or bool(numbers(word))
            if not skipped and (before in _POINTERS or words.stem(word) not in verbs):
                run.append(word)
                continue
            if run and (not pointed or before in _POINTERS):
                runs.append(" ".join(run[:_MOST_NAME_WORDS]))
            run, before = [], word
    return list(dict.fromkeys(runs))


def _verb(example: str) -> list[str]:
    """Return the first word of substance, which in a request is nearly always its verb."""
    return [word for word in words.content(example) if word not in _CONNECTIVES][:1]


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


def with_price(values: Mapping[str, Any], facts: Facts) -> Facts:
    """Return the facts for a written line. Unless the game gives one, `price` is the whole sum."""
    prices = (value.fields["price"] for value in values.values() if isinstance(value, Chosen))
    price = next((each for each in prices if each is not None), None)
    if price is None or facts.knows("price"):
        return facts.aside()
    return facts.plus({"price": price * amount_of(values)}).aside()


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
