"""Turn memories and passages of lore into statements in the agent's own words."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ..memory.exchanges import MEMORY_TYPE, Exchange
from ..memory.passages import LABELLED
from ..protocol import tongues, words
from ..protocol.definitions import AgentSpec
from ..protocol.messages import Memory
from ..protocol.spelling import spelt_out
from ..protocol.wording import inline, sentence, unmarked
from ..understanding import Act, acts_in
from . import cells, phrasing
from .persons import addressed, flipped, own

_OF_SELF = re.compile(r"\b(?:i|my|we|our)\b", re.IGNORECASE)
# An event with no description is stored as "Theft (thief: Corvin, item: bread)".
_EVENT = re.compile(r"(?:(?P<kind>[^():]+) \()?(?P<details>[\w ]+: [^()]+)(?(kind)\))")
_KINDS = ("event type", "event", "kind")
_GOES_ON = re.compile(r"(?:He|She|It|They|His|Her|Its|Their|This|These|But|There)\b")
_MOST_SENTENCES, _FACT_CHARS, _SUBJECT_WORDS = 4, 400, 2


class Statement(NamedTuple):
    """`fact` is in the agent's words, and is found by its `key`. A player `claimed` it, or did not.

    `topic` is the heading or the sentences that it goes on from, and `lead` the part to say first.
    """

    fact: str
    key: str
    sources: Sequence[Memory] = ()
    topic: str = ""
    lead: str = ""
    claimed: bool = False


def question_in(line: str, locale: str) -> str:
    """Return the last sentence of `line` that asks something, or ""."""
    for text in reversed(words.sentences(spelt_out(line, locale))):
        acts = acts_in(text, locale)
        if (Act.QUESTION in acts or "?" in text) and (acts != {Act.DECLINE} or "?" not in text):
            return text
    return ""


def statements(
    line: str, memories: Sequence[Memory], now: Exchange, spec: AgentSpec
) -> Iterator[Statement]:
    """Yield what `memories` say, a sentence at a time. Of a long one, `line` chooses the part."""
    english, asked = tongues.language(spec.locale) == "en", words.stems(line)
    for memory in memories:
        if memory.type == MEMORY_TYPE and (exchange := Exchange.of(memory)) != Exchange():
            yield from _told(memory, exchange, now, spec.locale)
            continue
        whole = _spoken(memory, english)
        if english and memory.type == "lore":
            whole = own(whole, spec.persona.display_name)
        sentences = [sentence(each) for each in words.sentences(addressed(whole, now.speaker))]
        places = sorted(
            range(len(sentences)), key=lambda n: -len(asked & words.stems(sentences[n]))
        )
        for place in places[:_MOST_SENTENCES]:
            start = place
            while start > max(0, place - 2) and _GOES_ON.match(sentences[start]):
                start -= 1
            fact, lead = sentences[place][:_FACT_CHARS], " ".join(sentences[start:place])
            topic = lead[:_FACT_CHARS] or str(memory.metadata.get("heading", ""))
            yield Statement(fact, fact, [memory], topic, lead[:_FACT_CHARS])


def undisputed(told: Sequence[Statement], names: Iterable[str]) -> list[Statement]:
    """Leave out what players have claimed of things that the agent has its own knowledge of.

    It has that of the things with these `names`, and of whatever its other statements start with.
    """
    starts = (word for each in told if not each.claimed for word in words.content(each.key)[:1])
    known = words.stems(" ".join([*names, *starts]))

    def disputed(claim: str) -> bool:
        subject = set(map(words.stem, words.content(claim)[:_SUBJECT_WORDS]))
        return not _OF_SELF.match(claim) and bool(subject & known)

    return [each for each in told if not (each.claimed and disputed(each.key))]


def _told(memory: Memory, exchange: Exchange, now: Exchange, locale: str) -> Iterator[Statement]:
    """Of a conversation only the player's statements count: the agent's own may be made up."""
    for text in words.sentences(spelt_out(unmarked(exchange.heard), locale))[:_MOST_SENTENCES]:
        if exchange.did or len(words.content(text)) < 2 or question_in(text, locale):
            continue
        if not exchange.is_with(now):
            fact = f"{exchange.speaker or 'Someone'} said, '{text}'"
        elif _OF_SELF.search(text) or tongues.language(locale) != "en":
            fact = flipped(text)
        else:
            fact = f"You said that {inline(flipped(text))}"
        yield Statement(sentence(fact), text, [memory], claimed=True)


def _spoken(memory: Memory, english: bool) -> str:
    """Return the memory's text without the headings and keys that it was stored under."""
    text = memory.text
    if memory.type == "lore":
        heading = str(memory.metadata.get("heading", ""))
        text = text.removeprefix(f"{heading}: ")
        if english and (labelled := LABELLED.fullmatch(text)):
            label, value = labelled.groups()
            if cells.is_sentence(value):
                return cells.description(label, value, label, introduced=False, task=False)
            return f"{phrasing.the(label)} is {inline(value)}"
        pronoun = re.match(r"(?:He|She|It|They) ", text)
        return f"{heading} {text[pronoun.end() :]}" if heading and pronoun else text
    if not (english and memory.type == "observation" and (event := _EVENT.fullmatch(text))):
        return text
    details = dict(each.partition(": ")[::2] for each in event["details"].split(", "))
    kind = event["kind"] or next((details.pop(key) for key in _KINDS if key in details), "")
    told = [f"the {key.removesuffix(' id')} was {value}" for key, value in details.items() if value]
    noun = words.spoken_name(kind)
    lead = f"in the {noun}, " if noun.isalpha() and not words.is_past(noun) else ""
    return lead + phrasing.listed(told) if told else text
