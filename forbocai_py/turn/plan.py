"""Work out what a turn's line has to say, before any model words it."""

import re
from collections.abc import Callable
from dataclasses import replace

from ..answers import SMALL_TALK, Answer, Move
from ..logic import refusals
from ..memory.exchanges import Exchange
from ..protocol import tongues, words
from ..protocol.definitions import AgentSpec
from ..protocol.wording import in_world, one_line, sentence
from ..speech.plan import Aim, Plan
from . import deeds, questions
from .cue import Cue
from .decision import Decision

# A request that scored this much may have been for an action, so it is not turned down.
_TOUCHED = 0.1
_QUOTED = re.compile(r'"([^"]+)"')


def plan(
    cue: Cue,
    decision: Decision,
    exchange: Exchange,
    spec: AgentSpec,
    look_up: Callable[[], Answer],
    *,
    personal: bool,
) -> Plan:
    """Return the plan for a turn's line. It is `personal` if the agent has a grudge or a bond."""
    directive, written = decision.ruling.directive, one_line(decision.line)
    notes = list(filter(None, [directive.content if directive else "", decision.note]))
    stock = refusals.phrase(refusals.REFUSED, spec.persona.phrases)
    refused = decision.rejection is not None
    missing = decision.rejection is not None and decision.rejection.reason == "MISSING_PARAMETER"
    if missing and personal and not decision.fixed:
        # A cheated merchant does not just ask which ware it will be.
        return Plan(Aim.CHAT, plain=written, notes=notes)
    if written and (decision.fixed or not refused or written != stock):
        # After a refusal or a question, a model's sentence could only take it back.
        wanted = spec.adds_to_lines and decision.open_ended
        adds = wanted and not (decision.fixed or refused or written.endswith("?"))
        return Plan(Aim.ADD if adds else Aim.WRITTEN, written, written, notes=notes)
    if cue.kind == "instruction":
        return _for_instruction(cue.text, exchange, notes)
    if cue.kind == "event" or "action" in decision.constraints:
        notes = notes or [f"You {exchange.did or 'react'}"]
        return Plan(Aim.SAY, " ".join(map(sentence, notes)), written, notes=notes)
    if exchange.did:
        return _for_action(decision, exchange, spec, notes)
    touched = any(each.score >= _TOUCHED for each in decision.candidates)
    acts = {part.act for part in decision.parts}
    answer = look_up()
    if answer.move == Move.DO and acts and acts.isdisjoint({"request", "browse"}):
        answer = Answer(move=Move.RESOLVE)
    return replace(_for_answer(answer, spec, touched or "browse" in acts), notes=notes)


def _for_instruction(text: str, exchange: Exchange, notes: list[str]) -> Plan:
    """Words in quotation marks are news to pass on."""
    quote = _QUOTED.search(text)
    news = sentence(in_world(quote[1], exchange.speaker)) if quote else ""
    task = _QUOTED.sub("", text, 1).strip(" :") or "speak"
    content = f"Tell: {news}" if news else sentence(task)
    return Plan(Aim.SAY, content, news, notes=[*notes, f"Now you {task[0].lower()}{task[1:]}"])


def _for_action(decision: Decision, exchange: Exchange, spec: AgentSpec, notes: list[str]) -> Plan:
    rejection = decision.rejection
    action = decision.action if rejection is None else rejection.action or decision.action
    stock = refusals.AGREED if rejection is None else refusals.REFUSED
    plain, deed, names = refusals.phrase(stock, spec.persona.phrases), "", {}
    cost = f" for {questions.money(spec, decision.price)}" if decision.price else ""
    if declared := next((each for each in spec.actions if each.type == action.type), None):
        names, deed = deeds.labels(declared, action, decision.facts.aside()), declared.description
        worded = deeds.worded(declared, action, names, exchange.heard)
        if worded and plain == stock and tongues.language(spec.locale) == "en":
            lead = "Very well, I'll" if rejection is None else "No, I won't"
            plain = f"{lead} {worded[0]}{cost}."
    amounts = [
        str(value)
        for name, value in action.payload.items()
        if isinstance(value, int | float) and value != 1 and name != "price"
    ]
    deed = deed.strip(" .") or words.spoken_name(action.type)
    deed += f" ({', '.join([*names.values(), *amounts])})" if names or amounts else ""
    deed += cost and f",{cost}"
    # The designer's own phrase is a written line.
    reworded = stock in spec.persona.phrases and spec.persona.phrases[stock] != stock
    aim = Aim.WRITTEN if reworded else Aim.AGREE if rejection is None else Aim.REFUSE
    terms = [*names.values(), *amounts] if rejection is None else []
    return Plan(aim, deed, plain, terms, notes)


def _for_answer(answer: Answer, spec: AgentSpec, touched: bool) -> Plan:
    def phrase(stock: str) -> str:
        return refusals.phrase(stock, spec.persona.phrases)

    if answer.fact:
        return Plan(Aim.ANSWER, answer.fact, answer.fact, answer.terms)
    if answer.move in SMALL_TALK:
        plain = phrase(refusals.PRIVATE) if answer.move == Move.OWN else ""
        return Plan(Aim.CHAT, SMALL_TALK[answer.move], plain)
    if answer.move == Move.UNKNOWN:
        return Plan(Aim.UNKNOWN, plain=phrase(refusals.UNKNOWN))
    vague = touched or answer.move == Move.VAGUE
    return Plan(Aim.ASK, plain=phrase(refusals.VAGUE)) if vague else Plan(Aim.CANNOT)
