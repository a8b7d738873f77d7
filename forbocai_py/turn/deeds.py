"""Word an action as its doer would, from the designer's examples: "Let me in" gives "let you in".

Left to name the deed itself, a small model names another, or says "I'll rent room".
"""

import re

from ..answers.persons import flipped
from ..logic import parameters
from ..logic.facts import Facts
from ..protocol import words
from ..protocol.definitions import ActionSpec
from ..protocol.messages import AgentAction

_POLITE = re.compile(
    r"^(?:please|(?:can|could|will|would) you(?: please)?) |,? please$", re.IGNORECASE
)
_WISH = re.compile(
    r"(?:(?:can|could|may) i |i(?:'ll| will| want to| need to|'d like to| would like to) |(?=buy ))"
    r"(.+)",
    re.IGNORECASE,
)
_ASKER = re.compile(r"\bus\b|\bthe (?:player|travell?er|visitor|customer|speaker)('s)?")
_SLOT = re.compile(r"(?:\b(an?|the|that|this|some|two|three) )?\{(?P<name>\w+)\}(?:e?s\b)?")
_OBJECT = re.compile(
    r"the|an?|me|my|us|our|your|this|that|these|those|it|them|him|her|some|yourself|here|there|up"
    r"|down|back|out|in|on|off|over|into|to|for|with|at|along|away|ahead|close|put|where|straight"
)
_NOT_VERBS = words.FILLERS | {"got", "need", "want", "any", "time", "no", "not", "thanks", "ask"}
_NOT_VERB = re.compile(r"(?:(?<![su])s|(?<=...)ing|(?<!e)ed)$|'")
_NAME_CHARS = 40
_MOST_WORDS, _MOST_DEEDS = 8, 3


def labels(spec: ActionSpec, action: AgentAction, facts: Facts) -> dict[str, str]:
    """Return what each choice in the payload is called. A player's own words are left out."""
    return {
        parameter.name: choice.label[:_NAME_CHARS]
        for parameter in spec.parameters
        for choice in parameters.known_choices(parameter, facts) or []
        if choice.id == action.payload.get(parameter.name)
    }


def worded(spec: ActionSpec, action: AgentAction, names: dict[str, str], heard: str) -> list[str]:
    """Return what may follow "I will", the most like what was `heard` first."""
    if _has_free_text(action, names):
        return []
    amount, found = parameters.amount_of(action.payload), []
    # A description may be the player's side of it, as "Buy a sword" is.
    theirs = "i" in words.words(heard.replace("'", " "))
    for each in spec.examples or ([] if theirs else [spec.description]):
        text = _POLITE.sub("", each.strip(" .!?"))
        if _slots(text) == names.keys() and _is_order(text, described=not spec.examples):
            deed = _ASKER.sub(lambda m: "your" if m[1] else "you", flipped(text))
            deed = _counted(deed[0].lower() + deed[1:], amount)
            found.append(_SLOT.sub(lambda slot: _filled(slot, names, amount), deed))
    asked, deeds = words.stems(heard), dict.fromkeys(filter(None, found))
    return sorted(deeds, key=lambda deed: -len(words.stems(deed) & asked))[:_MOST_DEEDS]


def wished(spec: ActionSpec, action: AgentAction, names: dict[str, str]) -> str:
    """Return what may follow "Would you like to", from an example such as "I'll take the rope"."""
    amount = parameters.amount_of(action.payload)
    if _has_free_text(action, names):
        return ""
    for each in spec.examples:
        wish = _WISH.fullmatch(_POLITE.sub("", each.strip(" .!?")))
        if not wish or _slots(wish[1]) != names.keys() or len(words.clauses(wish[1])) != 1:
            continue
        if deed := _counted(flipped(wish[1]), amount):
            return _SLOT.sub(lambda slot: _filled(slot, names, amount), deed[0].lower() + deed[1:])
    return ""


def _has_free_text(action: AgentAction, names: dict[str, str]) -> bool:
    """Whether the payload has a player's own words, which are never said back."""
    return any(
        isinstance(value, str) and name not in names for name, value in action.payload.items()
    )


def _slots(text: str) -> set[str]:
    return {slot["name"] for slot in _SLOT.finditer(text)}


def _is_order(text: str, *, described: bool) -> bool:
    """Whether `text` starts with a verb and its object, as "Shields up" and "Two beers" do not."""
    said = words.words(text.replace("{", "the "))
    if not 1 < len(said) <= _MOST_WORDS or len(words.clauses(text)) > 1:
        return False
    # In "Buy the rope", it is the player who buys.
    if said[0] in ("buy", "purchase") and said[1] not in ("my", "this", "these"):
        return False
    noun = said[0] in _NOT_VERBS or _NOT_VERB.search(said[0]) or parameters.numbers(said[0])
    return not noun and bool(described or _OBJECT.fullmatch(said[1]) or parameters.numbers(said[1]))


def _counted(deed: str, amount: float) -> str:
    """Put the turn's amount in place of the example's, or return "" if that cannot be done."""
    fixed = _SLOT.sub("", deed).split()
    counts = [word for word in fixed if parameters.numbers(word)]
    if len(counts) == 1 and amount > 1 and "{" not in deed:
        return deed.replace(counts[0], f"{amount:,}")
    return "" if counts or (amount != 1 and "a" in fixed) else deed


def _filled(slot: re.Match[str], names: dict[str, str], amount: float) -> str:
    name = names[slot["name"]]
    if amount != 1 and slot["name"] != "target":
        ending = "es" if name.endswith(("ch", "sh", "x")) else "s" * (not name.endswith("s"))
        return f"{amount:,} {name}{ending}"
    person = name[:1].isupper() and (slot["name"] != "item" or name.startswith("The "))
    return name if person or not slot[1] else f"the {name}"
