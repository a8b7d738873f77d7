"""Tell of the game's values: the weather, the time, the place, and the player's standing."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..logic.facts import Facts, is_number, member
from ..protocol import words
from ..protocol.wording import sentence
from ..understanding import Kind, Question
from . import phrasing
from .answer import Answer, settled

# What anyone who stands there can tell. A key is evident if it has only such words: "townName" is,
# and "bossLocation" is not.
_EVIDENT = {
    Kind.WEATHER: "weather sky conditions temperature wind forecast outside",
    Kind.TIME: "time hour clock day weekday week date month season year shift",
    Kind.PLACE: "location place area zone room town city village region station planet district",
    Kind.NEARBY: "entities nearby around outside enemies threats people party ahead sightings",
}
_PLAIN = words.stems("current local name now game world today player items npcs street sight")
# A value under such a key is not the player's to know, even if it is about them.
_WITHHELD = words.stems("secret hidden private code password pin combination seed id debug")
_MONEY = words.stems(
    "gold coin credit silver cap dollar crown gem money cash purse wallet budget balance"
)
_PURSES = ("purse", "wallet", "budget", "balance")
_STANDING = ("rank", "level", "class", "title", "reputation", "faction")
_NEAR = words.stems("nearby near around visible present")
_HOSTILE = words.stems("enemy foe hostile monster danger threat")
_PLAINER = {"entities": "nearby enemies and people"}
_SHORT = {"hp": "health", "mp": "mana", "xp": "experience", "exp": "experience"}
_MOST_SEEN = 4


def tellable(facts: Facts, speaks_of: Sequence[str], *, own: bool) -> dict[str, object]:
    """Return the values that the agent may speak of, by their spoken names.

    With no `speaks_of`, those are the surroundings, the player's money and the values whose key
    names the player. Other numbers count only when players ask for something of their `own`.
    """
    if speaks_of:
        given = {key.strip(): facts.held(key) for key in speaks_of if key.strip()}
    else:
        given = Facts({}, facts.context).merged()
    return {
        _PLAINER.get(name, name): value
        for name, value in _named(given, "")
        if _bare(name) and value not in (None, "")
        if speaks_of or _evident(name, value) or _is_players(name, value, own=own)
    }


def stated(name: str, value: object, question: Question) -> Answer:
    """Return one value as a sentence."""
    kind, text = _evident(name, value), phrasing.shown(value)
    if kind == Kind.NEARBY and isinstance(value, list):
        flagged = any(member(each, "hostile") is not None for each in value)
        hostile = flagged and words.stems(question.text) & _HOSTILE
        wanted = [each for each in value if member(each, "hostile") or not hostile]
        names = [shown for each in wanted[:_MOST_SEEN] if (shown := phrasing.shown(each))]
        seen = phrasing.listed([n if n[0].isupper() else phrasing.the(n) for n in names])
        return settled(f"Nearby I see {seen or 'nothing of the kind'}.", *names[:1])
    if not (kind and text):
        return _standing(name, value, Kind.MINE in (question.kind, question.runner_up))
    if kind == Kind.PLACE:
        return settled(f"We are at {text}.", *words.content(text)[-1:])
    title = "weather" if name == "outside" else " ".join(_bare(name)).removesuffix(" of day")
    return settled(f"The {title} is {text}.", *words.content(text)[-1:])


def currency(facts: Facts) -> str:
    """Return the word for money that a key such as `playerGold` has, or ""."""
    names = (name for name, value in _named(facts.context, "") if is_number(value))
    units = (word for name in names for word in name.split() if words.stem(word) in _MONEY)
    return next((word for word in units if word == "gold" or word.endswith("s")), "")


def _named(values: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        name = words.spoken_name(f"{prefix}{key}".replace(".", " "))
        if key.startswith("_") or key in ("agentState", "worldState", "speaker", "speakerName"):
            continue
        if isinstance(value, Mapping) and not prefix and (key == "player" or "name" not in value):
            yield from _named(value, f"{key} ")
        else:
            yield name.removeprefix("world "), value


def _is_players(name: str, value: object, *, own: bool) -> bool:
    said, stems = name.split(), words.stems(name)
    if stems & _WITHHELD:
        return False
    if "player" in said:
        return not isinstance(value, bool) or "has" in said
    return (is_number(value) and (own or stems <= _MONEY)) or (own and said[-1] in _STANDING)


def _evident(name: str, value: object) -> Kind | None:
    """Return which part of the surroundings a value is, if anyone who stands there can tell it."""
    own = words.stems(name) - _PLAIN
    if isinstance(value, list):
        # "wolvesNearby" says as much itself.
        near = own & _NEAR or (own and own <= words.stems(_EVIDENT[Kind.NEARBY]))
        return Kind.NEARBY if near and not own & _WITHHELD else None
    fitting = (kind for kind, titles in _EVIDENT.items() if own and own <= words.stems(titles))
    return next((kind for kind in fitting if kind != Kind.NEARBY), None)


def _bare(name: str) -> list[str]:
    return [_SHORT.get(word, word) for word in name.split() if word not in ("player", "current")]


def _standing(name: str, value: object, players: bool) -> Answer:
    said, text = _bare(name), phrasing.shown(value)
    title, players = " ".join(said), players or "player" in name.split()
    players |= words.stems(title) <= _MONEY
    if isinstance(value, bool):
        *thing, state = [word for word in said if word not in ("is", "has")] or said
        if players and said[0] == "has":
            return settled(f"You have {'the' if value else 'no'} {' '.join(said[1:])}.")
        subject = f"the {' '.join(thing)} is" if thing else "you are" if players else "it is"
        return settled(sentence(f"{subject} {'' if value else 'not '}{state}"))
    if not text:
        return Answer()
    if not players:
        return settled(sentence(f"the {title} is {text}"), text)
    if isinstance(value, list):
        return settled(f"You have {text}.")
    if is_number(value) and said[1:] and words.is_past(said[-1]):
        things = f"{text} {' '.join(said[:-1])}"
        needed = said[-1] in ("needed", "required")
        return settled(
            f"You need {things} in all." if needed else f"You have {said[-1]} {things}.", text
        )
    if (
        is_number(value)
        and title not in _PURSES
        and (words.stems(title) <= _MONEY or title.endswith(("s", "left", "remaining")))
    ):
        return settled(f"You have {text} {title}.", text)
    return settled(sentence(f"your {title} is {text}"), text)
