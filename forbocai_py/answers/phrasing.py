"""Put names, numbers and lists into plain English."""

import re
from collections.abc import Sequence

from ..logic.facts import is_number
from ..logic.parameters import tidy
from ..protocol.wording import one_line, sentence
from .persons import plural_verb

_ARTICLE = re.compile(r"(?:the|an?|my|your|our|some)\b|[^\s']+'s\b", re.IGNORECASE)
# "Escort the Merchant" and "Gathering Herbs" are titles of jobs, and take no article.
_TITLE = re.compile(
    r"\w+ (?:the|an?|it|my)\b|(?:Find|Clear|Collect|Gather|Slay|Rescue|Deliver)(?:ing)? |Hunt ",
    re.IGNORECASE,
)


def shown(value: object) -> str:
    """Return a value of the game's as it is said, or "" if it cannot be."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float) and is_number(value):
        return str(tidy(round(value, 2)))
    if isinstance(value, list):
        return listed([text for each in value[:8] if (text := shown(each))])
    if isinstance(value, dict):
        return shown(value.get("name") or value.get("id"))
    text = one_line(value) if isinstance(value, str) else ""
    return text.replace("_", " ") if " " not in text else text


def listed(names: Sequence[str], last: str = "and") -> str:
    """Return "a, b and c"."""
    return f"{', '.join(names[:-1])} {last} {names[-1]}" if names[1:] else "".join(names)


def the(name: str) -> str:
    """Return the name of a thing with its article."""
    return name if _ARTICLE.match(name) or _TITLE.match(name) else f"the {name}"


def plural(noun: str) -> str:
    """Return the plural of a regular noun."""
    head, joint, rest = noun.partition(" of ")
    if head.endswith("s") and not head.endswith("ss"):
        return noun
    head = re.sub(r"(?<=[^aeiou])y$", "ie", head)
    return head + ("es" if head.endswith(("ch", "sh", "x", "ss")) else "s") + joint + rest


def counted(amount: float, noun: str) -> str:
    """Return "1 rope" or "3 ropes"."""
    return f"{shown(amount)} {noun if amount == 1 else plural(noun)}"


def is_plural(subject: str) -> bool:
    """Whether `subject` is several things, as "the Iron Boots" is and a person never is."""
    head = re.split(r" (?:of|for|in|on|at|from) ", subject)[0]
    several = head.lower().startswith("the ") and re.search(r"[^sui'\W]s$", head)
    return subject == "they" or bool(several)


def agreed(subject: str, predicate: str) -> str:
    """Return the sentence, in which `predicate` was written for one thing."""
    verb, space, rest = predicate.partition(" ")
    return sentence(f"{subject} {plural_verb(verb) if is_plural(subject) else verb}{space}{rest}")
