"""Find the states and contexts in which an agent's actions and laws apply. No I/O.

The game owns the context, and any state that no action changes, so those may have any value that a
condition names. The rest of the state is reached only by talking.
"""

import ast
import copy
import itertools
import json
import random
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from ..logic import effects, laws
from ..logic.bridge import bridge_from, key_of, needs
from ..logic.expressions import expression, parse_statement, path_of
from ..logic.facts import Facts, Path, follow, is_number
from ..logic.parameters import all_choices
from ..protocol.definitions import AgentSpec, Law, Rule
from ..protocol.errors import ForbocError
from ..protocol.state import checked_state
from ..turn.cue import Cue
from ..turn.decision import Decider
from ..turn.suggestions import suggest

_MOST_STATES = 24
_MOST_VARIATIONS = 300
_MOST_REPEATS = 60
_PLENTY = 1_000_000
_ANY_CHOICE = {"id": "trinket", "price": 1}


class Situation(NamedTuple):
    """A state and a context, and the values in them that are not the game's at the start."""

    state: dict[str, Any]
    context: dict[str, Any]
    changed: dict[str, Any]


class Witness(NamedTuple):
    """A situation in which an action can be done, and its parameters there."""

    situation: Situation
    payload: dict[str, Any]


class Situations:
    """Searches one agent's definitions, with the code that decides its turns."""

    def __init__(self, agent: Mapping[str, Any], seed: int) -> None:
        self.spec = spec = AgentSpec._of({"id": "ghost", **agent["spec"], "lore": []})
        self.start = Situation(checked_state(agent["state"]), agent["context"], {})
        self.actions: dict[str, Witness] = {}
        self.laws: dict[int, Situation] = {}
        self.heeded: set[int] = set()
        # The actions that lead to each state from which the talk can go no further.
        self.dead_ends: list[list[str]] = []
        bridge = bridge_from(agent["bridge"])[0]
        self._decider = Decider(spec, bridge)
        self._sample = agent["sample"]
        self._random = random.Random(seed)
        rules = [rule for rule in bridge._rules if isinstance(rule, Rule)]
        sources = [text for each in spec.actions for text in (each.when, each.hidden_when)]
        sources += [law.when for law in spec.laws] + list(map(_as_condition, rules))
        listed = [each.choices_from for action in spec.actions for each in action.parameters]
        self._values = _named_values(sources + listed)
        self._lists = {tuple(source.strip().split(".")) for source in listed}
        parameters = {each.name for action in spec.actions for each in action.parameters}
        spoken = _written([e for each in spec.actions for e in each.effects])
        spoken -= _written([e for each in spec.feelings for e in each.effects])
        self._spoken = [path for path in self._values if _bare(path) in spoken]
        self._free = [
            path
            for path in self._values
            if path not in self._spoken and path[0] not in {*parameters, "action", "speaker"}
        ]
        self._supplies = {
            path: value
            for rule in rules
            for path, value in self._wanted(rule)
            if _bare(path) not in spoken and path[0] not in {*parameters, "action", "speaker"}
        }
        self._search()

    def _wanted(self, rule: Rule) -> Iterator[tuple[Path, Any]]:
        """Yield a value for each key that `rule` needs, such as the game might supply."""
        start = Facts(self.start.state, self.start.context)
        sampled = Facts(self.start.state, self._sample | self.start.context)
        with suppress(ForbocError):
            things = [each.id for each in all_choices(self.spec.actions, sampled)]
            ample = {
                "resources": _PLENTY,
                "coordinates": {"min": [-_PLENTY] * 3, "max": [_PLENTY] * 3},
            }.get(rule.kind, [*things, _ANY_CHOICE["id"]])
            for path in needs(rule):
                if ".".join(path) == key_of(rule):
                    yield path, ample
                elif start.lacking(path):
                    blank = 0 if any(map(is_number, self._values.get(path, ()))) else False
                    yield path, blank if sampled.lacking(path) else sampled.read(path)

    def _search(self) -> None:
        waiting: list[tuple[dict[str, Any], list[str]]] = [(self.start.state, [])]
        seen = {self._key(self.start.state)}
        ends = []
        for state, way in itertools.islice(waiting, _MOST_STATES):
            onward = dict(self._moves(state))
            for action, after in onward.items():
                if (key := self._key(after)) not in seen:
                    seen.add(key)
                    waiting.append((after, [*way, action]))
            if not onward:
                ends.append(way)
        longest = max(len(way) for _, way in waiting)
        self.dead_ends = [way for way in ends if 0 < len(way) < longest]

    def _moves(self, state: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
        """Yield each action that changes `state` in a way that conditions can tell."""
        done: set[str] = set()
        for situation in self._variations(state):
            facts = Facts(situation.state, situation.context)
            self._weigh_laws(situation, facts)
            with suppress(ForbocError):
                for each in suggest([a for a in self.spec.actions if a.type not in done], facts):
                    cue = Cue.chosen(each.type, each.payload)
                    decision = self._decider.decide(cue, facts, [], 0)
                    if decision.action.type != each.type or decision.rejection is not None:
                        continue
                    if each.type not in done and each.type != "SPEAK":
                        done.add(each.type)
                        self.actions.setdefault(each.type, Witness(situation, each.payload))
                        if after := self._after(state, decision.changes):
                            yield each.type, after

    def _after(self, state: dict[str, Any], changes: list[effects.Change]) -> Any:
        """A small step, such as `trust += 2`, is repeated until it makes a difference."""
        after = state
        for _ in range(_MOST_REPEATS):
            if self._key(after := effects.apply(after, changes)) != self._key(state):
                return after
        return None

    def _key(self, state: dict[str, Any]) -> str:
        """Numbers are alike while they are on the same side of all that they are compared with."""
        marks = []
        for path in self._spoken:
            value = follow(state, _bare(path))
            bounds = sorted(filter(is_number, self._values[path]))
            is_ranked = is_number(value) and bounds
            marks.append([(value > b) - (value < b) for b in bounds] if is_ranked else value)
        return json.dumps([sorted(set(map(str, m))) if _is_bag(m) else m for m in marks])

    def _weigh_laws(self, situation: Situation, facts: Facts) -> None:
        all_laws = self.spec.laws
        for index, law in enumerate(all_laws):
            with suppress(ForbocError):
                if index not in self.heeded and expression(law.when).evaluate(facts):
                    self.laws.setdefault(index, situation)
                    others = [*all_laws[:index], *all_laws[index + 1 :]]
                    if _demands(all_laws, facts) != _demands(others, facts):
                        self.heeded.add(index)
                        self.laws[index] = situation

    def _variations(self, state: dict[str, Any]) -> Iterator[Situation]:
        """Yield the game's own situation, then those with one value changed, two, and any.

        Then it yields each again, with what the rules need.
        """
        base = Facts(state, self.start.context)
        options = {path: self._options(path, base.read(path)) for path in self._free}
        singles = [{path: value} for path, values in options.items() for value in values]
        pairs = (a | b for a, b in itertools.combinations(singles, 2) if a.keys() != b.keys())
        mixed = (
            {p: self._random.choice(v) for p, v in options.items() if self._random.random() < 0.6}
            for _ in range(_MOST_VARIATIONS if len(options) > 2 else 0)
        )
        reached = {
            ".".join(path): value
            for path in self._spoken
            if (value := follow(state, _bare(path))) != follow(self.start.state, _bare(path))
        }
        many = [{}, *singles, *itertools.islice(pairs, _MOST_VARIATIONS), *mixed]
        many += [self._supplies | changes for changes in many if self._supplies]
        for changes in many:
            layers = {"state": copy.deepcopy(state), "context": dict(self.start.context)}
            with suppress(ForbocError):
                for path, value in changes.items():
                    owned = path[0] in state and path[0] not in self.start.context
                    layer = path[0] if path[0] in layers else "state" if owned else "context"
                    _put(layers[layer], _bare(path), value)
                named = reached | {".".join(path): value for path, value in changes.items()}
                yield Situation(checked_state(layers["state"]), layers["context"], named)

    def _options(self, path: Path, now: Any) -> list[Any]:
        named = self._values[path]
        texts = [value for value in named if isinstance(value, str)]
        numbers = [near for n in filter(is_number, named) for near in (n - 1, n, n + 1)]
        kind = follow(self._sample, _bare(path)) if now is None else now
        found: list[Any] = [True, False]
        if path in self._lists:
            found = [[], now or follow(self._sample, _bare(path)) or [_ANY_CHOICE]]
        elif isinstance(kind, list | dict) or [] in named:
            found = [[], texts or ["thing"], *([text] for text in texts)]
            found += [kind] if kind else []
        elif is_number(kind) or numbers:
            found = [*numbers, 0, _PLENTY] if numbers else [_PLENTY, 0]
        elif texts:
            found = [*texts, ""]
        return [v for i, v in enumerate(found) if v != now and v not in found[:i]] or [now]


def does_something(law: Law) -> bool:
    """Whether a law asks for anything. The default one does not."""
    return bool(law.action or law.allowed_actions or law.directive.strip() or law.line.strip())


def _as_condition(rule: Rule) -> str:
    """Return a condition that reads what `rule` does, so that talk which changes it is followed."""
    if rule.kind == "condition" or not (key := key_of(rule)):
        return rule.require
    if rule.kind == "resources":
        return f"{key} >= ({rule.amount.strip() or 1})"
    return "" if rule.kind == "coordinates" else f"{key}.has(action.target)"


def _demands(given: list[Law], facts: Facts) -> object:
    directive = laws.rule(given, [], facts, 0).directive
    asked = {k: v for k, v in directive.constraints.items() if k != "law"} if directive else {}
    return asked, directive.content if directive else ""


def _is_bag(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _bare(path: Path) -> Path:
    return path[1:] if path[0] in ("state", "context") and len(path) > 1 else path


def _put(layer: dict[str, Any], path: Path, value: object) -> None:
    for key in path[:-1]:
        layer[key] = dict(layer[key]) if isinstance(layer.get(key), dict) else {}
        layer = layer[key]
    layer[path[-1]] = value


def _written(sources: list[str]) -> set[Path]:
    found = set()
    for source in filter(str.strip, sources):
        with suppress(ForbocError):
            found.add(effects.parse_effect(source).path)
    return found


def _named_values(sources: list[str]) -> dict[Path, list[Any]]:
    """Return each key that the conditions read, and what they compare it with.

    An empty list among those means that the key is used as a list.
    """
    found: dict[Path, list[Any]] = {}
    for source in filter(str.strip, sources):
        with suppress(ForbocError):
            for path in expression(source).paths:
                found.setdefault(path, [])
            for test in ast.walk(parse_statement(source, "condition")):
                if isinstance(test, ast.Compare | ast.Call):
                    _note(test, found)
    return found


def _note(test: ast.Compare | ast.Call, found: dict[Path, list[Any]]) -> None:
    inner = list(ast.walk(test))
    signs = {id(n.operand): -1 for n in inner if isinstance(n, ast.UnaryOp)}
    values = [
        node.value * signs.get(id(node), 1) if isinstance(node.value, int | float) else node.value
        for node in inner
        if isinstance(node, ast.Constant) and not isinstance(node.value, bool | None)
    ]
    ordered = any(isinstance(node, ast.Lt | ast.LtE | ast.Gt | ast.GtE) for node in inner)
    groups = [test.func.value] if isinstance(test, ast.Call) and hasattr(test.func, "value") else []
    if isinstance(test, ast.Compare) and isinstance(test.ops[0], ast.In | ast.NotIn):
        groups = [test.comparators[0]]
    for node in inner:
        if (path := path_of(node)) in found and path:
            found[path] += values or ([0] if ordered else [])
            found[path] += [[]] if node in groups else []
