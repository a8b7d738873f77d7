"""The rule that fits a card's text to a persona. docs/cards.md states it."""

import math
from collections.abc import Sequence

from ..protocol import limits
from ..speech.prompt import MEMORY_CHARS, PROMPTED_SAMPLES
from .prose import pieces, split

SAMPLE_CHARS = 100
SAMPLES = 12
# Half of what a prompt allows, as the count is an estimate and a short persona answers sooner.
_CONTEXT_SHARE = 4
_ASCII_PER_TOKEN = 3
_TOPIC_CHARS = 30


def tokens(text: str) -> int:
    """Estimate on the high side: small models spend a token on a digit, or a byte beyond ASCII."""
    plain = sum(char.isascii() and not char.isdigit() for char in text)
    return math.ceil(plain / _ASCII_PER_TOKEN) + len(text.encode()) - plain


def budget(context_tokens: int) -> int:
    """Return the tokens that the description and the prompted sample lines may take together."""
    return min(context_tokens // _CONTEXT_SHARE, limits.TEXT_CHARS // _ASCII_PER_TOKEN)


def samples(messages: Sequence[Sequence[str]], room: int) -> tuple[list[str], int]:
    """Return sample lines from the sentences of `messages`, and how many others there were.

    Every message gives its opening before any gives more. The lines that a prompt shows take
    half of `room` at most, or two thirds if the card has no shorter ones.
    """
    chars = min(SAMPLE_CHARS, room // 2 * _ASCII_PER_TOKEN // PROMPTED_SAMPLES)
    whole = [pieces((s for s in each if len(s) <= chars), chars) for each in messages]
    long = [s for each in messages for s in each if len(s) > chars]
    lines = list(dict.fromkeys(line for _, _, line in _in_turn(whole)))
    lines += sorted({s for s in long if len(s) <= MEMORY_CHARS}, key=lambda s: (len(s), s))
    kept = lines[:SAMPLES]
    while tokens(" ".join(kept[:PROMPTED_SAMPLES])) > room * 2 // 3:
        kept.remove(max(kept[:PROMPTED_SAMPLES], key=tokens))
    return kept, len({*lines, *long}) - len(kept)


def description(sections: Sequence[Sequence[str]], room: int) -> tuple[str, list[list[str]]]:
    """Return the description, and what is left of each section.

    The sections take turns to add a sentence, each until its next one does not fit.
    """
    parts = [[piece for s in each for piece in split(s, MEMORY_CHARS)] for each in sections]
    taken = [0] * len(parts)
    for place, section, part in _in_turn(parts):
        if place == taken[section] and (cost := tokens(part + " ")) <= room:
            taken[section] += 1
            room -= cost
    shares = list(zip(parts, taken, strict=True))
    kept = (" ".join(each[:count]) for each, count in shares if count)
    text = " ".join(part[:-1] + "." if part[-1] in ",;" else part for part in kept)
    return text, [each[count:] for each, count in shares]


def memories(sentences: Sequence[str], keys: Sequence[str] = ()) -> list[str]:
    """Return `sentences` as memories that a prompt shows whole. Each names its subject."""
    keys = [key for key in keys if 0 < len(key) <= _TOPIC_CHARS and not key.startswith("/")]
    topic = f"{keys[0][0].upper()}{keys[0][1:]}: " if keys else ""
    return [
        piece if not keys or keys[0].casefold() in piece.casefold() else topic + piece
        for piece in pieces(sentences, MEMORY_CHARS - len(topic))
    ]


def shortlist(groups: Sequence[Sequence[str]]) -> tuple[list[str], int]:
    """Return the memories that a persona has room for, and how many others there were.

    Each group keeps its opening before any keeps more, and earlier groups go first.
    """
    ranked = dict.fromkeys(memory for _, _, memory in _in_turn(groups))
    chosen = set(list(ranked)[: limits.LIST_ITEMS])
    kept = dict.fromkeys(memory for group in groups for memory in group if memory in chosen)
    return list(kept), len(ranked) - len(kept)


def _in_turn(groups: Sequence[Sequence[str]]) -> list[tuple[int, int, str]]:
    """Return each item with its place and its group: all first items, then all second ones."""
    return sorted(
        (place, number, item)
        for number, group in enumerate(groups)
        for place, item in enumerate(group)
    )
