"""Settle what a request costs, when the player has named a sum or asked for a better one."""

from typing import NamedTuple

from ..logic import haggling, parameters, refusals
from ..logic.facts import Facts
from ..protocol.definitions import ActionSpec, AgentSpec
from ..protocol.messages import AgentAction, Verdict
from ..understanding import Request
from . import questions


class Bargain(NamedTuple):
    """With no `question`, the `request` goes on. With one, it is what an answer would set going."""

    request: Request
    question: Verdict | None = None


def bargain(agent: AgentSpec, spec: ActionSpec, request: Request, facts: Facts) -> Bargain:
    """Return the request at the sum that is agreed, or the answer to an offer that is not."""
    if not request.haggles and request.offer is None:
        return Bargain(request)
    action = request.action
    values, fault = parameters.check(spec, action, facts)
    if fault:
        return Bargain(request)
    if (listed := parameters.sum_of(values)) is None:
        # Only the game knows this price, so an offer is not taken for a plain request unasked.
        has_number = any(isinstance(value, int | float) for value in action.payload.values())
        doubtful = request.haggles and not (has_number and request.offer is None)
        return Bargain(request.model_copy(update={"sure": request.sure and not doubtful}))
    amount, offer = parameters.amount_of(values), request.offer
    if offer is not None and (request.each or parameters.tidy(offer * amount) == listed):
        offer = parameters.tidy(offer * amount)
    if offer == action.payload.get(haggling.PRICE, listed):
        return Bargain(request)
    if offer is None and spec.haggle.strip():
        line = refusals.phrase(refusals.NAME_A_PRICE, agent.persona.phrases)
        verdict = refusals.refusal(action, "MISSING_PARAMETER", item="offer")
        return Bargain(request, verdict.model_copy(update={"line": line}))
    if not (request.haggles or spec.haggle.strip()):
        # "Here is 20 for the rope" may be no more than a large coin.
        return confirming(agent, spec, action, facts)
    price = None if offer is None else haggling.answer(spec, offer, listed, facts.plus(values))
    payload = {name: value for name, value in action.payload.items() if name != haggling.PRICE}
    agreed = {} if price is None else {haggling.PRICE: price}
    action = action.model_copy(update={"payload": payload | agreed})
    if price is not None and price == offer:
        return Bargain(request.model_copy(update={"action": action}))
    asked = listed if price is None else price
    reason = "OFFER_REFUSED" if price is None else "COUNTER_OFFER"
    verdict = refusals.refusal(action, reason, item=questions.money(agent, asked))
    return Bargain(Request(action=action, offer=asked), verdict)


def confirming(agent: AgentSpec, spec: ActionSpec, action: AgentAction, facts: Facts) -> Bargain:
    """Return the question whether to do `action`. A yes holds only for the sum that it names."""
    values, _ = parameters.check(spec, action, facts.aside())
    haggling.reprice(spec, values)
    line = questions.confirmation(agent, spec, action, values, facts)
    verdict = refusals.refusal(action, "UNSURE").model_copy(update={"line": line})
    return Bargain(Request(action=action, offer=parameters.sum_of(values)), verdict)
