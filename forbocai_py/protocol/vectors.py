"""What memory and decisions need of an embedding model."""

import functools
from collections.abc import Sequence
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from .files import WEIGHTS

Vector = NDArray[np.float32]
# The encoder has an adapter for each of these.
Task = Literal["reader", "selector"]
ENCODER_TOKENS = 160


@functools.cache
def weights(name: str) -> dict[str, Vector]:
    """Return the arrays in one of our own weight files."""
    with np.load(WEIGHTS / f"{name}.npz") as arrays:
        return {key: arrays[key].astype(np.float32) for key in arrays}


class Embeds(Protocol):
    """Gives unit vectors. Those under one `name` are comparable."""

    name: str

    def __hash__(self) -> int: ...

    @property
    def encoder(self) -> "Encodes | None":
        """The tuned encoder, if it could be loaded."""

    def embed(self, text: str) -> Vector:
        """Return the unit vector for `text`."""

    def embed_stock(self, texts: Sequence[str]) -> Vector:
        """Return a row for each of `texts`, which are the same at every launch."""


class Encodes(Protocol):
    """Our tuned encoder. `plain` is the embedding model that it was tuned from."""

    plain: Embeds

    def __hash__(self) -> int: ...

    def tokens(self, word: str) -> Sequence[int]:
        """Return the tokens of one word."""

    def states(self, tokens: Sequence[int], task: Task = "reader") -> Vector:
        """Return a row for each of at most `ENCODER_TOKENS` tokens."""
