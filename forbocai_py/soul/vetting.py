"""Anyone can edit a Soul, and an agent says its words. So they are held to the guard."""

from ..logic.safety import Guard
from ..protocol.wording import has_markup, unmarked
from ..protocol.words import sentences
from .format import Soul


def vet(soul: Soul, guard: Guard) -> set[int]:
    """Take markup out of `soul`, and blocked words out of its persona.

    Returns the numbers of the memories that have a blocked word.
    """

    def fair(texts: list[str]) -> list[str]:
        return [text for text in map(_plain, texts) if not guard.has_blocked_word(text)]

    soul.display_name = "".join(fair([soul.display_name]))
    soul.persona = "".join(fair([soul.persona])) or " ".join(fair(sentences(soul.persona)))
    soul.sample_lines = fair(list(soul.sample_lines))
    soul.fallback_lines = fair(list(soul.fallback_lines))
    blocked = set()
    for number, memory in enumerate(soul.memories):
        # An exchange is told back from its metadata.
        parts = {key: _plain(v) for key, v in memory.metadata.items() if isinstance(v, str)}
        memory.text, memory.metadata = _plain(memory.text), memory.metadata | parts
        words = "\n".join([memory.text, *parts.values()])
        if not memory.text.strip() or guard.has_blocked_word(words):
            blocked.add(number)
    return blocked


def _plain(text: str) -> str:
    return unmarked(text) if has_markup(text) else text
