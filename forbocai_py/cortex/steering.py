"""Hold one spoken line to what a `Sampling` asks, token by token and before it is shown."""

import re
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from .engine import Sampling

_UNSPOKEN = re.compile(rb"[*\[\]()<>{}#_`|~\\/@=:]")
_WORD_START = re.compile(rb" ?[A-Za-z\x80-\xff]")
_FULL_STOP = re.compile(rb'[.!?]"?')
# From half of `max_tokens` on, a full stop gains this much with each token.
_CLOSING = 0.5
_MOST_DRAWS, _MOST_TRIES = 6, 200
Logits = NDArray[np.float32]


class Vocabulary:
    """A model's tokens, sorted by what they can do in speech."""

    def __init__(self, pieces: Sequence[bytes]) -> None:
        self.pieces = pieces
        self.unspoken = np.array([bool(_UNSPOKEN.search(piece)) for piece in pieces])
        self.no_start = np.array([not _WORD_START.match(piece) for piece in pieces])
        self.stops = np.flatnonzero([bool(_FULL_STOP.fullmatch(piece)) for piece in pieces])


class Steering:
    """The state of one line."""

    def __init__(self, vocabulary: Vocabulary, sampling: Sampling) -> None:
        self._vocabulary, self._sampling = vocabulary, sampling
        self._count = 0
        self._text = b""

    def choose(self, logits: Logits, draw: Callable[[], int]) -> int | None:
        """Return the next token, or None if every likely one is vetoed. `draw` reads `logits`."""
        self._shape(logits)
        for attempt in range(_MOST_TRIES):
            token = draw() if attempt < _MOST_DRAWS else int(logits.argmax())
            piece = self._vocabulary.pieces[token]
            text = (self._text + piece).decode(errors="ignore")
            if not self._sampling.veto(text, not piece):
                self._count += 1
                self._text += piece
                return token
            logits[token] = -np.inf
        return None

    def _shape(self, logits: Logits) -> None:
        vocabulary = self._vocabulary
        logits[vocabulary.unspoken] = -np.inf
        if not self._count:
            logits[vocabulary.no_start] = -np.inf
        logits[vocabulary.stops] += _CLOSING * max(0, self._count - self._sampling.max_tokens // 2)
