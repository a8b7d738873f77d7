"""An exchange of words: how it is stored as a memory, and read back."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Self

from ..memory.store import MemoryStore
from ..protocol.messages import Memory
from .wording import quoted, sentence

MEMORY_TYPE = "conversation"


@dataclass(frozen=True)
class Exchange:
    """What the agent `heard` or saw (`scene`), what it `did`, and what it `said`."""

    speaker: str = ""
    heard: str = ""
    scene: str = ""
    did: str = ""
    mood: str = ""
    said: str = ""

    @classmethod
    def of(cls, memory: Memory) -> Self:
        """Read a stored exchange. A game's own memory of this type gives an empty one."""
        return cls(**{name: str(memory.metadata.get(name, "")) for name in asdict(cls())})

    def store(self, memory: MemoryStore, secrets: Sequence[str] = ()) -> None:
        """Remember the exchange. A scene is left out of the text: it is a memory already."""
        parts = [
            self.heard and f"{self.speaker or 'The player'} said {quoted(self.heard)}",
            self.did and sentence(f"I {self.did}"),
            self.said and f"I said {quoted(self.said)}",
        ]
        if text := " ".join(filter(None, parts)):
            fields = asdict(self) | {"secrets": list(secrets)}
            details = {name: value for name, value in fields.items() if value}
            memory._add(text, MEMORY_TYPE, 0.5 if self.did else 0.3, None, details)
