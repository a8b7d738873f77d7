"""Decide and validate: from a cue and the facts to one action that breaks no rule."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ..logic import effects, haggling, laws, parameters
from ..logic.bridge import Bridge, verdict_from
from ..logic.expressions import expression, fill_line
from ..logic.facts import Facts, Path, Watch
from ..logic.refusals import refusal, reworded
from ..protocol import limits
from ..protocol.definitions import ActionSpec, AgentSpec
from ..protocol.errors import ForbocError
from ..protocol.messages import AgentAction, Candidate, Directive, Fault, LinePart, Verdict
from ..understanding import DialogueState, Pick, Reader, Request
from . import questions
from .bargaining import Bargain, bargain, confirming
from .cue import Cue
from .remote import Lawgiver

_PASSIVE = ("SPEAK", "IDLE")
_ASKED_BACK = ("UNSURE", "MISSING_PARAMETER")
_FAULTY: dict[str | None, str] = {
    "RULE_ERROR": "condition_failed",
    "MISSING_CONTEXT": "missing_context",
}
# A refusal would be odd, where the line is less likely than this to have asked for anything.
_WORTH_REFUSING = 0.5


@dataclass(frozen=True)
class Decision:
    """What a turn will do. `verdict` is None if there was nothing to judge.

    `line` is written for the outcome. A model may add to an `open_ended` one. A scripted
    model says its own in place of any but a `fixed` one.
    `note` is for the prompt, and `judged` is whether the game's own rules should see `action` too.
    `rest` are the line's further requests, and `asked` is the one that the agent now asks about.
    `price` is the action's sum, and `paid_from` the context's values that its rules read.
    """

    action: AgentAction
    facts: Facts
    ruling: laws.Ruling
    candidates: list[Candidate] = field(default_factory=list)
    verdict: Verdict | None = None
    changes: list[effects.Change] = field(default_factory=list)
    line: str = ""
    open_ended: bool = False
    fixed: bool = False
    note: str = ""
    judged: bool = False
    deflected: str = ""
    feelings: list[str] = field(default_factory=list)
    bark: str = ""
    parts: list[LinePart] = field(default_factory=list)
    rest: Sequence[Request] = ()
    asked: Request | None = None
    price: float | None = None
    paid_from: Sequence[Path] = ()

    @property
    def rejection(self) -> Verdict | None:
        """The verdict, if it refused."""
        return None if self.verdict is None or self.verdict.valid else self.verdict

    @property
    def following(self) -> Sequence[Request]:
        """The requests to take up next. None follows a question, or leans on what was refused."""
        rejection = self.rejection
        if self.asked is not None or rejection is None or rejection.action is None:
            return () if self.asked else self.rest
        things = [each for each in rejection.action.payload.values() if isinstance(each, str)]
        return [r for r in self.rest if not any(v in things for v in r.action.payload.values())]

    @property
    def faults(self) -> list[Fault]:
        """The conditions, effects and rules that could not be worked out."""
        found = [Fault(code=fault.code, message=fault.message) for fault in self.ruling.faults]
        if (rejection := self.rejection) is not None and rejection.reason in _FAULTY:
            found.append(Fault(code=_FAULTY[rejection.reason], message=rejection.message))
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
    reader: Callable[[], Reader] = lambda: Reader([], None)
    pick: Pick = lambda _line, _question, _answers: None
    dialogue: DialogueState = field(default_factory=DialogueState)
    objection: Callable[[str], str] = lambda _line: ""
    wants_a_fact: Callable[[str, Facts], bool] = lambda _line, _facts: False
    lawgiver: Lawgiver | None = None

    def decide(
        self,
        cue: Cue,
        facts: Facts,
        standing: Sequence[Directive],
        now: float,
        requests: Sequence[Request] = (),
    ) -> Decision:
        """Run the laws, choose an action and judge it. `requests` are what is left of a line."""
        if self.lawgiver:
            ruling = self.lawgiver(facts, standing, now)
        else:
            ruling = laws.rule(self.spec.laws, standing, facts, now)
        passive = AgentAction(type="IDLE" if cue.kind == "event" else "SPEAK")
        decision = Decision(passive, facts, ruling)
        demands = decision.constraints
        if cue.kind == "instruction":
            return decision
        typed = cue.typed if cue.choice or cue.kind == "event" else cue.text
        decision = replace(
            decision,
            line=demands.get("line", ""),
            open_ended="line" in demands and "exact" not in demands,
            deflected=self.objection(typed) if typed else "",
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
        if cue.choice is not None:
            requests = [Request(action=cue.choice, confirmed=True)]
        elif not requests:
            decision, requests = self._heard(decision, cue.text, offered)
        if not requests:
            return decision
        if all(spec.type != requests[0].action.type for spec in offered):
            return self._refused(decision, refusal(requests[0].action, "UNKNOWN_ACTION"))
        decided = self._requested(replace(decision, rest=requests[1:]), requests[0])
        reason = decided.rejection and decided.rejection.reason
        alone = bool(decision.parts) and len(requests) == 1
        doubtful = alone and not requests[0].sure and reason in _ASKED_BACK
        # "Would the spinner work instead?" is better answered than met with "Shall I sell you it?"
        return decision if doubtful and self.wants_a_fact(cue.text, facts.aside()) else decided

    def within_means(self, decision: Decision, lowered: Facts) -> Decision:
        """Return `decision` if its rules also hold on the `lowered` facts, or else ask first."""
        if not decision.judged or "action" in decision.constraints:
            return decision
        if isinstance(self._judge(replace(decision, facts=lowered), decision.action), Decision):
            return decision
        spec = self._spec_for(decision.action)
        return self._ask(decision, confirming(self.spec, spec, decision.action, decision.facts))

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

    def _spec_for(self, action: AgentAction) -> ActionSpec:
        return self._declared(action.type) or ActionSpec(type=action.type)

    @staticmethod
    def _is_allowed(decision: Decision, action: AgentAction) -> bool:
        allowed = decision.constraints.get("allowedActions", [action.type])
        return action.type in (*allowed, *_PASSIVE)

    def _heard(
        self, decision: Decision, line: str, offered: list[ActionSpec]
    ) -> tuple[Decision, list[Request]]:
        reading = self.reader().read(line, offered, decision.facts, self.dialogue, self.pick)
        hidden = [
            Candidate(type=spec.type, ruled_out=f"hidden while `{spec.hidden_when}`")
            for spec in self.spec.actions
            if spec not in offered
        ]
        decision = replace(decision, candidates=reading.candidates + hidden, parts=reading.parts)
        if len(reading.requests) > limits.ACTIONS_PER_LINE:
            detail = f"The line asks for more than {limits.ACTIONS_PER_LINE} actions."
            verdict = refusal(reading.requests[0].action, "TOO_MANY_ACTIONS", detail=detail)
            return self._refused(decision, verdict), []
        return decision, reading.requests

    def _requested(self, decision: Decision, request: Request) -> Decision:
        """Do what is asked, refuse it, or ask about it."""
        fresh, spec = replace(decision, line="", open_ended=False), self._spec_for(request.action)
        try:
            deal = Bargain(request)
            if self._is_allowed(fresh, request.action):
                deal = bargain(self.spec, spec, request, fresh.facts)
        except ForbocError as error:
            return self._refused(fresh, refusal(request.action, "RULE_ERROR", detail=error.message))
        if deal.question is not None:
            return self._ask(fresh, deal)
        request, settled = deal.request, self._settle(fresh, deal.request.action)
        if (rejection := settled.rejection) is None:
            asks = spec.confirm == "always" or (spec.confirm == "when_unsure" and not request.sure)
            if asks and not request.confirmed:
                return self._ask(fresh, confirming(self.spec, spec, settled.action, fresh.facts))
            return settled
        faint = not request.sure and (request.action.confidence or 1) < _WORTH_REFUSING
        # A thing that is not named, or not on offer, is what made the reading faint.
        if faint and rejection.reason not in ("ITEM_NOT_IN_INVENTORY", "MISSING_PARAMETER"):
            return decision
        return replace(settled, asked=request if rejection.reason == "MISSING_PARAMETER" else None)

    def _ask(self, decision: Decision, deal: Bargain) -> Decision:
        asking = decision if deal.question is None else self._refused(decision, deal.question)
        return replace(asking, asked=deal.request, fixed=True)

    def _settle(self, decision: Decision, action: AgentAction) -> Decision:
        outcome = self._judge(decision, action)
        return self._refused(decision, outcome) if isinstance(outcome, Verdict) else outcome

    def _refused(self, decision: Decision, verdict: Verdict) -> Decision:
        """Fall back on the verdict's corrected action if that is valid, and on IDLE if not."""
        outcome = verdict.corrected_action and self._judge(decision, verdict.corrected_action)
        if not isinstance(outcome, Decision):
            idle = AgentAction(type="IDLE", reason=verdict.reason)
            outcome = replace(decision, action=idle, changes=[], judged=False, price=None)
        spec = verdict.action and self._declared(verdict.action.type)
        line = reworded(verdict, self.spec.persona.phrases)
        if spec and verdict.reason in ("MISSING_PARAMETER", "INVALID_PARAMETER"):
            line = questions.which(self.spec, spec, verdict.item or "", decision.facts) or line
        verdict = verdict.model_copy(update={"corrected_action": outcome.action, "line": line})
        return replace(outcome, verdict=verdict, line=line)

    def _judge(self, decision: Decision, action: AgentAction) -> Decision | Verdict:
        """Return the decision to do `action`, or the verdict that refuses it."""
        demands = decision.constraints
        if not self._is_allowed(decision, action):
            verdict = refusal(action, "FORBIDDEN_BY_LAW", detail=f"The law is {demands['law']}.")
            return verdict.model_copy(update={"line": demands.get("line", verdict.line)})
        try:
            return self._check(decision, action, self._spec_for(action))
        except ForbocError as error:
            return refusal(action, "RULE_ERROR", detail=error.message)

    def _check(
        self, decision: Decision, action: AgentAction, spec: ActionSpec
    ) -> Decision | Verdict:
        values, fault = parameters.check(spec, action, decision.facts)
        haggling.reprice(spec, values)
        payload = {name: value for name, value in values.items() if value is not None}
        watched = len(decision.facts.watches)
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
        read = {each.path for each in facts.watches[watched:] if each.source == "context"}
        return replace(
            decision,
            price=parameters.sum_of(values),
            paid_from=sorted(filter(None, read)),
            action=action,
            verdict=verdict,
            changes=effects.plan(spec.effects, facts),
            line=decision.line or fill_line(spec.line, parameters.with_price(values, facts)),
            open_ended=decision.open_ended if decision.line else not spec.exact,
            judged=action.type not in _PASSIVE,
        )
