"""What memory and decisions need of an embedding model."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float32]
ENCODER_TOKENS = 160


class Embeds(Protocol):
    """Gives unit vectors. Those under one `name` are comparable."""

    name: str

    def __hash__(self) -> int: ...

    @property
    def encoder(self) -> "Encodes | None":
        """The Reader's encoder, if it could be loaded."""

    def embed(self, text: str) -> Vector:
        """Return the unit vector for `text`."""

    def embed_stock(self, texts: Sequence[str]) -> Vector:
        """Return a row for each of `texts`, which are the same at every launch."""


class Encodes(Protocol):
    """The Reader's tuned encoder. `plain` is the embedding model that it was tuned from."""

    plain: Embeds

    def __hash__(self) -> int: ...

    def tokens(self, word: str) -> Sequence[int]:
        """Return the tokens of one word."""

    def states(self, tokens: Sequence[int]) -> Vector:
        """Return a row for each of at most `ENCODER_TOKENS` tokens."""
