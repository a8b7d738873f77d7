"""Reason codes, and the plain words that an agent has when the designer wrote none."""

from collections.abc import Mapping

from ..protocol.messages import AgentAction, Verdict
from ..protocol.words import spoken_name

WHICH_ONE = "Which {item} do you mean?"
_LINES = {
    "ITEM_NOT_OWNED": "No, I have no {item}.",
    "ITEM_NOT_IN_INVENTORY": "No, I have no {item} to spare.",
    "INVALID_DURING_COMBAT": "No, not in the middle of a fight.",
    "TARGET_NOT_FOUND": "No, I see no such thing here.",
    "INVALID_COORDINATES": "No, I cannot go there.",
    "INSUFFICIENT_RESOURCES": "No, there is not enough {item} for that.",
    "MISSING_PARAMETER": WHICH_ONE,
    "INVALID_PARAMETER": "No, that {item} will not do.",
    "OFFER_REFUSED": "No, the price is {item}. Is it a deal?",
    "COUNTER_OFFER": "Make it {item}. Is it a deal?",
}
REFUSED = "No, I will not do that."
AGREED = "Very well."
UNKNOWN = "I know nothing about that."
DEFLECTED = "I will not talk about that."
WHICH = "Which will it be, {item}?"
SHALL_I = "Shall I {item}?"
WOULD_YOU = "Would you like to {item}?"
DO_YOU_MEAN = "Do you mean '{item}'?"
NAME_A_PRICE = "What do you offer?"
PRIVATE = "I would rather not say."
VAGUE = "What is it that you are after?"
# The addon lists these too, for translation.
PHRASES = (
    *_LINES.values(),
    *(REFUSED, AGREED, UNKNOWN, DEFLECTED, WHICH, SHALL_I, DO_YOU_MEAN, NAME_A_PRICE),
    *(PRIVATE, VAGUE, WOULD_YOU),
)
# The reasons that come with a question, to which a yes lets the action go on.
AWAITING_YES = ("UNSURE", "OFFER_REFUSED", "COUNTER_OFFER")


def refusal(action: AgentAction, reason: str, *, item: object = None, detail: str = "") -> Verdict:
    """Return the verdict that refuses `action`. `detail` is for the designer."""
    name = None if item is None else str(item)[:200]
    line = phrase(_LINES.get(reason, REFUSED), {}, _spoken(reason, name))
    return Verdict(
        valid=False, reason=reason, item=name, message=detail[:1000], line=line, action=action
    )


def phrase(stock: str, phrases: Mapping[str, str], item: str = "") -> str:
    """Return one of the stock phrases, in the designer's or translator's words if there are any."""
    return (phrases.get(stock) or stock).replace("{item}", item)


def reworded(verdict: Verdict, phrases: Mapping[str, str]) -> str:
    """Return the verdict's line, reworded if it is a stock one."""
    item = _spoken(verdict.reason, verdict.item)
    stock = next((each for each in PHRASES if phrase(each, {}, item) == verdict.line), None)
    return phrase(stock, phrases, item) if stock else verdict.line


def _spoken(reason: str | None, item: str | None) -> str:
    return item or "" if reason in AWAITING_YES else spoken_name(item or "such thing")
