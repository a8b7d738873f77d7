"""A stand-in language model that says what it is told to, for tests."""

import itertools
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from ..protocol.errors import ForbocError, file_errors
from .adapters import unusable
from .engine import Message, Prompt, Reading, Sampler, Sampling

_MOST_FILE_BYTES = 1 << 20


class ScriptedModel:
    """Gives `replies` in order, and then again. Pass it to `Cortex.init` as the model.

    A token is one byte, and each batch takes `delay_ms`. `prompts` lists what it was asked.
    """

    name = "scripted"
    identity = ""
    scripted = True
    slots = 8

    def __init__(
        self, replies: Sequence[str], *, delay_ms: float = 0, context_tokens: int = 8192
    ) -> None:
        if isinstance(replies, str) or not replies:
            raise ForbocError(
                "invalid_model", "The scripted model has no list of replies.", "Give it one."
            )
        self.prompts: list[str] = []
        self.delay_ms = delay_ms
        self.context_tokens = context_tokens
        self._replies = itertools.cycle(replies)
        self._sequences: list[list[int]] = [[] for _ in range(self.slots)]

    @classmethod
    def _from_file(cls, path: Path) -> Self:
        """Read a reply from each line of a text file, given at about the pace of speech."""
        with file_errors(path):
            if path.stat().st_size > _MOST_FILE_BYTES:
                raise ForbocError("invalid_model", f"{path} is over 1 MB.", "Shorten the script.")
            try:
                lines = path.read_text(encoding="utf-8-sig").splitlines()
            except UnicodeDecodeError:
                raise ForbocError(
                    "invalid_model", f"{path} is not UTF-8 text.", "Save it as UTF-8."
                ) from None
        return cls([line.strip() for line in lines if line.strip()], delay_ms=5)

    def encode(self, messages: Sequence[Message], opening: str | None) -> Prompt:
        text = "\n".join(f"{role}: {content}" for role, content in messages)
        if opening is not None:
            text += f"\nassistant: {opening}"
        return Prompt(text, list(text.encode()))

    def encode_text(self, text: str) -> Prompt:
        return Prompt(text, list(text.encode()))

    def sampler(self, sampling: Sampling) -> Sampler:
        reply = None

        def sample(slot: int) -> int | None:
            nonlocal reply
            if reply is None:
                self.prompts.append(bytes(self._sequences[slot]).decode())
                text = next(self._replies)
                reply = iter(b"" if sampling.veto(text, True) else text.encode())
            return next(reply, None)

        return sample

    def piece(self, token: int) -> bytes:
        return bytes([token])

    def keep(self, slot: int, count: int) -> int:
        del self._sequences[slot][count:]
        return count

    def save(self, slot: int) -> bytes:
        return bytes(self._sequences[slot])

    def load(self, slot: int, state: bytes) -> bool:
        self._sequences[slot] = list(state)
        return True

    def load_adapter(self, path: Path) -> None:
        raise unusable("A scripted model takes no adapter.")

    def use_adapter(self, path: Path | None) -> None:
        """None is ever ready."""

    def read(self, readings: Sequence[Reading]) -> None:
        time.sleep(self.delay_ms / 1000)
        for reading in readings:
            self._sequences[reading.slot] += reading.tokens

    def close(self) -> None:
        """There is nothing to free."""
