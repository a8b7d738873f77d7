"""Put text, names and actions into the words that prompts and memories use."""

import re
import textwrap
from collections.abc import Mapping
from typing import Any

from .messages import AgentAction
from .words import FILLERS, spoken_name

_QUOTES = str.maketrans('"\u201c\u201d', "'''")
_THE_PLAYER = re.compile(r"\b([Tt])he [Pp]layer\b|\b(P)layer\b")
_TAG = re.compile(r"\[/?[a-z]\w*(?:(?: \w+)?=[^][]*)?\]|</?[a-zA-Z]\w*(?: \w+=[^<>]*)?/?>")
_BRACKETS = str.maketrans("[]", "()")
_NAME_CHARS = 40
LINE_END = re.compile('["\u201c\u201d\n]')


def one_line(text: str) -> str:
    """Return `text` with single spaces and no line breaks."""
    return " ".join(text.split())


def unmarked(text: str) -> str:
    """Return a player's `text` without BBCode or HTML tags, or brackets that could make one."""
    # Taking one tag out may close up another.
    while has_markup(text):
        text = _TAG.sub("", text)
    return text.translate(_BRACKETS)


def has_markup(text: str) -> bool:
    """Whether `text` has a BBCode or HTML tag."""
    return bool(_TAG.search(text))


def clipped(text: str, chars: int) -> str:
    """Return the start of `text` on one line."""
    text = one_line(text)
    return text if len(text) <= chars else textwrap.wrap(text[: 2 * chars], chars)[0] + "..."


def tail(text: str, chars: int) -> str:
    """Return the end of `text` on one line. That is where a question usually is."""
    text = one_line(text)
    return text if len(text) <= chars else "..." + text[-chars:].split(" ", 1)[-1]


def quoted(text: str) -> str:
    """Return `text` in quotation marks that nothing in it can close."""
    return f'"{one_line(text).translate(_QUOTES)}"'


def sentence(text: str) -> str:
    """Return `text` on one line, with a capital and a closing mark."""
    text = one_line(text)
    closed = text.rstrip("\"'").endswith((".", "!", "?", "\u2026"))
    return text[:1].upper() + text[1:] + ("" if closed or not text else ".")


def inline(text: str, heard: str = "") -> str:
    """Return a sentence as it is written after "that". What may be a name keeps its capital."""
    first = text.split(" ", 1)[0].lower()
    common = first in FILLERS or first in (
        "someone",
        "nobody",
        "every",
        "only",
        "after",
        "before",
        *heard.split(),
    )
    return (
        text[:1].lower() + text[1:]
        if common and text[1:2] == text[1:2].lower() and first.split("'")[0] != "i"
        else text
    )


def speaker_name(context: Mapping[str, Any]) -> str:
    """Return what the game calls the speaker, or "". Players type names, so only words are kept."""
    return " ".join(re.findall(r"[\w'-]+", str(context.get("speakerName") or "")[:_NAME_CHARS]))


def in_world(text: str, speaker: str) -> str:
    """Replace "the player", which a model would repeat aloud."""
    return _THE_PLAYER.sub(
        lambda match: speaker or ("the traveller" if match[1] == "t" else "The traveller"), text
    )


def action_words(action: AgentAction) -> str:
    """Return an action as a short phrase, such as "trade (rope, 2)"."""
    values = dict.fromkeys(
        spoken_name(str(value))[:_NAME_CHARS]
        for value in (action.target, *action.payload.values())
        if isinstance(value, str | int | float) and not isinstance(value, bool)
    )
    return spoken_name(action.type) + (f" ({', '.join(values)})" if values else "")
