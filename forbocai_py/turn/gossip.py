"""Gossip: one agent's memory becomes another's hearsay."""

from typing import Any

from ..answers.knowledge import secrets_of
from ..answers.persons import reported
from ..memory.events import is_private
from ..memory.exchanges import MEMORY_TYPE
from ..protocol.base import Model
from ..protocol.messages import Memory, Observation
from ..protocol.wording import inline, one_line, quoted, sentence
from .cue import GOSSIP, HEARSAY
from .mind import Mind

_WORTH_TELLING = 0.6
# Each telling keeps this much of a memory's importance, so a rumour dies out.
_KEPT = 0.8
_CONSIDERED = 200
_NEWS_CHARS = 500


class Rumour(Model):
    """The listener observes `event`. Aloud, the two are told to say `telling` and `reacting`."""

    event: Observation
    importance: float
    telling: str
    reacting: str


def rumour(teller: Mind, listener: Mind) -> Rumour | None:
    """Return the weightiest thing that `teller` has seen or heard, and `listener` has not."""
    name, other = (one_line(m.spec.persona.display_name) or "someone" for m in (teller, listener))
    known = {_news(memory, other) for memory in listener.memory._select("AND type = ?", HEARSAY)}
    for memory in teller.memory._select(
        "AND importance >= ? AND type NOT IN (?, 'knowledge')"
        " ORDER BY importance DESC, id DESC LIMIT ?",
        _WORTH_TELLING,
        MEMORY_TYPE,
        _CONSIDERED,
    ):
        details, news = memory.metadata, _news(memory, name)
        origin = details.get("origin", teller.spec.id)
        seen = listener.memory._select("AND text = ? LIMIT 1", memory.text)
        if secrets_of(memory) or is_private(details) or seen:
            continue
        if news in known or origin == listener.spec.id:
            continue
        data: dict[str, Any] = {
            "eventType": GOSSIP,
            "description": f"I heard from {name} that {inline(news)}",
            "source": teller.spec.id,
            "sourceName": name,
            "origin": origin,
            "news": news,
            "about": details.get("about", {}) if memory.type == HEARSAY else details,
        }
        return Rumour(
            event=Observation(data=data),
            importance=round(memory.importance * _KEPT, 4),
            telling=f"tell {other[:40]} the news: {quoted(memory.text[:_NEWS_CHARS])}",
            # Given the news itself, a small model retells it with the people swapped.
            reacting="express surprise at the news",
        )
    return None


def _news(memory: Memory, holder: str) -> str:
    passed_on = memory.type == HEARSAY and memory.metadata.get("news")
    return str(passed_on or sentence(reported(memory.text[:_NEWS_CHARS], holder)))
