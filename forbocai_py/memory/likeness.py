"""Tell when one memory repeats another, or takes its place."""

import re

from ..protocol import words
from ..protocol.messages import Memory
from ..protocol.vectors import Embeds

_REPLACES = 0.55
_CLAIMS = ("conversation", "hearsay")
_SLIGHT = frozenset({"a", "an", "the", "just", "very", "really", "that", "some", "so", "please"})


def gist(text: str) -> tuple[str, ...]:
    """Return what two texts share if they differ only in case, marks and slight words."""
    return tuple(word for word in words.words(text) if word not in _SLIGHT) or (text,)


def replaces(new: Memory, old: Memory, query: str, embedder: Embeds) -> bool:
    """Whether `new` is a later word on what `old` says about `query`."""
    if (new.timestamp, new.id) <= (old.timestamp, old.id) or new.score < 0.6 * old.score:
        return False
    # What a player or a gossip says is only a claim.
    if new.type in _CLAIMS and old.type not in _CLAIMS:
        return False
    if gist(new.text) == gist(old.text):
        return False
    ours, theirs = (words.stems(memory.text) for memory in (new, old))
    shared = theirs & words.stems(query)
    subject = {words.stem(word) for word in words.content(old.text)[:1]}
    # "Mira moved to Dunmere" replaces "Mira lives in Oakvale", but "Tom lives in Dunmere" does not.
    if not (subject <= ours and (shared <= ours or _changes(new.text))):
        return False
    brief = max(len(ours), len(theirs)) <= 10
    return brief and float(
        embedder.embed(new.text) @ embedder.embed(old.text)
    ) >= _REPLACES - 0.15 * _changes(new.text)


def _changes(text: str) -> bool:
    pattern = (
        r"\b(?:now|no longer|any ?more|moved|changed|became|new|instead|these days|died|dead)\b"
    )
    return bool(re.search(pattern, text, re.IGNORECASE))
