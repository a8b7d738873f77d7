"""The short script that our tuned model reads. Training renders its examples with this too."""

from collections.abc import Sequence

from ..protocol.wording import clipped, one_line, tail
from .plan import Aim

_NAME_CHARS, _PERSONA_CHARS, _SAMPLE_CHARS, _SAMPLES = 40, 600, 100, 2
_BEFORE_CHARS, _NOTE_CHARS, _CONTENT_CHARS = 160, 160, 400
HEARD_CHARS = 240


def heading(name: str, description: str, samples: Sequence[str]) -> str:
    """Return the part that is the same in each of a character's prompts."""
    about = f"{clipped(name, _NAME_CHARS)}. {clipped(description, _PERSONA_CHARS)}".strip(". ")
    style = " ".join(clipped(line, _SAMPLE_CHARS) for line in samples[:_SAMPLES])
    return f"Character: {about}.\n" + (f"Style: {style}\n" if style else "")


def opening(before: str, heard: str, seen: str) -> str:
    """Return what the character said `before`, and what it has then `heard` or `seen`."""
    lines = {
        "Said": tail(before, _BEFORE_CHARS),
        "Event": clipped(seen, HEARD_CHARS),
        "Player": tail(heard, HEARD_CHARS),
    }
    return "".join(f"{label}: {text}\n" for label, text in lines.items() if text)


def cue(aim: Aim, content: str, note: str, mood: str) -> str:
    """Return the rest of the prompt. The reply follows it after a space, and ends with its line."""
    noted = f"Note: {clipped(note, _NOTE_CHARS)}\n" if note else ""
    task = f"{aim.name.capitalize()}: {clipped(content, _CONTENT_CHARS)}".rstrip(": ")
    manner = "" if mood in ("", "neutral") else f" ({one_line(mood)})"
    return f"{noted}{task}\nReply{manner}:"
