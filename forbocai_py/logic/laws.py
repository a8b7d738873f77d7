"""Laws: pure functions from state and context to a Directive."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ..protocol.definitions import Law
from ..protocol.errors import ForbocError
from ..protocol.messages import PRIORITY_RANK, Directive
from .expressions import expression, fill_line
from .facts import Facts


class Ruling(NamedTuple):
    """The turn's Directive, those that outlast the turn, and the laws that could not be run."""

    directive: Directive | None
    standing: list[Directive]
    faults: list[ForbocError]


def rule(laws: Sequence[Law], standing: Sequence[Directive], facts: Facts, now: float) -> Ruling:
    """Run `laws`, and join what they give with the `standing` Directives that have not expired."""
    lasting = {d.constraints.get("law"): d for d in standing if (d.expires_at or 0) > now}
    given: list[Directive] = []
    kept: list[Directive] = []
    faults: list[ForbocError] = []
    for law, name in zip(laws, _names(laws), strict=True):
        directive = lasting.get(name)
        try:
            if expression(law.when).evaluate(facts):
                directive = _directive(law, name, facts, now)
        except ForbocError as fault:
            faults.append(fault)
        if directive:
            given.append(directive)
            if directive.expires_at is not None:
                kept.append(directive)
    return Ruling(_join(given), kept, faults)


def _names(laws: Sequence[Law]) -> Iterator[str]:
    """Give each law a name of its own, which its standing Directive is found by."""
    seen: Counter[str] = Counter()
    for law in laws:
        name = law.name or law.when or "Always"
        seen[name] += 1
        yield name if seen[name] == 1 else f"{name} ({seen[name]})"


def _directive(law: Law, name: str, facts: Facts, now: float) -> Directive:
    target = expression(law.target).evaluate(facts) if law.target.strip() else None
    constraints = {
        "law": name,
        "action": law.action,
        "target": "" if target is None else str(target),
        "allowedActions": law.allowed_actions,
        "line": fill_line(law.line, facts),
        "exact": law.exact and bool(law.line.strip()),
    }
    return Directive(
        type="action-constraints" if law.action or law.allowed_actions else "system-prompt",
        content=fill_line(law.directive, facts),
        constraints={key: value for key, value in constraints.items() if value},
        priority=law.priority,
        expires_at=now + law.duration if law.duration else None,
    )


def _join(given: list[Directive]) -> Directive | None:
    """By priority and then order: each narrows the choice, and the first to force one ends it."""
    if not given:
        return None
    ranked = sorted(given, key=lambda directive: PRIORITY_RANK[directive.priority])
    allowed: list[str] | None = None
    narrowing: dict[str, Any] = {}
    for directive in ranked:
        forced = directive.constraints.get("action")
        if forced and (allowed is None or forced in allowed):
            if allowed is None:
                return directive
            constraints = directive.constraints | {"allowedActions": allowed}
            return directive.model_copy(update={"constraints": constraints})
        if narrowed := directive.constraints.get("allowedActions"):
            allowed = [kind for kind in narrowed if allowed is None or kind in allowed]
            narrowing = {"law": directive.constraints["law"]} | narrowing
    unforced = [directive for directive in ranked if "action" not in directive.constraints]
    first = next(
        (directive for directive in unforced if directive.content), (unforced or ranked)[0]
    )
    constraints = {"law": first.constraints["law"]} | narrowing
    worded = next((d.constraints for d in unforced if "line" in d.constraints), {})
    constraints |= {key: worded[key] for key in ("line", "exact") if key in worded}
    if allowed is not None:
        constraints["allowedActions"] = allowed
    kind = first.type if allowed is None else "action-constraints"
    return first.model_copy(update={"type": kind, "constraints": constraints})
