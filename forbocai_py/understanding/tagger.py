"""Cut a line into parts, and label each part and its words, in one pass of the tuned encoder."""

import functools
import itertools
import re
import weakref
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from ..protocol.vectors import ENCODER_TOKENS, Encodes, Vector, weights
from .parts import CORRECTING, WORD, Part, Role, Span, softmax

START, SEPARATOR, _UNKNOWN = 101, 102, 100
_SENTENCE_ENDS = (999, 1012, 1029, SEPARATOR)
# An offer comes at the end of the agent's line.
SAID_TOKENS = 32
_WORD_TOKENS = 8
_SENTENCE_CUT, _AND_CUT = -1.0, -2.5
# A longer line is read in pieces, each of at most this many tokens.
_LINE_TOKENS = ENCODER_TOKENS - SAID_TOKENS - 3
Tokens = Callable[[str], Sequence[int]]


def head(name: str, rows: Vector) -> Vector:
    """Return what one of the encoder's linear heads gives for `rows`."""
    heads = weights("reader-heads")
    return rows @ heads[f"{name}.weight"].T + heads[f"{name}.bias"]


def pieces(word: str, tokens: Tokens) -> Sequence[int]:
    """Return at least one token for `word`, and not very many."""
    return tokens(word.replace("\u2019", "'"))[:_WORD_TOKENS] or [_UNKNOWN]


def framed(line: Sequence[Sequence[int]], said: str, tokens: Tokens) -> list[int]:
    """Return the encoder's input: the tokens of each word of a line, then what the agent `said`."""
    before = [t for word in WORD.findall(said)[-SAID_TOKENS:] for t in pieces(word, tokens)]
    after = [*before[-SAID_TOKENS:], SEPARATOR] if before else []
    return [START, *itertools.chain(*line), SEPARATOR, *after]


def last_said(tokens: Sequence[int]) -> tuple[int, int]:
    """Return where the agent's last sentence, if any, starts and ends in `framed` tokens."""
    start = end = len(tokens) - 1
    if tokens.count(SEPARATOR) > 1:
        while tokens[start - 1] in _SENTENCE_ENDS[:-1]:
            start -= 1
        while tokens[start - 1] not in _SENTENCE_ENDS:
            start -= 1
    return start, end


class Tagger:
    """Remembers its latest readings, as a line is read for actions and again for feelings."""

    def __init__(self, encoder: Encodes) -> None:
        self._encoder = weakref.proxy(encoder)
        self.parts = functools.lru_cache(maxsize=32)(self._parts)
        self.whole = functools.lru_cache(maxsize=4096)(self._whole)

    def _parts(self, line: str, said: str) -> list[Part]:
        found = []
        for words, states, offsets, heard in self._read(line, said):
            firsts = states[offsets[:-1]]
            roles, scores = head("role", firsts), head("start", firsts)[:, 0]
            cuts = [i for i in range(1, len(words)) if scores[i] > _cut_from(words, i, roles)]
            starts = [0, *cuts, len(words)]
            for first, last in itertools.pairwise(starts):
                vector = states[offsets[first] : offsets[last]].mean(0)
                text = line[words[first].start() : words[last - 1].end()]
                spans = _spans(words[first:last], roles[first:last])
                # A yes means what the agent offered, so the encoder learnt how much of that to add.
                meant = vector + heard / (1 + np.exp(-head("gate", vector)))
                acts, none = softmax(head("act", vector)), float(head("none", vector)[0])
                found.append(Part(text, acts, spans, meant, none))
        return found

    def _whole(self, text: str) -> Part:
        """Read an example as one part."""
        _, states, offsets, _ = next(self._read(text if WORD.search(text) else "?", ""))
        vector = states[offsets[0] : offsets[-1]].mean(0)
        return Part(text, softmax(head("act", vector)), (), vector)

    def _read(
        self, line: str, said: str
    ) -> Iterator[tuple[list[re.Match[str]], Vector, list[int], Vector]]:
        """Yield words, the tokens' states, each word's first row, and the agent's last sentence."""
        encoder, words = self._encoder, list(WORD.finditer(line))
        while words:
            tokens = [pieces(word[0], encoder.tokens) for word in words[:_LINE_TOKENS]]
            offsets = [1, *(1 + n for n in itertools.accumulate(map(len, tokens)))]
            size = sum(offset <= _LINE_TOKENS + 1 for offset in offsets) - 1
            if size < len(words):
                ends = (i + 1 for i in range(size // 2, size) if words[i][0] in ".!?")
                size = max(ends, default=size)
            given = framed(tokens[:size], said, encoder.tokens)
            states, (start, end) = encoder.states(given), last_said(given)
            heard = states[start:end].sum(0) / max(1, end - start)
            yield words[:size], states, offsets[: size + 1], heard
            words = words[size:]


def _cut_from(words: Sequence[re.Match[str]], index: int, roles: Vector) -> float:
    """Return the score from which a part starts at a word.

    A missed cut hides a request. So cuts come easily after a sentence, unless the next one
    corrects it, and at an "and" that is not in a list.
    """
    following = [word[0].casefold() for word in words[index : index + 3]]
    if words[index - 1][0] in ".!?" and following[0].isalnum():
        return 0.0 if CORRECTING.intersection(following) else _SENTENCE_CUT
    listed = roles[index + 1 : index + 2].argmax(1).any()
    return _AND_CUT if following[0] == "and" and not listed else 0.0


def _spans(words: Sequence[re.Match[str]], logits: Vector) -> tuple[Span, ...]:
    spans: list[Span] = []
    origin, before = words[0].start(), Role.NONE
    for word, scores in zip(words, logits, strict=True):
        chances = softmax(scores)
        opens = chances[Role.VALUE] > chances[Role.MORE]
        # Whether a word is in a value comes first, and only then whether it opens one.
        chances[Role.VALUE], chances[Role.MORE] = chances[Role.VALUE] + chances[Role.MORE], 0
        role, end = Role(int(chances.argmax())), word.end() - origin
        if role and role == before and not (role == Role.VALUE and opens):
            spans[-1] = spans[-1]._replace(end=end)
        elif role:
            spans.append(Span(role, word.start() - origin, end))
        before = role
    return tuple(spans)


_taggers: weakref.WeakKeyDictionary[Encodes, Tagger] = weakref.WeakKeyDictionary()


def tagger_for(encoder: Encodes) -> Tagger:
    """Return the tagger that all agents on `encoder` share."""
    return _taggers.get(encoder) or _taggers.setdefault(encoder, Tagger(encoder))
