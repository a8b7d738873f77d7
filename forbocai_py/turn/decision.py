"""Decide and validate: from a cue and the facts to one action that breaks no rule."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ..logic import effects, laws, parameters
from ..logic.bridge import Bridge, verdict_from
from ..logic.expressions import expression, fill_line
from ..logic.facts import Facts, Watch
from ..logic.matching import Matcher
from ..logic.refusals import refusal
from ..protocol.definitions import ActionSpec, AgentSpec
from ..protocol.errors import ForbocError
from ..protocol.messages import AgentAction, Candidate, Directive, Fault, Verdict
from .arbiter import Pick
from .cue import Cue
from .filling import fill

_PASSIVE = ("SPEAK", "IDLE")


@dataclass(frozen=True)
class Decision:
    """What a turn will do. `verdict` is None if there was nothing to judge.

    `line` is what the designer wrote for the outcome, and `judged` is whether the game's own
    rules should see `action` too.
    """

    action: AgentAction
    facts: Facts
    ruling: laws.Ruling
    candidates: list[Candidate] = field(default_factory=list)
    verdict: Verdict | None = None
    changes: list[effects.Change] = field(default_factory=list)
    line: str = ""
    judged: bool = False

    @property
    def rejection(self) -> Verdict | None:
        """The verdict, if it refused."""
        return None if self.verdict is None or self.verdict.valid else self.verdict

    @property
    def faults(self) -> list[Fault]:
        """The conditions, effects and rules that could not be worked out."""
        found = [Fault(code=fault.code, message=fault.message) for fault in self.ruling.faults]
        if self.rejection is not None and self.rejection.reason == "RULE_ERROR":
            found.append(Fault(code="condition_failed", message=self.rejection.message))
        return found

    @property
    def constraints(self) -> dict[str, Any]:
        """What the Directive demands."""
        return self.ruling.directive.constraints if self.ruling.directive else {}

    @property
    def watches(self) -> list[Watch]:
        """The values that the decision rests on."""
        return list(dict.fromkeys(self.facts.watches))

    @property
    def state_changes(self) -> dict[str, Any]:
        """The keys of the state that the action changes, with their new values."""
        before = self.facts.state
        after = effects.apply(before, self.changes) if self.changes else {}
        return {key: value for key, value in after.items() if value != before.get(key)}


def visible(actions: Sequence[ActionSpec], facts: Facts) -> list[ActionSpec]:
    """Return the actions that players can ask for. One whose `hidden_when` fails stays hidden."""

    def hidden(spec: ActionSpec) -> bool:
        try:
            return bool(spec.hidden_when.strip() and expression(spec.hidden_when).evaluate(facts))
        except ForbocError:
            return True

    return [spec for spec in actions if not hidden(spec)]


@dataclass(frozen=True)
class Decider:
    """One agent's definitions. `unfinished` is a request that it has asked a question about."""

    spec: AgentSpec
    bridge: Bridge
    matcher: Callable[[], Matcher]
    pick: Pick
    unfinished: AgentAction | None = None

    def decide(self, cue: Cue, facts: Facts, standing: Sequence[Directive], now: float) -> Decision:
        """Run the laws, choose an action and judge it."""
        ruling = laws.rule(self.spec.laws, standing, facts, now)
        passive = AgentAction(type="IDLE" if cue.kind == "event" else "SPEAK")
        decision = Decision(passive, facts, ruling)
        demands = decision.constraints
        if cue.kind == "instruction":
            return decision
        decision = replace(decision, line=demands.get("line", ""))
        if forced := demands.get("action"):
            action = AgentAction(type=forced, target=demands.get("target"), reason=demands["law"])
            return self._settle(decision, action)
        if cue.kind == "event" or (cue.choice and cue.choice.type in _PASSIVE):
            return decision
        offered = visible(self.spec.actions, facts)
        if cue.choice:
            request: AgentAction | None = cue.choice
            if all(spec.type != cue.choice.type for spec in offered):
                return self._refused(decision, refusal(cue.choice, "UNKNOWN_ACTION"))
        else:
            candidates = self.matcher().rank(cue.text, offered, facts)
            request = self._request(cue.text, candidates, offered, facts)
            candidates += [
                Candidate(type=spec.type, ruled_out=f"hidden while `{spec.hidden_when}`")
                for spec in self.spec.actions
                if spec not in offered
            ]
            decision = replace(decision, candidates=candidates)
        return decision if request is None else self._settle(replace(decision, line=""), request)

    def overrule(self, decision: Decision, answer: object) -> Decision:
        """Return `decision` after one of the game's own rules gave `answer` and not a yes."""
        first = decision.rejection
        if first is not None:
            return self._refused(decision, first.model_copy(update={"corrected_action": None}))
        try:
            verdict = verdict_from(answer, decision.action)
        except ForbocError as error:
            verdict = refusal(decision.action, "RULE_ERROR", detail=error.message)
        return decision if verdict is None else self._refused(decision, verdict)

    def forced(self, action: AgentAction, facts: Facts) -> Decision:
        """Return the decision to do `action` whatever the rules say. Its effects still apply."""
        changes: list[effects.Change] = []
        faults: list[ForbocError] = []
        if spec := self._declared(action.type):
            try:
                values, _ = parameters.check(spec, action, facts)
                changes = effects.plan(spec.effects, facts.plus(values))
            except ForbocError as fault:
                faults.append(fault)
        return Decision(action, facts, laws.Ruling(None, [], faults), changes=changes)

    def _declared(self, action_type: str) -> ActionSpec | None:
        return next((spec for spec in self.spec.actions if spec.type == action_type), None)

    def _request(
        self, line: str, candidates: list[Candidate], offered: list[ActionSpec], facts: Facts
    ) -> AgentAction | None:
        """Return the action that `line` asks for, with its parameters, or None for small talk."""
        specs = {spec.type: spec for spec in offered}
        likely = [candidate for candidate in candidates if not candidate.ruled_out]
        waiting = self.unfinished
        if waiting and waiting.type in specs and (not likely or likely[0].type == waiting.type):
            given = self._parameters(line, specs[waiting.type], facts, answering=True)
            if given.keys() - waiting.payload.keys():
                return AgentAction(type=waiting.type, payload=waiting.payload | given)
        # A designer's SPEAK action holds the lines that ask for nothing.
        if not likely or likely[0].type == "SPEAK":
            return None
        # Also on a close call: the default model picks no better there, and takes far longer.
        best = likely[0]
        payload = self._parameters(line, specs[best.type], facts)
        return AgentAction(type=best.type, payload=payload, confidence=min(1.0, best.score))

    def _parameters(
        self, line: str, spec: ActionSpec, facts: Facts, *, answering: bool = False
    ) -> dict[str, Any]:
        meant = ", ".join(self.matcher().meant(line, spec))
        return fill(meant, spec, facts, self.pick, answering=answering)

    def _settle(self, decision: Decision, action: AgentAction) -> Decision:
        outcome = self._judge(decision, action)
        return self._refused(decision, outcome) if isinstance(outcome, Verdict) else outcome

    def _refused(self, decision: Decision, verdict: Verdict) -> Decision:
        """Fall back on the verdict's corrected action if that is valid, and on IDLE if not."""
        outcome = verdict.corrected_action and self._judge(decision, verdict.corrected_action)
        if not isinstance(outcome, Decision):
            idle = AgentAction(type="IDLE", reason=verdict.reason)
            outcome = replace(decision, action=idle, changes=[], judged=False)
        verdict = verdict.model_copy(update={"corrected_action": outcome.action})
        return replace(outcome, verdict=verdict, line=verdict.line)

    def _judge(self, decision: Decision, action: AgentAction) -> Decision | Verdict:
        """Return the decision to do `action`, or the verdict that refuses it."""
        demands = decision.constraints
        if action.type not in (*demands.get("allowedActions", [action.type]), *_PASSIVE):
            verdict = refusal(action, "FORBIDDEN_BY_LAW", detail=f"The law is {demands['law']}.")
            return verdict.model_copy(update={"line": demands.get("line", verdict.line)})
        try:
            return self._check(decision, action, self._declared(action.type))
        except ForbocError as error:
            return refusal(action, "RULE_ERROR", detail=error.message)

    def _check(
        self, decision: Decision, action: AgentAction, spec: ActionSpec | None
    ) -> Decision | Verdict:
        spec = spec or ActionSpec(type=action.type)
        values, fault = parameters.check(spec, action, decision.facts)
        payload = {name: value for name, value in values.items() if value is not None}
        target = action.target or payload.get("target")
        action = AgentAction._of(
            action.to_dict() | {"payload": payload, "target": target and str(target)}
        )
        if fault:
            named = fault.parameter if fault.reason.endswith("_PARAMETER") else fault.value
            return refusal(action, fault.reason, item=named)
        facts = decision.facts.plus({**values, "action": action.to_dict()})
        if not expression(spec.when).evaluate(facts):
            verdict = refusal(action, "CONDITION_NOT_MET", detail=f"`{spec.when}` does not hold.")
            written = fill_line(spec.refusal_line, facts.aside())
            return verdict.model_copy(update={"line": written or verdict.line})
        declared = [each.type for each in self.spec.actions] + [
            law.action for law in self.spec.laws
        ]
        verdict = self.bridge._judge(action, decision.facts, values, declared)
        if not verdict.valid:
            return verdict
        return replace(
            decision,
            action=action,
            verdict=verdict,
            changes=effects.plan(spec.effects, facts),
            line=decision.line or fill_line(spec.line, facts.aside()),
            judged=action.type not in _PASSIVE,
        )
