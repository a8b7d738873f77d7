"""Hold the tuned model's line to its plan. A line that fails gives way to the plain sentence.

The model's first clause is usually sound, and what it tacks on is usually not.
"""

import re
from itertools import pairwise

from ..logic.parameters import numbers
from ..protocol import words
from ..protocol.wording import LINE_END
from .plan import Aim, Plan

# A line with one of these aims can be wrong, so it is checked whole before it is shown.
CHECKED = (Aim.ANSWER, Aim.UNKNOWN, Aim.AGREE, Aim.REFUSE, Aim.SAY, Aim.ASK)
_JOINT = re.compile(
    r"(?:,? (?=and (?:i|you|it|we|they|that|the|he|she)\b)|, (?=(?:but|so|though)\b)|(?<=[.!?]) )",
    re.IGNORECASE,
)
_UNSETTLED = re.compile(r",?(?: and)?(?: [\w']*)?$")
# "Aye." is not yet a reply, where "That's good" before ", and I" is one.
_LEAST_WORDS, _LEAST_CLAUSE = 4, 2
_DENIAL = re.compile(
    r"\b(?:no|not|never|nothing|none|nay|cannot|dunno|nope)\b|n't\b", re.IGNORECASE
)
_ADDRESS = re.compile(r", ([A-Za-z]+(?: [A-Za-z]+)?)(?=[.,!?])")
_MAY_ADDRESS = re.compile(r",(?: [A-Za-z]*){0,2}$")
# Either side may say these to the other.
_NO_ADDRESS = {"friend", "my friend", "mate", "thanks", "thank you", "please", "too", "then"}
_KNOWING = words.stems("know knowledge say tell idea clue heard sure information word dunno recall")
# These join a sentence together, and state no fact of their own.
_LINKING = words.stems(
    """got get you'll you've you'd we've we're they're he's she's there's that'll it'll that'd
    come run take do does deal last carry hold offer sell stock left right now today
    currently only exactly precisely call called name named known find found suggest recommend try
    want need afraid sorry yes aye well oh ah sure course remain remaining stand sit make made
    piece apiece each total moment present hand here's out outside see ask asked among other few
    plus more start use go goes best must may will need needs give gives choose choice
    pick say told said believe bought sold gave took"""
)
_ASSENTING = words.stems("go once away done gladly come put sign let consider can't won't enjoy")
_PERSON = re.compile(r"\b(?:i|you|me|we|he|she|it|they)\b", re.IGNORECASE)
_OURS = re.compile(r"\b(?:my|i'm|i am)\b", re.IGNORECASE)
_THEIRS = re.compile(r"\b(?:your|you're|you are)\b", re.IGNORECASE)
_OPTIONAL = {"a", "an", "the", "is", "are", "it", "its", "that", "and", "of", "which", "suggest"}
_ADDRESS_WORDS, _LEAST_KEPT = 3, 0.65


def first_clause(output: str, plan: Plan) -> tuple[str, bool]:
    """Return what can be said of the model's output so far, and whether the line is over."""
    line, *rest = LINE_END.split(output.lstrip(), maxsplit=1)
    for joint in _JOINT.finditer(line):
        start = line[: joint.start()]
        whole = not (plan.aim in (Aim.ANSWER, Aim.SAY) and plan.plain) or _covers(start, plan)
        asking = plan.aim == Aim.ASK and "?" not in start
        titled = start.endswith(".") and len(words.sentences(f"{start} x")) == len(
            words.sentences(start)
        )
        if (
            len(start.split()) >= (_LEAST_CLAUSE if joint[0] == ", " else _LEAST_WORDS)
            and whole
            and not (asking or titled)
        ):
            return start if start.endswith((".", "!", "?")) else f"{start}.", True
    if rest:
        return line.rstrip(), True
    # The last words may yet turn out to be a joint.
    return (line if line.endswith((".", "!", "?")) else _UNSETTLED.sub("", line)), False


def without_echo(line: str, over: bool, heard: str, name: str) -> str:
    """Leave out a form of address that is the agent's `name`, or what the player called it.

    Until the line is `over`, words that may turn out to be one are held back.
    """
    own = {*words.words(name), *(each.lower() for each in _ADDRESS.findall(f"{heard}."))}
    own -= _NO_ADDRESS

    def kept(found: re.Match[str]) -> str:
        return "" if found[1].lower() in own or found[1] == name else found[0]

    return _ADDRESS.sub(kept, line if over else _MAY_ADDRESS.sub("", line))


def checked(line: str, plan: Plan, heard: str) -> str:
    """Return the model's `line` if it keeps to `plan`, or else what is said in its place."""
    denies = bool(_DENIAL.search(line))
    ignorant = denies and bool(words.stems(line) & _KNOWING) and not numbers(line)
    # Its yes or no to a question is little better than a guess.
    judges = words.words(line)[:1] in (["yes"], ["no"], ["aye"], ["nay"])
    match plan.aim:
        case Aim.UNKNOWN:
            once = len(_DENIAL.findall(line)) == 1
            sound = ignorant and once and not re.search(r"'(?:re|s|ll)\W*$", line)
        case Aim.ASK:
            sound = line.endswith("?")
        case Aim.AGREE | Aim.REFUSE:
            sound = denies == (plan.aim == Aim.REFUSE) and _names_the_deed(line, plan, heard)
        case _:
            sound = _covers(line, plan) and _is_grounded(line, plan) and not judges
    return line if sound and line.endswith((".", "!", "?")) else plan.plain


def _names_the_deed(line: str, plan: Plan, heard: str) -> bool:
    """Whether the line has the action's values, and only words of the deed and the request."""
    known = _forms(f"{plan.content} {plan.plain} {heard}") | _ASSENTING
    said = [word for word in words.content(_without_address(line)) if not _DENIAL.search(word)]
    persons = {word.partition("'")[0] for word in words.words(line)}
    third = persons & {"he", "she", "him", "her"} - _forms(plan.content)
    if third or "player" in persons or line.startswith("That's right"):
        return False
    return plan.has_terms(line) and all(words.forms(w) & known or not _states(w) for w in said)


def _covers(line: str, plan: Plan) -> bool:
    """Whether the line has the plan's terms, and most of a fact that is more than its terms."""
    if not plan.has_terms(line):
        return False
    said, fact = _forms(line), [word for word in words.content(plan.content) if _states(word)]
    kept = sum(bool(words.forms(word) & said) for word in fact)
    return kept >= _LEAST_KEPT * len(fact) or (bool(plan.terms) and len(fact) <= 6)


def _is_grounded(line: str, plan: Plan) -> bool:
    """Whether all that the line states is in the fact, and in its order where that could matter."""
    body, fact = _without_address(line), words.words(plan.content)
    if bool(_DENIAL.search(body)) != bool(_DENIAL.search(plan.content)):
        return False
    stating = [word for word in words.content(body) if _states(word) and not _DENIAL.search(word)]
    places = [
        next((n for n, each in enumerate(fact) if words.forms(each) & words.forms(word)), None)
        for word in dict.fromkeys(stating)
    ]
    known = [place for place in places if place is not None]
    people = {word.partition("'")[0] for word in words.words(body)} & {"you", "me", "him", "her"}
    # "You want the axe" is a way to suggest it.
    people -= {"you"} if plan.terms else set()
    if _swaps_persons(body, plan.content):
        return False
    if not known or len(known) < len(places) or people - _forms(plan.content):
        return False
    simple = bool(plan.terms) and len(numbers(plan.content)) < 2
    if simple:
        return True
    # With a word left out, "Borin says that you cheated" would become "Borin cheated".
    between = set(fact[known[0] : known[-1]]) - _OPTIONAL
    whole = all(words.forms(word) & _forms(body) for word in between)
    return len(known) > 1 and whole and all(a < b for a, b in pairwise(known))


def _swaps_persons(line: str, fact: str) -> bool:
    """Whether the line says of one speaker what the fact says of the other."""
    ours, theirs = (bool(each.search(fact)) for each in (_OURS, _THEIRS))
    return ours != theirs and bool((_THEIRS if ours else _OURS).search(line))


def _without_address(line: str) -> str:
    """Leave out "Aye, lad," before the line and ", my friend" after it."""
    clauses = re.split(r"[,.!?]+ ", line)
    longest = max(clauses, key=len)
    kept = (
        c
        for c in clauses
        if c is longest or len(c.split()) > _ADDRESS_WORDS or numbers(c) or _PERSON.search(c)
    )
    return " ".join(kept)


def _states(word: str) -> bool:
    return not words.forms(word) & _LINKING


def _forms(text: str) -> set[str]:
    return words.all_forms(words.words(text))
