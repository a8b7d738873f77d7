"""What a line can be meant to do, and how the model is held to each."""

import re
from typing import NamedTuple

_TAKING_BACK = (
    r"\b(?:can'?t|cannot|unable|refuse|sorry|afraid|unfortunately|impossible|but|however|unless|no"
    r"|not|never|first|wait|instead|only if|(?:i|we|you|it) (?:don|won|couldn|wouldn|shouldn|haven"
    r"|isn|aren|doesn))\b"
)
_GIVING_IN = (
    r"\b(?:yes|sure|of course|certainly|very well|all ?right|ok|okay|but|however|though|unless"
    r"|welcome|here(?:'s| is| are| you| it)|go ahead|come (?:on )?in|take (?:it|this)|gladly|happy"
    r"|let me|let's|enjoy|again|come back|(?:i|we)'ll|(?:i|we|you) (?:will|shall|can|may) (?!not\b"
    r"|no\b"
    r"|never\b)\w+)\b"
)
_IGNORANCE = (
    r"\b(?:sorry|not sure|no idea|afraid|(?:i|we) (?:don|do not|can't|cannot|couldn|haven))\b"
)
_GUESSING = (
    r"\b(?:but|however|though|i (?:think|believe|guess|suppose|reckon)|probably|(?:it|he|she"
    r"|they)(?:'s|'re| is| was| are| were)|because|named|called)\b"
)


class Aim(NamedTuple):
    """The model picks one of the `starts`, if there are any, and never says what is `barred`.

    It adds nothing to the written line of a `final` aim.
    """

    name: str
    starts: tuple[str, ...] = ()
    barred: re.Pattern[str] | None = None
    final: bool = False


def _aim(name: str, starts: str, barred: str) -> Aim:
    return Aim(name, tuple(filter(None, starts.split("|"))), re.compile(barred, re.IGNORECASE))


CHAT = Aim("chat")
# For a line that is about an action and does not lead to one.
LISTEN = _aim("promise nothing", "", r"\b(?:(?:i|we)(?:'ll| will| shall)|let me|let's|coming up)\b")
ANSWER = _aim("answer", "", _IGNORANCE)
QUOTE = Aim("answer as remembered", final=True)
HEDGE = Aim(
    "hedge", ("All I know is that", "I only know that", "All I can tell you is that"), final=True
)
ADMIT = _aim(
    "admit ignorance",
    "I don't know|I have no idea|No idea,|I couldn't tell you|I've never heard|Beats me,"
    "|I wouldn't know|Never heard",
    _GUESSING,
)
DODGE = _aim(
    "keep it private",
    "I couldn't tell you|I'd rather not say|I can't say|That I couldn't say|I don't recall"
    "|I won't say",
    _GUESSING,
)
AGREE = _aim(
    "agree",
    "Very well, I'll|All right, I'll|Of course, I'll|Yes, I'll|Right, I'll|As you wish, I'll"
    "|Fine, I'll|Certainly, I will|Sure, I'll",
    _TAKING_BACK,
)
REFUSE = _aim(
    "refuse",
    "No, I won't|No, I can't|No, I will not|Not a chance, I won't"
    "|I'm afraid I can't|I cannot|I refuse to",
    _GIVING_IN,
)
# What follows a written line.
PRAISE = _aim("praise the item", "It's|It'll|The best|The finest", _TAKING_BACK + "|gift")
CONFIRM = _aim("confirm", "Mind|Be|Keep|Take|Use|Watch|Remember|May|Good|Make sure", _TAKING_BACK)
STAND_FIRM = _aim(
    "stand firm", "Don't|Do not|Mind|Stay|Keep|You'd better|Watch|That is|Be", _GIVING_IN
)
ASK = _aim("ask, with feeling", "", _GIVING_IN)
WRITTEN = Aim("written line", final=True)
