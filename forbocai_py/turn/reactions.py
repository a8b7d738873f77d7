"""What a turn sets off beside its action: feelings, and barks."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from ..logic import feelings
from ..logic.expressions import expression, fill_line
from ..logic.facts import Facts
from ..protocol.definitions import AgentSpec
from ..protocol.errors import ForbocError
from ..understanding import DialogueState, Reader
from .cue import Cue
from .decision import Decision


def felt(
    decision: Decision, cue: Cue, spec: AgentSpec, reader: Callable[[], Reader], said: str
) -> Decision:
    """Return `decision` with the changes that the agent's feelings add.

    `said` is the agent's last line.
    """
    if not spec.feelings or cue.kind == "instruction":
        return decision
    heard, talk = [], feelings.as_actions(spec.feelings)
    if talk and cue.text and cue.kind != "event" and not decision.deflected:
        state = DialogueState(said=said)
        asked = reader().read(cue.text, list(talk.values()), decision.facts.aside(), state).requests
        sure = [each.action for each in asked if each.sure]
        best = [each.type for each in sorted(sure, key=lambda each: -(each.confidence or 0))[:1]]
        heard = [index for index, action in talk.items() if action.type in best]
    rejection = decision.rejection
    refused = None if rejection is None or rejection.reason == "UNSURE" else rejection.action
    own = cue.own_facts | {
        "action": decision.action.to_dict(),
        "refused": refused and refused.to_dict(),
        "deflected": bool(decision.deflected),
    }
    found = feelings.stir(spec.feelings, heard, decision.facts, decision.changes, own)
    return replace(
        decision,
        changes=[*decision.changes, *found.changes],
        feelings=found.names,
        ruling=decision.ruling._replace(faults=[*decision.ruling.faults, *found.faults]),
    )


class Barks:
    """When each of an agent's barks last fired, in game time, and how often it has."""

    def __init__(self) -> None:
        self._last: dict[int, float] = {}
        self._count: Counter[int] = Counter()

    def remark(self, decision: Decision, facts: Facts, spec: AgentSpec, now: float) -> Decision:
        """Return `decision` with the first bark that holds and has cooled down, if one does."""
        faults = list(decision.ruling.faults)
        for index, bark in enumerate(spec.barks):
            lines = [line for line in bark.lines if line.strip()]
            cooling = index in self._last and 0 <= now - self._last[index] < bark.cooldown
            try:
                if cooling or not (lines or bark.directive.strip()):
                    continue
                if not expression(bark.when).evaluate(facts):
                    continue
            except ForbocError as fault:
                faults.append(fault)
                continue
            line = lines[self._count[index] % len(lines)] if lines else ""
            self._last[index] = now
            self._count[index] += 1
            decision = replace(
                decision,
                bark=bark.name or bark.when or "Always",
                line=fill_line(line, facts),
                fixed=bool(line),
                note=fill_line(bark.directive, facts),
            )
            break
        return replace(decision, ruling=decision.ruling._replace(faults=faults))
