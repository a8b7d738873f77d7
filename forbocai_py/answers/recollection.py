"""Turn memories and passages of lore into statements in the agent's own words."""

import re
from collections.abc import Iterator, Sequence

from ..memory.exchanges import MEMORY_TYPE, Exchange
from ..memory.passages import LABELLED
from ..protocol import tongues, words
from ..protocol.definitions import AgentSpec
from ..protocol.messages import Memory
from ..protocol.spelling import spelt_out
from ..protocol.wording import inline, sentence
from ..understanding import Act, acts_in
from . import phrasing
from .persons import addressed, flipped, own
from .ranking import Statement

_FIRST_PERSON = re.compile(r"\b(?:i|my|me|we|our)\b", re.IGNORECASE)
_YOURS = re.compile(r"\byou", re.IGNORECASE)
# An event with no description is stored as "Theft (thief: Corvin, item: bread)".
_EVENT = re.compile(r"(?:(?P<kind>[^():]+) \()?(?P<details>[\w ]+: [^()]+)(?(kind)\))")
_GOES_ON = re.compile(r"(?:He|She|It|They|His|Her|Its|Their|This|These|But|There)\b")
_MOST_SENTENCES, _FACT_CHARS = 4, 400
# What a player said is less to be trusted than the game, unless it is what they ask about.
_CLAIMED = -0.2
_GENERAL = -0.15


def question_in(line: str, locale: str) -> str:
    """Return the last sentence of `line` that asks something, or ""."""
    for text in reversed(words.sentences(spelt_out(line, locale))):
        acts = acts_in(text, locale)
        if (Act.QUESTION in acts or "?" in text) and (acts != {Act.DECLINE} or "?" not in text):
            return text
    return ""


def statements(
    question: str, memories: Sequence[Memory], now: Exchange, spec: AgentSpec, *, players: bool
) -> Iterator[Statement]:
    """Yield what `memories` say, a sentence at a time.

    For a question on the `players` own affairs, the agent's own and other players' do not count.
    """
    english = tongues.language(spec.locale) == "en"
    for memory in memories:
        if memory.type == MEMORY_TYPE and (exchange := Exchange.of(memory)) != Exchange():
            yield from _told(memory, exchange, now, spec.locale, players=players)
            continue
        whole = _spoken(memory, english)
        if english and memory.type == "lore":
            whole = own(whole, spec.persona.display_name)
        whole = addressed(whole, now.speaker)
        general = players and not _YOURS.search(whole)
        if general and _FIRST_PERSON.search(whole):
            continue
        sentences, asked = words.sentences(whole), words.stems(question)
        places = sorted(
            range(len(sentences)), key=lambda n: -len(asked & words.stems(sentences[n]))
        )
        for place in places[:_MOST_SENTENCES]:
            start = place
            while start > max(0, place - 2) and _GOES_ON.match(sentences[start]):
                start -= 1
            fact = " ".join(map(sentence, sentences[start : place + 1]))[-_FACT_CHARS:]
            key = memory.text if len(sentences) == 1 else sentences[place]
            yield Statement(fact, key, [memory], _GENERAL * general)


def _told(
    memory: Memory, exchange: Exchange, now: Exchange, locale: str, *, players: bool
) -> Iterator[Statement]:
    """Of a conversation only the player's statements count: the agent's own may be made up."""
    for text in words.sentences(spelt_out(exchange.heard, locale))[:_MOST_SENTENCES]:
        if exchange.did or len(words.content(text)) < 2 or question_in(text, locale):
            continue
        if exchange.is_with(now):
            yield Statement(sentence(flipped(text)), text, [memory], 0.08 if players else _CLAIMED)
        elif not players:
            fact = f"{exchange.speaker or 'Someone'} said, '{text}'"
            yield Statement(sentence(fact), text, [memory], _CLAIMED)


def _spoken(memory: Memory, english: bool) -> str:
    """Return the memory's text without the headings and keys that it was stored under."""
    text = memory.text
    if memory.type == "lore":
        heading = str(memory.metadata.get("heading", ""))
        text = text.removeprefix(f"{heading}: ")
        if english and (labelled := LABELLED.fullmatch(text)):
            label, value = labelled.groups()
            if phrasing.is_sentence(value):
                return phrasing.description(label, value, label, introduced=False)
            return f"{phrasing.the(label)} is {inline(value)}"
        pronoun = re.match(r"(?:He|She|It|They) ", text)
        return f"{heading} {text[pronoun.end() :]}" if heading and pronoun else text
    if not (english and memory.type == "observation" and (event := _EVENT.fullmatch(text))):
        return text
    pairs = (each.partition(": ") for each in event["details"].split(", "))
    details = [f"the {key.removesuffix(' id')} was {value}" for key, _, value in pairs if value]
    return phrasing.listed(details)
