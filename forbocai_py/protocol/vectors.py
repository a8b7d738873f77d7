"""What memory and decisions need of an embedding model."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float32]


class Embeds(Protocol):
    """Gives unit vectors. Those under one `name` are comparable."""

    name: str

    def __hash__(self) -> int: ...

    def embed(self, text: str) -> Vector:
        """Return the unit vector for `text`."""

    def embed_stock(self, texts: Sequence[str]) -> Vector:
        """Return a row for each of `texts`, which are the same at every launch."""
