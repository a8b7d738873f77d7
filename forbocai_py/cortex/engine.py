"""The small interface between the scheduler and a language model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol


class Message(NamedTuple):
    """One message of a chat. Its content is always plain text."""

    role: Literal["system", "user", "assistant"]
    content: str


class Prompt(NamedTuple):
    """A chat as the model reads it."""

    text: str
    tokens: list[int]


@dataclass(frozen=True)
class Sampling:
    """How to choose tokens.

    With a `schema`, `max_tokens` is where closing begins. `spoken` bars what cannot be said aloud,
    such as markup and stage directions. A spoken line leans away from the words of `avoid`, and
    never becomes a text that `veto` holds for. That is also told whether the line would end there.
    """

    max_tokens: int = 64
    temperature: float = 0.6
    seed: int | None = None
    schema: dict[str, Any] | None = None
    spoken: bool = False
    avoid: str = ""
    veto: Callable[[str, bool], bool] = lambda _text, _ending: False


def shared_prefix(first: Sequence[int], second: Sequence[int]) -> int:
    """Return how many tokens the two begin with in common."""
    pairs = enumerate(zip(first, second, strict=False))
    return next((i for i, (a, b) in pairs if a != b), min(len(first), len(second)))


class Reading(NamedTuple):
    """Tokens to add to a sequence. `last` marks the end of what is known so far."""

    slot: int
    position: int
    tokens: Sequence[int]
    last: bool


# Given the slot whose last token was just read, returns the next token, or None at the end.
Sampler = Callable[[int], int | None]


class Engine(Protocol):
    """A language model with `slots` resident sequences of `context_tokens` each.

    A `scripted` one gives whole lines whatever it is asked, so it is asked only to speak. Engines
    with one `identity` can load what each other saved. An empty one matches none.
    """

    name: str
    identity: str
    scripted: bool
    slots: int
    context_tokens: int

    def encode(self, messages: Sequence[Message], opening: str | None) -> Prompt:
        """Render a chat whose reply starts with `opening`, or, for None, stop at its last word."""

    def encode_text(self, text: str) -> Prompt:
        """Render plain text, with no chat template."""

    def sampler(self, sampling: Sampling) -> Sampler:
        """Return a sampler for one reply."""

    def piece(self, token: int) -> bytes:
        """Return a token's bytes, which may be part of a character."""

    def keep(self, slot: int, count: int) -> int:
        """Drop all but the first `count` tokens of a sequence, and return how many remain."""

    def save(self, slot: int) -> bytes:
        """Return what the model has made of a sequence."""

    def load(self, slot: int, state: bytes) -> bool:
        """Put a saved sequence in an empty slot, and say whether that worked."""

    def load_adapter(self, path: Path) -> None:
        """Get a LoRA adapter ready, or raise why it does not fit. Any thread may call this."""

    def use_adapter(self, path: Path | None) -> None:
        """Run the next batches with an adapter that is ready, or with none."""

    def read(self, readings: Sequence[Reading]) -> None:
        """Run one batch."""

    def close(self) -> None:
        """Free the model's memory."""
