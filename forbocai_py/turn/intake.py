"""Take an event in: its memory, its feelings and its lasting Directives are one transaction."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from ..logic import effects, laws
from ..logic.expressions import expression
from ..logic.facts import Facts, Path
from ..protocol.base import Model, Unit
from ..protocol.definitions import Feeling
from ..protocol.errors import ForbocError
from ..protocol.messages import AgentAction
from .cue import Cue
from .decision import Decision
from .mind import Mind
from .reactions import felt

_OUTCOME = frozenset({"action", "refused"})


class _Event(Model):
    importance: Unit


class Intake:
    """It waits for the turns before it to be decided, or until `Mind.catch_up` needs it.

    So no save, override or departure parts an event from its feelings. A `key` that is given
    again, after a core has died, stores nothing.
    """

    def __init__(
        self, mind: Mind, key: str, cue: Cue, context: Mapping[str, Any], importance: float
    ) -> None:
        self.memory: int | None = None
        self.error: ForbocError | None = None
        # The keys of the state that the feelings changed, with their new values.
        self.changes: dict[str, Any] = {}
        self._mind, self._key, self._cue, self._context = mind, key, cue, context
        self._importance = _Event(importance=importance).importance
        self._stirred: Decision | None = None
        self._reader = partial(mind.reader, of_feelings=True)

    def __call__(self) -> None:
        """Store the event. A failure is kept in `error`, for the event's own caller."""
        try:
            self._store()
        except ForbocError as error:
            self.error = error

    def prepare(self) -> None:
        """Do the slow part, which needs no hold on the database."""
        if embedder := self._mind.runtime.embedder:
            embedder.embed(self._cue.text)

    def unfelt(self, facts: Facts) -> Facts:
        """Return `facts` without the event's own feelings, as its laws and barks read them."""
        before = self._stirred.facts.state if self._stirred else {}
        undone = {key for key, value in self.changes.items() if facts.state.get(key) == value}
        state = {key: value for key, value in facts.state.items() if key not in undone}
        state |= {key: before[key] for key in undone if key in before}
        return Facts(state, facts.context, **self._cue.own_facts)

    def complete(self, decision: Decision, state: Mapping[str, Any]) -> Decision:
        """Return `decision` on the real `state`, with the feelings that follow from its action."""
        facts = Facts(state, decision.facts.context, **self._cue.own_facts)
        facts.watches = decision.facts.watches
        decision, first = replace(decision, facts=facts), self._stirred
        named = first.feelings if first else []
        later = [
            each
            for each in self._mind.spec.feelings
            if _OUTCOME & (names := _names(each))
            or ("change" in names and (each.name or each.when) not in named)
        ]
        if decision.changes or any(_OUTCOME & _names(each) for each in later):
            decision = self._feel(decision, later)
        faults = [*decision.ruling.faults, *(first.ruling.faults if first else ())]
        ruling = decision.ruling._replace(faults=faults)
        return replace(decision, feelings=[*named, *decision.feelings], ruling=ruling)

    def _store(self) -> None:
        mind, record = self._mind, self._mind.record
        with record.database.transaction():
            if not record.database.first_time(self._key):
                return
            memory = mind.note(self._cue, self._importance)
            facts = mind.facts(self._context, self._cue)
            if mind.remote is None and any(law.duration for law in mind.spec.laws):
                ruling = laws.rule(mind.spec.laws, record.directives, facts, mind.moment().now)
                record.directives = ruling.standing
            idle = Decision(AgentAction(type="IDLE"), facts, laws.Ruling(None, [], []))
            stirred = self._feel(idle, [f for f in mind.spec.feelings if not _OUTCOME & _names(f)])
            if changes := stirred.state_changes:
                record.state = {**facts.state, **changes}
        self.memory, self.changes, self._stirred = memory, changes, stirred

    def _feel(self, decision: Decision, feelings: Sequence[Feeling]) -> Decision:
        spec = self._mind.spec.model_copy(update={"feelings": feelings})
        return felt(decision, self._cue, spec, self._reader, "")


def _names(feeling: Feeling) -> set[str]:
    """Return what `feeling` reads. A mistake in it is reported when it is run."""
    paths: list[Path] = []
    with suppress(ForbocError):
        paths += expression(feeling.when).paths
        for effect in map(effects.parse_effect, filter(str.strip, feeling.effects)):
            paths += effect.value.paths + (effect.key.paths if effect.key else [])
    return {path[0] for path in paths}
