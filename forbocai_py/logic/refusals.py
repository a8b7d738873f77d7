"""Reason codes, and the plain words an agent has for each when the designer wrote none."""

from ..protocol.messages import AgentAction, Verdict
from ..protocol.words import spoken_name

_LINES = {
    "ITEM_NOT_OWNED": "No, I have no {item}.",
    "ITEM_NOT_IN_INVENTORY": "No, I have no {item} to spare.",
    "INVALID_DURING_COMBAT": "No, not in the middle of a fight.",
    "TARGET_NOT_FOUND": "No, I see no such thing here.",
    "INVALID_COORDINATES": "No, I cannot go there.",
    "INSUFFICIENT_RESOURCES": "No, there is not enough {item} for that.",
    "MISSING_PARAMETER": "Which {item} do you mean?",
    "INVALID_PARAMETER": "No, that {item} will not do.",
}
_ANY_REASON = "No, I will not do that."


def refusal(action: AgentAction, reason: str, *, item: object = None, detail: str = "") -> Verdict:
    """Return the verdict that refuses `action`. `detail` is for the designer."""
    name = None if item is None else str(item)[:200]
    line = _LINES.get(reason, _ANY_REASON).format(item=spoken_name(name or "such thing"))
    return Verdict(
        valid=False, reason=reason, item=name, message=detail[:1000], line=line, action=action
    )
