"""The Bridge: the rules that every action must pass before it reaches the game."""

import logging
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from ..protocol import limits
from ..protocol.definitions import Rule
from ..protocol.errors import ForbocError
from ..protocol.messages import STANDARD_ACTIONS, AgentAction, Verdict
from .expressions import Lacking, check_line, expression, fill_line
from .facts import Facts, Path, is_number, member
from .parameters import amount_of, with_price
from .refusals import refusal

_log = logging.getLogger(__name__)

RuleCallable = Callable[[AgentAction, dict[str, Any]], object]
_STANDARD_RULES = (
    Rule(kind="coordinates", actions=["MOVE"]),
    Rule(kind="target_exists", actions=["ATTACK", "INTERACT"]),
    Rule(kind="resources"),
)
_USUAL_KEYS = {"ownership": "inventory", "target_exists": "entities", "coordinates": "bounds"}


class Bridge:
    """Validates actions against the game's `rules` and then the three standard ones.

    One of the game's rules refuses if the context lacks what it needs. For a standard rule, a
    target or place that cannot be checked passes, unless `strict_mode` is on.
    """

    def __init__(
        self, rules: Iterable[Rule | RuleCallable] = (), *, strict_mode: bool = False
    ) -> None:
        self.strict_mode = strict_mode
        self._rules: list[Rule | RuleCallable] = []
        for rule in rules:
            self.add_rule(rule)

    @staticmethod
    def require_ownership(action: str, key: str = "inventory") -> Rule:
        """Return the rule that `action` may only use an item that is in `key`."""
        return Rule(kind="ownership", actions=[action], key=key)

    def add_rule(self, rule: Rule | RuleCallable) -> None:
        """Add a `Rule`, or a callable that takes the action and the context.

        A callable passes the action by returning True or `{"valid": True}`. It refuses with a
        reason code, with `{"valid": False, "reason": ..., "correctedAction": ...}`, or by raising.
        """
        if not callable(rule):
            rule = Rule._of(rule)
            expression(rule.require)
            expression(rule.amount)
            check_line(rule.refusal_line)
        self._rules.append(rule)

    def validate(
        self, action: AgentAction | Mapping[str, Any], context: Mapping[str, Any] | None = None
    ) -> Verdict:
        """Judge `action`. A refusal's `corrected_action` is a valid one, or IDLE."""
        facts = Facts({}, limits.checked_data(context, "context"))
        proposed = AgentAction._of(action)
        verdict = self._judge(proposed, facts, proposed.payload, ())
        if verdict.valid:
            return verdict
        corrected = verdict.corrected_action
        if not corrected or not self._judge(corrected, facts, corrected.payload, ()).valid:
            corrected = AgentAction(type="IDLE", reason=verdict.reason)
        return verdict.model_copy(update={"corrected_action": corrected})

    def _judge(
        self, action: AgentAction, facts: Facts, values: Mapping[str, Any], declared: Iterable[str]
    ) -> Verdict:
        """Return the first refusal. `values` are the parameters, as conditions see them."""
        facts = facts.plus({**values, "action": action.to_dict()})
        named = {kind for rule in self._rules if isinstance(rule, Rule) for kind in rule.actions}
        if self.strict_mode and action.type not in STANDARD_ACTIONS | named | set(declared):
            return refusal(action, "UNKNOWN_ACTION")
        for rule in (*self._rules, *_STANDARD_RULES):
            if not isinstance(rule, Rule):
                verdict = _call(rule, action, facts)
            elif action.type in rule.actions or not (rule.actions or action.type in _HARMLESS):
                verdict = self._check(rule, action, facts, values)
            else:
                continue
            if verdict is not None:
                return verdict
        return Verdict(valid=True, action=action)

    def _check(
        self, rule: Rule, action: AgentAction, facts: Facts, values: Mapping[str, Any]
    ) -> Verdict | None:
        strict = self.strict_mode or not any(rule is each for each in _STANDARD_RULES)
        try:
            verdict = _CHECKS[rule.kind](rule, action, facts, strict)
        except Lacking as error:
            return refusal(action, "MISSING_CONTEXT", item=error.key, detail=error.message)
        except ForbocError as error:
            return refusal(action, "RULE_ERROR", detail=error.message)
        if verdict is None:
            return None
        changes: dict[str, Any] = {"reason": rule.reason or verdict.reason}
        if rule.reason:
            changes["line"] = refusal(action, rule.reason, item=verdict.item).line
        if rule.refusal_line:
            changes["line"] = fill_line(rule.refusal_line, with_price(values, facts))
        if rule.corrected_action:
            changes["corrected_action"] = AgentAction(type=rule.corrected_action)
        return verdict.model_copy(update=changes)


# Rules that name no action leave talking and doing nothing alone.
_HARMLESS = ("SPEAK", "IDLE")


def verdict_from(answer: object, action: AgentAction) -> Verdict | None:
    """Read what a Python or GDScript rule returned. Only a clear yes passes, and gives None."""
    fields = answer.to_dict() if isinstance(answer, Verdict) else answer
    if fields is True or member(fields, "valid") is True:
        return None
    if fields is None:
        return refusal(action, "RULE_ERROR", detail="A rule failed or returned nothing.")
    reason = fields if isinstance(fields, str) else member(fields, "reason")
    verdict = refusal(action, str(reason or "RULE_FAILED"), item=member(fields, "item"))
    corrected = member(fields, "correctedAction") or member(fields, "corrected_action")
    if corrected and isinstance(corrected, str):
        corrected = {"type": corrected}
    return verdict.model_copy(
        update={
            "line": str(member(fields, "line") or verdict.line),
            "corrected_action": AgentAction._of(corrected) if corrected else None,
        }
    )


def _call(rule: RuleCallable, action: AgentAction, facts: Facts) -> Verdict | None:
    # What a callable reads cannot be known, so the decision rests on everything.
    facts.read(("context",))
    try:
        context = limits.checked_data(facts.merged(), "context")
        return verdict_from(rule(action.model_copy(deep=True), context), action)
    except Exception as error:
        _log.warning("A Bridge rule failed", exc_info=True)
        return refusal(action, "RULE_ERROR", detail=f"A rule raised {error!r}.")


def key_of(rule: Rule) -> str:
    """Return the key of the context or state that `rule` looks in, or "" if it has none."""
    return "" if rule.kind == "condition" else rule.key.strip() or _USUAL_KEYS.get(rule.kind, "")


def needs(rule: Rule) -> list[Path]:
    """Return the keys that `rule` may refuse for want of. Raises for a mistake in it."""
    source = {"condition": rule.require, "resources": rule.amount}.get(rule.kind, "")
    held = [tuple(key.split("."))] if (key := key_of(rule)) else []
    return [*held, *expression(source).needs]


def _held(facts: Facts, key: str, strict: bool, thresholds: Iterable[float] = ()) -> Any:
    if (value := facts.held(key, thresholds)) is None and strict:
        raise Lacking(key)
    return value


def _condition(rule: Rule, action: AgentAction, facts: Facts, strict: bool) -> Verdict | None:
    if expression(rule.require).evaluate(facts, strict=strict):
        return None
    return refusal(action, "RULE_FAILED", detail=f"`{rule.require}` does not hold.")


def _counts(group: Any) -> dict[str, float]:
    """Count a list of ids or of dictionaries with one, or a dictionary keyed by id."""
    if isinstance(group, Mapping):
        entries = list(group.items())
    else:
        listed = group if isinstance(group, list) else []
        entries = [(e.get("id"), e) if isinstance(e, Mapping) else (e, 1) for e in listed]
    counts: dict[str, float] = {}
    for key, entry in entries:
        stock = entry if isinstance(entry, int | float) else member(entry, "stock")
        if not isinstance(stock, int | float | None):
            raise ForbocError(
                "invalid_input", f"The stock of '{key}' is not a number.", "Correct the context."
            )
        if key is not None:
            counts[str(key)] = counts.get(str(key), 0) + (1 if stock is None else stock)
    return counts


def _ownership(rule: Rule, action: AgentAction, facts: Facts, strict: bool) -> Verdict | None:
    item = action.payload.get(rule.parameter, action.target)
    held = _counts(_held(facts, key_of(rule), strict)).get(str(item), 0)
    if item is not None and held >= max(1, amount_of(action.payload)):
        return None
    parting = action.type in ("TRADE", "SELL", "GIVE")
    return refusal(action, "ITEM_NOT_IN_INVENTORY" if parting else "ITEM_NOT_OWNED", item=item)


def _target_exists(rule: Rule, action: AgentAction, facts: Facts, strict: bool) -> Verdict | None:
    if (entities := _held(facts, key_of(rule), strict)) is None:
        return None
    return None if action.target in _counts(entities) else refusal(action, "TARGET_NOT_FOUND")


def _point(value: Any) -> dict[str, Any]:
    if isinstance(value, list):
        return dict(zip("xyz", value, strict=False))
    return {axis: value[axis] for axis in "xyz" if isinstance(value, Mapping) and axis in value}


def _coordinates(rule: Rule, action: AgentAction, facts: Facts, strict: bool) -> Verdict | None:
    given = action.payload.get("position")
    point = _point(action.payload if given is None else given)
    if given is None and not point:
        # A rule for every action is about those that have a place.
        if strict and rule.actions and not action.target:
            raise Lacking("position")
        return None
    if len(point) < 2 or not all(map(is_number, point.values())):
        return refusal(action, "INVALID_COORDINATES")
    bounds = _held(facts, key := key_of(rule), strict)
    low, high = _point(member(bounds, "min")), _point(member(bounds, "max"))
    if strict and not (low and high):
        raise Lacking(f"{key}.{'max' if low else 'min'}")
    if not all(map(is_number, [*low.values(), *high.values()])):
        return refusal(action, "RULE_ERROR", detail="The bounds must be numbers.")
    inside = {axis: min(max(v, low.get(axis, v)), high.get(axis, v)) for axis, v in point.items()}
    if inside == point:
        return None
    moved = {"position": list(inside.values()) if isinstance(given, list) else inside}
    payload = action.payload | (inside if given is None else moved)
    corrected = action.model_copy(update={"payload": payload})
    return refusal(action, "INVALID_COORDINATES").model_copy(update={"corrected_action": corrected})


def _resources(rule: Rule, action: AgentAction, facts: Facts, strict: bool) -> Verdict | None:
    costs = action.payload.get("cost")
    if rule.key:
        costs = {rule.key: expression(rule.amount or "1").evaluate(facts, strict=strict)}
    for key, cost in costs.items() if isinstance(costs, Mapping) else ():
        held = _held(facts, key, strict, [cost] if is_number(cost) else [])
        if not (is_number(held) and is_number(cost) and 0 <= cost <= held):
            detail = f"It needs {cost} {key}, and there is {held}."
            return refusal(action, "INSUFFICIENT_RESOURCES", item=key, detail=detail)
    return None


_CHECKS: dict[str, Callable[[Rule, AgentAction, Facts, bool], Verdict | None]] = {
    "condition": _condition,
    "ownership": _ownership,
    "target_exists": _target_exists,
    "coordinates": _coordinates,
    "resources": _resources,
}


def bridge_from(fields: Mapping[str, Any]) -> tuple[Bridge, list[ForbocError]]:
    """A rule with a mistake is kept, and refuses what it applies to: a typo opens no gate."""
    bridge, mistakes = Bridge(strict_mode=bool(fields.get("strictMode"))), []
    for rule in map(Rule._of, fields.get("rules", [])):
        try:
            bridge.add_rule(rule)
        except ForbocError as mistake:
            mistakes.append(mistake)
            bridge._rules.append(rule)
    return bridge, mistakes
