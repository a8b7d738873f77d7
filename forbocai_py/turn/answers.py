"""Tell whether a line asks for a fact, and whether the agent has it."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from ..logic import parameters
from ..protocol import tongues, words
from ..protocol.definitions import Choice
from ..protocol.messages import Memory
from ..protocol.spelling import spelt_out
from ..protocol.vectors import Embeds
from ..protocol.words import sentences
from ..understanding import Act, acts_in, named
from .exchanges import MEMORY_TYPE, Exchange
from .persons import addressed, flipped
from .wording import sentence

# What anyone can answer without knowing anything.
_CHAT = re.compile(
    r"\b(?:how (?:are|were|have|do|goes|is|was|'s)? ?(?:you\b(?! (?:get|make|lose|meet|find"
    r"|know|come))|it|things|business|life|trade|work|your (?:day|work|night|life|shift))|how's"
    r"|(?:who|what) are you(?! going)|what(?: is|'s) (?:your name|up|new|wrong$)|what do you (?:do"
    r"|want|mean|make of|say)|about yourself|advice|should (?:i|we)|recommend|suggest|joke|story"
    r"|weather|why (?:are|do) you|(?<!what )(?<!where )are you(?! (?:married|related|from))|can you"
    r"|could you(?! tell)|will you|would you)\b"
)
# An opinion or a feeling needs no fact, if it is the agent's own.
_INWARD = re.compile(
    r"\byour?\b.*\b(?:think|feel\w*|opinion|like|enjoy|love|hate|favou?rite|miss|afraid|scared"
    r"|happy|trust|believe|dream\w*)\b|\btrust you\b"
)
_FACTUAL = re.compile(
    r"\b(?:who|whose|whom|where|when|which|what|why|how|tell me|know|heard|remember|recall"
    r"|remind me|got any)\b"
)
_ASKED = re.compile(
    r"^(?:can|could) you (?:tell|remind)|^remind me|^i (?:forgot|wonder|want to know)"
    r"|^(?:(?:do|are|have) you|got an?y?|any(?:one|body|thing) (?:ever|actually|here))\b"
)
# Words that a question has, and that its answer need not have.
_ASKING = words.stems(
    """name named call called know knew heard hear tell told remember recall remind again say said
    get got go going come came happen happened find found next exactly anything kind sort many long
    old far whose whom who's where's when's way thing time these days today lately usually ever
    really located keep kept anyone someone mention mentioned earlier before use used make made
    year"""
)
_MINE = re.compile(r"\bmy\b", re.IGNORECASE)
_SAID_BY_ME = re.compile(
    r"\bi (?:say|said|tell|told|mention\w*)\b|\b(?:i|my)\b.* again\b", re.IGNORECASE
)
_FIRST_PERSON = re.compile(r"\b(?:i|my|me|we|our)\b", re.IGNORECASE)
_YOURS = re.compile(r"\byou", re.IGNORECASE)
_PRICE = re.compile(r"\b(?:how much|costs?|price|charge|worth)\b")
_WARES = re.compile(
    r"\bwhat\b.*\b(?:sell|selling|sale|in stock|on offer|wares|you (?:have|got|offer)$)"
)
_FACT_CHARS = 220
_MOST_LISTED = 6
_MOST_WORDS = 0.8
# Cosines of a question and a fact, fitted on benchmarks/cases/tuning.
_FAINT, _ON_TOPIC, _RELATED, _CLOSE = 0.19, 0.28, 0.31, 0.6


class Support(NamedTuple):
    """`fact` is in the agent's own words. It settles the question, or is only `related` to it."""

    kind: Literal["settles", "related", "none"]
    fact: str = ""
    memory: Memory | None = None
    nearness: float = 0.0


def question_in(line: str, locale: str) -> str:
    """Return the last sentence of `line` that asks something, or ""."""
    for text in reversed(sentences(spelt_out(line, locale))):
        acts = acts_in(text, locale)
        asks = Act.QUESTION in acts or "?" in text or _ASKED.search(text.casefold())
        if asks and (acts != {Act.DECLINE} or "?" not in text):
            return text
    return ""


def is_chat(question: str) -> bool:
    """Whether `question` needs no fact: a greeting, an opinion, or a request."""
    text = " ".join(words.words(question))
    checkable = _FACTUAL.search(text) or re.match(r"(?:is|was|were|did|does|has)\b", text)
    return (
        bool(_CHAT.search(text) or _INWARD.search(text)) or not checkable or not words.content(text)
    )


def from_the_game(question: str, choices: list[Choice]) -> Support | None:
    """Answer for a price or the wares from the game's own list, never from memory."""
    text = " ".join(words.words(question))
    ids = named(text, choices)
    found = [choice for choice in choices if choice.id in ids]
    if len(found) == 1 and found[0].price is not None and _PRICE.search(text):
        return Support("settles", f"The price of the {found[0].label} is {found[0].price:g}.")
    stocked = [choice.label for choice in choices if choice.stock != 0][:_MOST_LISTED]
    if stocked and _WARES.search(text):
        return Support("settles", f"I have {', '.join(stocked)} on offer.")
    return None


def support(
    question: str, memories: Sequence[Memory], speaker: str, embedder: Embeds | None, locale: str
) -> Support:
    """Return the first of `memories` that settles `question`, or else the one nearest to it."""
    asked = [word for word in words.content(question) if word.removesuffix("'s") != speaker.lower()]
    keys = [word for word in asked if words.stem(word) not in _ASKING] or asked
    english = tongues.language(locale) == "en"
    recalling = bool(_SAID_BY_ME.search(question))
    best = (0.0, Support("none"))
    for memory in memories:
        whole = _statement(memory, speaker, locale)
        if not whole or (recalling and memory.type != MEMORY_TYPE and not _YOURS.search(whole)):
            continue
        covered, fact = _share(keys, whole), _nearest(keys, whole)
        near = float(embedder.embed(question) @ embedder.embed(fact)) if embedder else covered / 2
        # A word that the fact lacks may ask for something else about the same thing.
        worded = covered == 1 or (covered >= _MOST_WORDS and near >= _ON_TOPIC)
        theirs = english and _MINE.search(question) and not _YOURS.search(whole)
        if theirs and (near < _CLOSE or _FIRST_PERSON.search(whole)):
            continue
        if english and worded and not theirs:
            return Support("settles", sentence(fact), memory)
        own = _YOURS.search(question) and _FIRST_PERSON.search(fact)
        least = _ON_TOPIC if covered or own else _RELATED
        if recalling and _YOURS.search(fact):
            least = _FAINT
        if near >= least and near + covered / 4 > best[0]:
            best = (near + covered / 4, Support("related", sentence(fact), memory, near))
    found = best[1]
    if english or found.kind == "none":
        return found
    # With no hedge to offer in another language, a fact is either said or left unsaid.
    shared = _share([word for word in keys if len(word) > 4], found.fact)
    return found._replace(kind="settles") if shared or found.nearness >= _CLOSE else found


def news(fact: str, question: str) -> list[str]:
    """Return the words of `fact` that `question` lacks, as they are written."""
    known = words.stems(question) | _ASKING
    found = re.findall(r"[^\W_]+(?:['-][^\W_]+)*", fact)
    return [word for word in found if words.stems(word) - known]


def starts(fact: str, question: str) -> list[str]:
    """Return how an answer may begin. Left to begin as it likes, a small model guesses first."""
    names = re.search(r"(?<=[a-z,] )(?!I\b)[A-Z][a-z]+(?: [A-Z][a-z]+)*", fact)
    asks_who = re.search(r"\b(?:who|name|called)\b", question, re.IGNORECASE)
    named = [names[0]] if names and asks_who and names[0] not in question else []
    return [*named, " ".join(fact.split()[:3]).rstrip(".!?")] if fact else []


def states(line: str, fact: str, question: str) -> bool:
    """Whether `line` has the names and numbers that `fact` adds, its end and half the rest."""
    added, said = news(fact, question), words.stems(line)
    had = [words.stems(word) <= said for word in added]
    exact = [
        h
        for h, word in zip(had, added, strict=True)
        if not word.islower() or parameters.numbers(word)
    ]
    if exact and re.search(r"\b(?:who|name|called|many)\b", question, re.IGNORECASE):
        return all(exact)
    return all(exact + had[-1:]) and 2 * sum(had) >= len(had)


def _statement(memory: Memory, speaker: str, locale: str) -> str:
    """Of a conversation only the player's statements count: the agent's own may be made up."""
    exchange = Exchange.of(memory)
    if memory.type != MEMORY_TYPE or exchange == Exchange():
        return addressed(memory.text, speaker)
    told = " ".join(
        text
        for text in sentences(spelt_out(exchange.heard, locale))
        if not question_in(text, locale)
    )
    if exchange.did or len(words.content(told)) < 2:
        return ""
    return (
        flipped(told)
        if exchange.speaker == speaker
        else f"{exchange.speaker or 'Someone'} said, '{told}'"
    )


def _share(keys: list[str], text: str) -> float:
    forms = {root for word in words.words(text) for root in _forms(word)}
    return sum(bool(_forms(key) & forms) for key in keys) / max(1, len(keys))


def _forms(word: str) -> set[str]:
    return words.roots(word) | {words.stem(word)}


def _nearest(keys: list[str], text: str) -> str:
    """Return `text`, or the sentence of a long one that has most of `keys`."""
    if len(text) <= _FACT_CHARS:
        return text
    return max(sentences(text), key=lambda each: _share(keys, each))[: 2 * _FACT_CHARS]
