"""Answer from the game's values: the weather, the time, the place, and the player's standing."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..logic.facts import Facts, is_number, member
from ..protocol import words
from ..protocol.vectors import Embeds
from ..protocol.wording import sentence
from ..understanding import Kind, Question
from . import phrasing
from .answer import Answer, settled
from .ranking import ASKING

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
_MONEY = words.stems("gold coin credit silver cap dollar crown gem money cash purse budget balance")
_STANDING = ("rank", "level", "class", "title", "reputation", "faction")
_NEAR = words.stems("nearby near around visible present")
_HOSTILE = words.stems("enemy foe hostile monster danger threat")
_SHORT = {"hp": "health", "mp": "mana", "xp": "experience", "exp": "experience"}
_SURE_KIND, _CERTAIN, _GUESSED = 0.45, 0.9, 0.3
_KEY_ALIKE, _MOST_KEYS, _MOST_SEEN = 0.48, 64, 4


def from_the_game(
    question: Question, facts: Facts, speaks_of: Sequence[str], embedder: Embeds | None
) -> Answer | None:
    """Return the answer, if a value that the agent may speak of holds it.

    With no `speaks_of`, those are the surroundings, the values whose key names the player, and the
    numbers that a player asks for as their own.
    """
    if speaks_of:
        given = {key.strip(): facts.held(key) for key in speaks_of if key.strip()}
    else:
        given = Facts({}, facts.context).merged()
    values = {name: value for name, value in _named(given, "") if value not in (None, "")}
    if question.kind in (*_EVIDENT, Kind.FACT, Kind.LIST) and (found := _evident(question, values)):
        # With other words in it, the question may be about another time or place.
        other = words.stems(question.text) - ASKING - words.stems(" ".join(_EVIDENT.values()))
        return found._replace(score=_GUESSED) if other and question.chance < _CERTAIN else found
    own = question.kind == Kind.MINE or question.runner_up == Kind.MINE
    if not speaks_of:
        values = {name: value for name, value in values.items() if own and _is_players(name, value)}
    name = _asked_for(question.text, list(values)[:_MOST_KEYS], embedder)
    return _standing(name, values[name], own) if name else None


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


def _is_players(name: str, value: object) -> bool:
    said = name.split()
    if not said or words.stems(name) & _WITHHELD:
        return False
    return (
        is_number(value)
        or said[-1] in _STANDING
        or ("player" in said and (not isinstance(value, bool) or "has" in said))
    )


def _evident(question: Question, values: Mapping[str, Any]) -> Answer | None:
    asked, present = words.stems(question.text), {}
    for kind, titles in _EVIDENT.items():
        for name in values:
            own, known = words.stems(name) - _PLAIN, words.stems(titles)
            if isinstance(values[name], list) != (kind == Kind.NEARBY):
                continue
            # "wolvesNearby" and "currentWaters" say as much themselves.
            if kind == Kind.NEARBY and own & _NEAR:
                own = {"nearby"}
            elif kind == Kind.PLACE and name.startswith("current ") and own & asked:
                known |= own
            named = bool(own & asked) and len(asked - own - ASKING) < 3
            named &= kind != Kind.NEARBY or bool(own & asked & _HOSTILE)
            # "How long until the pass closes?" is not asked of the clock.
            plain = kind == question.kind and question.chance >= _SURE_KIND
            if (
                own
                and own <= known
                and (plain or named)
                and "item" not in words.stems(name) - asked
            ):
                order = [*map(words.stem, titles.split()), *own]
                present[name] = (named, -min(map(order.index, own))), kind
    if not present:
        return None
    name = max(present, key=lambda each: present[each][0])
    value, question = values[name], question._replace(kind=present[name][1])
    if question.kind == Kind.NEARBY and isinstance(value, list):
        flagged = any(member(each, "hostile") is not None for each in value)
        wanted = [e for e in value if member(e, "hostile") or not (flagged and asked & _HOSTILE)]
        names = [text for each in wanted[:_MOST_SEEN] if (text := phrasing.shown(each))]
        seen = phrasing.listed(
            [each if each[0].isupper() else phrasing.the(each) for each in names]
        )
        return settled(f"Nearby I see {seen or 'nothing of the kind'}.", *names[:1])
    if not (text := phrasing.shown(value)):
        return None
    if question.kind == Kind.PLACE:
        return settled(f"We are at {text}.", *words.content(text)[-1:])
    title = "weather" if name == "outside" else " ".join(_bare(name)).removesuffix(" of day")
    return settled(f"The {title} is {text}.", *words.content(text)[-1:])


def _bare(name: str) -> list[str]:
    return [_SHORT.get(word, word) for word in name.split() if word not in ("player", "current")]


def _asked_for(text: str, names: Sequence[str], embedder: Embeds | None) -> str:
    asked = words.all_forms(_SHORT.get(word, word) for word in words.content(text)) - ASKING

    def fit(name: str) -> float:
        telling = words.content(" ".join(_bare(name)))
        share = sum(bool(words.forms(word) & asked) for word in telling) / max(1, len(telling))
        money = bool(asked & _MONEY and words.stems(" ".join(telling)) & _MONEY)
        meant = float(embedder.embed(" ".join(telling)) @ embedder.embed(text)) if embedder else 0
        return max(share and 0.4 + share / 2, 0.8 * money, meant) + 0.2 * meant

    score, best = max(((fit(name), name) for name in names if _bare(name)), default=(0, ""))
    return best if score >= _KEY_ALIKE else ""


def _standing(name: str, value: object, players: bool) -> Answer | None:
    said, text = _bare(name), phrasing.shown(value)
    title, players = " ".join(said), players or "player" in name.split()
    if isinstance(value, bool) and players and said[0] == "has":
        return settled(f"You have {'the' if value else 'no'} {' '.join(said[1:])}.")
    if not text:
        return None
    if not players:
        return settled(phrasing.field("it", title, "", text).replace("Its", "The", 1), text)
    if isinstance(value, list):
        return settled(f"You have {text}.")
    if is_number(value) and said[1:] and words.is_past(said[-1]):
        things = f"{text} {' '.join(said[:-1])}"
        needed = said[-1] in ("needed", "required")
        return settled(
            f"You need {things} in all." if needed else f"You have {said[-1]} {things}.", text
        )
    if is_number(value) and (
        words.stems(title) <= _MONEY or title.endswith(("s", "left", "remaining"))
    ):
        return settled(f"You have {text} {title}.", text)
    return settled(sentence(f"your {title} is {text}"), text)
