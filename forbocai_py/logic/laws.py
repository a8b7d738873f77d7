"""Laws: pure functions from state and context to a Directive."""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

from ..protocol.definitions import Law
from ..protocol.errors import ForbocError
from ..protocol.messages import PRIORITY_RANK, Directive
from .expressions import expression, fill_line, placeholders
from .facts import Facts, Path


class Ruling(NamedTuple):
    """The turn's Directive, those that outlast the turn, and the laws that could not be run."""

    directive: Directive | None
    standing: list[Directive]
    faults: list[ForbocError]


def rule(laws: Sequence[Law], standing: Sequence[Directive], facts: Facts, now: float) -> Ruling:
    """Run `laws`, and join what they give with the `standing` Directives that have not expired."""
    return settle(names(laws), *run(laws, facts, now), standing, now)


def run(laws: Sequence[Law], facts: Facts, now: float) -> tuple[list[Directive], list[ForbocError]]:
    """Return the Directive of each law that holds, and the faults of those that cannot be run."""
    given: list[Directive] = []
    faults: list[ForbocError] = []
    for law, name in zip(laws, names(laws), strict=True):
        try:
            if expression(law.when).evaluate(facts):
                given.append(_directive(law, name, facts, now))
        except ForbocError as fault:
            faults.append(fault)
    return given, faults


def settle(
    order: Sequence[str],
    given: Sequence[Directive],
    faults: list[ForbocError],
    standing: Sequence[Directive],
    now: float,
) -> Ruling:
    """Join the Directives of the laws named in `order`. A new one replaces a standing one."""
    lasting = [directive for directive in standing if (directive.expires_at or 0) > now]
    latest = {directive.constraints.get("law"): directive for directive in (*lasting, *given)}
    held = [latest[name] for name in dict.fromkeys(order) if name in latest]
    return Ruling(_join(held), [each for each in held if each.expires_at is not None], faults)


def names(laws: Sequence[Law]) -> list[str]:
    """Give each law a name of its own, which its standing Directive is found by."""
    found: dict[str, None] = {}
    for law in laws:
        name = law.name or law.when or "Always"
        numbered = (f"{name} ({number})" for number in itertools.count(2))
        found[next(n for n in itertools.chain([name], numbered) if n not in found)] = None
    return list(found)


def reads(laws: Sequence[Law]) -> list[Path]:
    """Return the keys of every value that `laws` can read. Raises for a mistake in one."""
    sources = [source for law in laws for source in (law.when, law.target)]
    lines = (line for law in laws for line in (law.directive, law.line))
    sources += [source for line in lines for _place, source in placeholders(line)]
    return sorted({path for source in sources for path in expression(source).paths})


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
