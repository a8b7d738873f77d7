"""An exchange of words: how it is stored as a memory, and read back."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Self

from ..protocol.messages import Memory
from ..protocol.wording import quoted, sentence
from .events import is_private, tells_of
from .store import MemoryStore

MEMORY_TYPE = "conversation"


@dataclass(frozen=True)
class Exchange:
    """What the agent `heard` or saw (`scene`), what it `did`, and what it `said`.

    `speaker` is the player's name, and `speaker_id` tells apart players who share one or have none.
    """

    speaker: str = ""
    heard: str = ""
    scene: str = ""
    did: str = ""
    mood: str = ""
    said: str = ""
    speaker_id: str = ""

    @classmethod
    def of(cls, memory: Memory) -> Self:
        """Read a stored exchange. A game's own memory of this type gives an empty one."""
        return cls(**{name: str(memory.metadata.get(name, "")) for name in asdict(cls())})

    def is_with(self, other: Self) -> bool:
        """Whether both are with the same player."""
        if self.speaker_id and other.speaker_id:
            return self.speaker_id == other.speaker_id
        return self.speaker == other.speaker

    @property
    def words(self) -> str:
        """All that was seen and said."""
        return f"{self.scene} {self.heard} {self.did} {self.said}"

    def store(self, memory: MemoryStore, secrets: Sequence[str] = ()) -> None:
        """Remember the exchange. A scene is left out of the text: it is a memory already."""
        parts = [
            self.heard and f"{self.speaker or 'The player'} said {quoted(self.heard)}",
            self.did and sentence(f"I {self.did}"),
            self.said and f"I said {quoted(self.said)}",
        ]
        if text := " ".join(filter(None, parts)):
            # It is marked now, as it may outlast the event that it tells of.
            private = tells_of(self.words, _private_events(memory))
            fields = asdict(self) | {"secrets": list(secrets), "private": private}
            details = {name: value for name, value in fields.items() if value}
            memory._add(text, MEMORY_TYPE, 0.5 if self.did else 0.3, None, details)


def _private_events(memory: MemoryStore) -> list[str]:
    marked = memory._select("AND type != ? AND instr(metadata, ?)", MEMORY_TYPE, '"private"')
    return [each.text for each in marked if is_private(each.metadata)]
