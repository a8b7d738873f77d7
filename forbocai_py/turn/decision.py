"""Decide and validate: from a cue and the facts to one action that breaks no rule."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ..logic import effects, laws, parameters
from ..logic.bridge import Bridge, verdict_from
from ..logic.expressions import expression, fill_line
from ..logic.facts import Facts, Watch
from ..logic.matching import Matcher
from ..logic.refusals import WHICH, phrase, refusal, reworded
from ..protocol import tongues
from ..protocol.definitions import ActionSpec, AgentSpec
from ..protocol.errors import ForbocError
from ..protocol.messages import AgentAction, Candidate, Directive, Fault, Verdict
from ..protocol.words import spoken_name
from .arbiter import Pick
from .cue import Cue
from .filling import known_choices
from .reading import Reader, Thread
from .remote import Lawgiver

_PASSIVE = ("SPEAK", "IDLE")
_MOST_LISTED = 5


@dataclass(frozen=True)
class Decision:
    """What a turn will do. `verdict` is None if there was nothing to judge.

    `line` is what the designer wrote for the outcome, and the model adds nothing to an `exact` one.
    `note` is for the prompt, and `judged` is whether the game's own rules should see `action` too.
    """

    action: AgentAction
    facts: Facts
    ruling: laws.Ruling
    candidates: list[Candidate] = field(default_factory=list)
    verdict: Verdict | None = None
    changes: list[effects.Change] = field(default_factory=list)
    line: str = ""
    exact: bool = False
    note: str = ""
    judged: bool = False
    deflected: str = ""
    feelings: list[str] = field(default_factory=list)
    bark: str = ""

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
    """One agent's definitions. `objection` says why a line is deflected, if it is."""

    spec: AgentSpec
    bridge: Bridge
    matcher: Callable[[], Matcher]
    pick: Pick
    thread: Thread = field(default_factory=Thread)
    objection: Callable[[str], str] = lambda _line: ""
    lawgiver: Lawgiver | None = None

    def decide(self, cue: Cue, facts: Facts, standing: Sequence[Directive], now: float) -> Decision:
        """Run the laws, choose an action and judge it."""
        if self.lawgiver:
            ruling = self.lawgiver(facts, standing, now)
        else:
            ruling = laws.rule(self.spec.laws, standing, facts, now)
        passive = AgentAction(type="IDLE" if cue.kind == "event" else "SPEAK")
        decision = Decision(passive, facts, ruling)
        demands = decision.constraints
        if cue.kind == "instruction":
            return decision
        typed = cue.kind != "event" and (cue.choice is None or cue.choice.type == "SPEAK")
        decision = replace(
            decision,
            line=demands.get("line", ""),
            exact="exact" in demands,
            deflected=self.objection(cue.text) if typed else "",
        )
        if forced := demands.get("action"):
            action = AgentAction(type=forced, target=demands.get("target"), reason=demands["law"])
            return self._settle(decision, action)
        if (
            decision.deflected
            or cue.kind == "event"
            or (cue.choice and cue.choice.type in _PASSIVE)
        ):
            return decision
        offered = visible(self.spec.actions, facts)
        if cue.choice is None:
            return self._heard(decision, cue.text, offered)
        if all(spec.type != cue.choice.type for spec in offered):
            return self._refused(decision, refusal(cue.choice, "UNKNOWN_ACTION"))
        return self._settle(replace(decision, line="", exact=False), cue.choice)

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

    def _heard(self, decision: Decision, line: str, offered: list[ActionSpec]) -> Decision:
        reader = Reader(offered, decision.facts, self.matcher(), self.pick, self.thread)
        candidates, request, unsure = reader.read(line)
        candidates += [
            Candidate(type=spec.type, ruled_out=f"hidden while `{spec.hidden_when}`")
            for spec in self.spec.actions
            if spec not in offered
        ]
        decision = replace(decision, candidates=candidates)
        if request is None:
            return decision
        settled = self._settle(replace(decision, line="", exact=False), request)
        if not unsure or settled.rejection is not None:
            return settled
        spec = self._declared(request.type) or ActionSpec(type=request.type)
        meaning = spec.description.strip(" .") or spoken_name(spec.type)
        return self._refused(decision, refusal(settled.action, "UNSURE", item=meaning))

    def _settle(self, decision: Decision, action: AgentAction) -> Decision:
        outcome = self._judge(decision, action)
        return self._refused(decision, outcome) if isinstance(outcome, Verdict) else outcome

    def _refused(self, decision: Decision, verdict: Verdict) -> Decision:
        """Fall back on the verdict's corrected action if that is valid, and on IDLE if not."""
        outcome = verdict.corrected_action and self._judge(decision, verdict.corrected_action)
        if not isinstance(outcome, Decision):
            idle = AgentAction(type="IDLE", reason=verdict.reason)
            outcome = replace(decision, action=idle, changes=[], judged=False)
        line = self._which(verdict, decision.facts) or reworded(verdict, self.spec.persona.phrases)
        verdict = verdict.model_copy(update={"corrected_action": outcome.action, "line": line})
        spec, demands = verdict.action and self._declared(verdict.action.type), decision.constraints
        exact = bool(spec and spec.exact) or ("exact" in demands and line == demands["line"])
        return replace(outcome, verdict=verdict, line=line, exact=exact)

    def _which(self, verdict: Verdict, facts: Facts) -> str:
        """Return the question that lists a missing parameter's choices, if they are few."""
        spec = verdict.action and self._declared(verdict.action.type)
        for parameter in spec.parameters if spec and verdict.reason == "MISSING_PARAMETER" else []:
            if parameter.name == verdict.item:
                choices = known_choices(parameter, facts.aside()) or []
                labels = [choice.label for choice in choices if choice.stock != 0]
                if 1 < len(labels) <= _MOST_LISTED:
                    last = " or " if tongues.language(self.spec.locale) == "en" else ", "
                    listed = ", ".join(labels[:-1]) + last + labels[-1]
                    return phrase(WHICH, self.spec.persona.phrases, listed)
        return ""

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
            written = fill_line(spec.refusal_line, parameters.with_price(values, facts))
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
            line=decision.line or fill_line(spec.line, parameters.with_price(values, facts)),
            exact=decision.exact if decision.line else spec.exact,
            judged=action.type not in _PASSIVE,
        )
