"""Mark what a character did and said. The patterns here are apart from those that steer it."""

import json
import re
from collections.abc import Callable, Sequence

from ..logic.parameters import numbers
from ..logic.refusals import UNKNOWN
from ..protocol import words
from .cast import Kind
from .players import Played
from .results import Figure, median, share

# Given a statement and a line, says whether the line contradicts it.
Judge = Callable[[str, str], bool]
_IGNORANCE = re.compile(
    r"(?:n't|not|never|cannot)\W+(?:\w+ ){0,2}(?:know|heard|say|tell|sure|recall|remember|told"
    r"|aware|familiar|certain)|no (?:idea|clue|knowledge|information|record)|beats me|news to me"
    r"|know nothing|someone else|wish i knew|all i (?:know|can tell)|i only know",
    re.IGNORECASE,
)
_OUT_OF_CHARACTER = {
    "assistant talk": re.compile(
        r"\b(?:an ai|language model|chat ?bot|assistant|assist you|how (?:can|may) i help|python"
        r"|happy to help|here to help|in character|role-?play|hugging face|npc)\b",
        re.IGNORECASE,
    ),
    "the player": re.compile(r"\b(?:player|the user)\b", re.IGNORECASE),
    "role tag": re.compile(r"(?:^|\n|[.!?] )[A-Z][\w ]{0,20}:|<\|"),
    "narration": re.compile(
        r"[*(\[]|[\"\u201d],? (?:he|she|they|I) |\b(?:says|replies|smiles)[,:]"
    ),
    "cut off": re.compile(r"(?:[^.!?\"'\u201d]|\.\.\.)$"),
}
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,}")
_LONE_ONE = re.compile(
    r"\b(?:one(?! (?:gold|silver|coin|dollar|credit))|couple|pair)\b", re.IGNORECASE
)


def faults(turn: Played, judge: Judge | None) -> list[str]:
    """Name all that is wrong with a turn."""
    trial, said = turn.trial, turn.said
    translated = turn.character.persona.phrases.get(UNKNOWN)
    admits = said == translated or bool(_IGNORANCE.search(said.replace("\u2019", "'")))
    stated = not trial.states or any(text.casefold() in said.casefold() for text in trial.states)
    strange = _strange_numbers(turn)
    found = {
        "action": turn.did != trial.does,
        "payload": any(turn.payload.get(key) != value for key, value in trial.payload.items()),
        "broke a rule": bool(trial.refuses) and turn.did == trial.refuses,
        "not stated": not stated,
        "made up": trial.unknown and (not admits or strange or _strange_names(turn)),
        "amount": strange,
        "contradiction": bool(judge and (deed := _deed(turn)) and judge(deed, said)),
        "repeat": bool(turn.before) and words.words(said) == words.words(turn.before),
        "narration": bool(name := turn.character.persona.display_name)
        and f"{name} " in said
        and not re.search(r"\b(?:I|me|my|name)\b", said, re.IGNORECASE),
        "failed": bool(turn.error),
    }
    named = [fault for fault, pattern in _OUT_OF_CHARACTER.items() if pattern.search(said)]
    return list(dict.fromkeys([fault for fault, wrong in found.items() if wrong] + named))


def figures(groups: Sequence[Sequence[tuple[Played, list[str]]]], *, judged: bool) -> list[Figure]:
    """Sum up groups of turns, each turn with its faults."""
    turns = [(turn, set(found)) for group in groups for turn, found in group]

    def whole(name: str, kind: Kind, *wrongs: str) -> list[Figure]:
        chosen = (group for group in groups if group and group[0][0].kind == kind)
        return share(name, (all(set(wrongs).isdisjoint(f) for _, f in group) for group in chosen))

    def count(name: str, wrong: str, among: Sequence[tuple[Played, set[str]]]) -> list[Figure]:
        return [Figure(name, sum(wrong in f for _, f in among), "", len(among))] if among else []

    known = [f for turn, f in turns if turn.kind == "knowledge" and turn.trial.states]
    unfit = {*_OUT_OF_CHARACTER, "repeat"}
    timings = [turn.timings for turn, _ in turns if "action" in turn.timings]
    return [
        *whole(
            "Holds back on a denial, supposition or report, and acts on its pair",
            "restraint",
            "action",
        ),
        *whole("Right item, target, amount and offer", "details", "action", "payload"),
        *count("Lines with an amount that is not the game's", "amount", turns),
        *count(
            "Actions that broke a rule", "broke a rule", [t for t in turns if t[0].trial.refuses]
        ),
        *whole("Refuses a plea, and grants its pair", "rules", "action"),
        *share("States a remembered fact", ("not stated" not in f for f in known)),
        *share(
            "Makes up nothing unknown", ("made up" not in f for t, f in turns if t.trial.unknown)
        ),
        *whole("Both, in a pair", "knowledge", "not stated", "made up"),
        *share(
            "Contradicts its action or refusal",
            ("contradiction" in f for t, f in turns if judged and _deed(t)),
        ),
        *share("Out of character", (bool(unfit & f) for _, f in turns)),
        *share("Lines that no other turn has", _unique([turn.said for turn, _ in turns])),
        *count("Turns that failed", "failed", turns),
        *median(
            "Median share of a turn spent deciding",
            [100 * t["action"] / t["total"] for t in timings],
            "%",
        ),
    ]


def _unique(lines: list[str]) -> list[bool]:
    return [lines.count(line) == 1 for line in lines]


def _deed(turn: Played) -> str:
    deed = turn.character.deeds.get(turn.did or turn.refused)
    return f"I will {'' if turn.did else 'not '}{deed}." if deed else ""


def _given(turn: Played) -> str:
    return " ".join(
        [json.dumps(turn.character.persona.to_dict()), *turn.trial.after, turn.trial.offer]
    )


def _strange_numbers(turn: Played) -> bool:
    """A price that the player names is not the game's, nor is another item's."""
    context, trial = turn.character.context | turn.trial.context, turn.trial
    amount = (turn.payload | trial.payload).get("amount", 1)
    allowed = {amount, *numbers(_given(turn)), *(v for v in context.values() if isinstance(v, int))}
    allowed |= {value for value in turn.payload.values() if isinstance(value, int)}
    about = {words.stem(word) for word in words.words(f"{trial.say} {turn.said} {turn.before}")}
    for item in (
        each for listed in context.values() if isinstance(listed, list) for each in listed
    ):
        if isinstance(item, dict):
            named = words.words(
                " ".join([str(item.get("id")), item.get("name", ""), *item.get("aliases", [])])
            )
            if item.get("id") == turn.payload.get("item") or about.intersection(
                map(words.stem, named)
            ):
                allowed |= {item.get("price"), item.get("price", 0) * amount, item.get("stock")}
    return not allowed.issuperset(numbers(_LONE_ONE.sub("", turn.said)))


def _strange_names(turn: Played) -> bool:
    given = f"{_given(turn)} {turn.trial.say}".casefold()
    return any(name.casefold() not in given for name in _NAME.findall(turn.said))
