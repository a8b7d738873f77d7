"""Hold one spoken line to what a `Sampling` asks, token by token and before it is shown."""

import re
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from .engine import Sampling

_UNSPOKEN = re.compile(rb"[*\[\]()<>{}#_`|~\\/@=:]")
_WORD_START = re.compile(rb" ?[A-Za-z\x80-\xff]")
_FULL_STOP = re.compile(rb'[.!?]"?')
_FAVOUR = 3.0
# From half of `max_tokens` on, a full stop gains this much with each token.
_CLOSING = 0.5
_MOST_DRAWS, _MOST_TRIES = 6, 200
Logits = NDArray[np.float32]


class Vocabulary:
    """A model's tokens, sorted by what they can do in speech."""

    def __init__(self, pieces: Sequence[bytes], tokenize: Callable[[str], list[int]]) -> None:
        self.pieces, self.tokenize = pieces, tokenize
        self.unspoken = np.array([bool(_UNSPOKEN.search(piece)) for piece in pieces])
        self.no_start = np.array([not _WORD_START.match(piece) for piece in pieces])
        self.stops = np.flatnonzero([bool(_FULL_STOP.fullmatch(piece)) for piece in pieces])


class Steering:
    """The state of one line."""

    def __init__(self, vocabulary: Vocabulary, sampling: Sampling) -> None:
        self._vocabulary, self._sampling = vocabulary, sampling
        self._starts = [vocabulary.tokenize(start) for start in sampling.starts]
        self._favoured = [vocabulary.tokenize(f" {word}") for word in sampling.favoured]
        self._tokens: list[int] = []
        self._text = b""

    def choose(self, logits: Logits, draw: Callable[[], int]) -> int | None:
        """Return the next token, or None if every likely one is vetoed. `draw` reads `logits`."""
        forced = self._shape(logits)
        for attempt in range(_MOST_TRIES):
            token = draw() if attempt < _MOST_DRAWS else int(logits.argmax())
            piece = self._vocabulary.pieces[token]
            text = (self._text + piece).decode(errors="ignore")
            if forced or not self._sampling.veto(text, not piece):
                self._tokens.append(token)
                self._text += piece
                return token
            logits[token] = -np.inf
        return None

    def _shape(self, logits: Logits) -> bool:
        """Change `logits`, and say whether the line is still within one of its starts."""
        vocabulary, tokens, count = self._vocabulary, self._tokens, len(self._tokens)
        begun = [start for start in self._starts if start[:count] == tokens]
        if begun and all(len(start) > count for start in begun):
            allowed = [start[count] for start in begun]
            kept = logits[allowed]
            logits[:] = -np.inf
            logits[allowed] = kept
            return True
        self._starts = []
        logits[
            vocabulary.unspoken if count else vocabulary.unspoken | vocabulary.no_start
        ] = -np.inf
        for word in self._favoured:
            if word[0] not in tokens:
                logits[word[0]] += _FAVOUR
            for done in range(1, len(word)):
                logits[word[done]] += _FAVOUR * (tokens[-done:] == word[:done])
        logits[vocabulary.stops] += _CLOSING * max(0, count - self._sampling.max_tokens // 2)
        return False
