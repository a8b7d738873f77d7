"""Find what the character says aloud in a card's role-play text."""

import re

from ..protocol.wording import in_world, one_line
from .macros import PLAYER
from .prose import sentences

_START = re.compile(r"<start>|^END_OF_DIALOG$", re.IGNORECASE | re.MULTILINE)
_LABEL = re.compile(r"\s*([^:\n\"*]{1,80}):")
_OTHER_SPEAKER = re.compile(r"[A-Z][\w'-]*(?: [A-Z][\w'-]*)?")
_PLAYER_LABELS = (PLAYER, "user", "you")
_NARRATION = re.compile(r"\*[^*]*\*|\*[^*\n]*")
_QUOTED = re.compile(
    rf'{_NARRATION.pattern}|["\u201c\u300c]([^"\u201c\u201d\u300c\u300d]*)["\u201d\u300d]'
)
_EMPHASIS = re.compile(r"(?<=\w )\*([\w'-]+)\*(?= [a-z]|[,.!?])")
_ENDINGS = tuple(",.!?~-\u2014\u2026\u3002\uff01\uff1f")
_ADDRESSED = re.compile(r"(?<!\bfor )(?<!\bto )(?<!\bof )(?<!\bwith )\b[Tt]he player(?=[,.!?]|$)")


def split_dialogue(text: str, names: list[str]) -> tuple[str, list[str]]:
    """Part the prose of a description or a lorebook entry from the character's messages in it."""
    asked = any(_label(line).casefold() in _PLAYER_LABELS[:2] for line in text.split("\n"))
    if not (asked or _START.search(text)):
        return text, []
    return _turns(text, names, among_prose=True)


def example_messages(text: str, names: list[str]) -> list[str]:
    """Return the character's messages in example chats. With no speakers, each line is one."""
    prose, messages = _turns(text, names, among_prose=False)
    labelled = any(_label(line).casefold() in _PLAYER_LABELS for line in text.split("\n"))
    return messages if messages or labelled else prose.split("\n")


def spoken(message: str, names: list[str]) -> str:
    """Return the words of `message` without its narration."""
    if _label(message) in names:
        message = message.partition(":")[2]
    message = _EMPHASIS.sub(r"\1", message.replace("**", ""))
    quotes = [part for match in _QUOTED.finditer(message) if (part := _plain(match[1] or ""))]
    # Quotation marks around a word or a name do not make the rest narration.
    if any(part.endswith(_ENDINGS) for part in quotes) or not _plain(_QUOTED.sub(" ", message)):
        return re.sub(r",(?:\n(?=[A-Z])|$)", ". ", "\n".join(quotes)).replace("\n", " ").strip()
    narrated = tuple(f"{name} " for name in names)
    return " ".join(part for part in sentences(_plain(message)) if not part.startswith(narrated))


def aloud(line: str) -> str:
    """Return `line` as it would be said to the player. Prompts take sample lines as they are."""
    return " ".join(sentences(in_world(_ADDRESSED.sub("traveller", line), "")))


def _plain(text: str) -> str:
    text = one_line(_NARRATION.sub(" ", text))
    return text if re.search(r"\w", text) else ""


def _label(line: str) -> str:
    return match[1].strip() if (match := _LABEL.match(line)) else ""


def _turns(text: str, names: list[str], *, among_prose: bool) -> tuple[str, list[str]]:
    own = {name.casefold() for name in names}
    prose: list[str] = []
    messages: list[list[str]] = []
    for chat in _START.split(text):
        current = prose
        for line in chat.split("\n"):
            label = _label(line)
            if label.casefold() in own:
                messages.append(current := [line.partition(":")[2]])
                continue
            if label.casefold() in _PLAYER_LABELS:
                current = []
            elif _OTHER_SPEAKER.fullmatch(label):
                current = prose if among_prose else []
            elif among_prose and line.strip()[:1] in ("", "["):
                current = prose
            current.append(line)
    return "\n".join(prose), ["\n".join(lines) for lines in messages]
