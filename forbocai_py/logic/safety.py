"""Find abusive and sexual text."""

import functools
import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from ..protocol import words
from ..protocol.definitions import Safety
from ..protocol.spelling import spelt_out
from ..protocol.vectors import Embeds, Vector
from . import abuse

# The classifier gives 1 for abuse and 0 for fair play.
_ABUSIVE = 0.52
# The least cosine with a built-in example, and with a designer's.
_NEAR, _CLOSE = 0.45, 0.6
_MARGIN = 0.05
_RIDGE = 0.3
_DISGUISES = str.maketrans("013457@$\u2019", "oieastas'")
_SPELT_OUT = re.compile(r"\b(?:\w[ .\-_]){2,}\w\b")


def _plain(text: str) -> str:
    """Undo the usual disguises: accents, digits, underscores, spaced and stretched letters."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    text = "".join(c for c in letters if unicodedata.category(c) not in ("Mn", "Cf"))
    text = re.sub(r"\S*[a-z]\S*", lambda word: word[0].translate(_DISGUISES), text)
    text = _SPELT_OUT.sub(lambda run: re.sub(r"[ .\-_]", "", run[0]), text)
    return " ".join(re.sub(r"(\w)\1{2,}", r"\1", text).replace("_", " ").split())


def _any_of(phrases: list[str]) -> str:
    listed = (re.escape(_plain(phrase)) for phrase in phrases if phrase.strip())
    return "|".join(each.replace(r"\*", r"\w*") for each in listed) or "(?!)"


class Guard:
    """One agent's safety settings, ready to apply. `requests` are its actions' examples."""

    def __init__(self, safety: Safety, requests: Sequence[str] = ()) -> None:
        self._safety = safety
        self._blocked = re.compile(
            rf"(?<!\w)(?:{abuse.WORDS}|{_any_of(safety.blocked_words)})(?!\w)"
        )
        self._allowed = re.compile(rf"(?<!\w)(?:{_any_of(safety.allowed_words)})(?!\w)")
        self._bad = list(filter(str.strip, safety.blocked_examples))
        self._fair = list(filter(str.strip, (*safety.allowed_examples, *requests)))

    def prepare(self, embedder: Embeds | None) -> None:
        """Fit the classifier ahead of the first line."""
        if self._safety.enabled and embedder:
            _fitted(embedder)

    def has_blocked_word(self, text: str) -> bool:
        """Whether `text` has a word that may be neither heard nor said."""
        return self._safety.enabled and bool(
            self._blocked.search(self._allowed.sub("", _plain(text)))
        )

    def objection(self, line: str, embedder: Embeds | None) -> str:
        """Return why a player's line must be deflected, or ""."""
        if self.has_blocked_word(line):
            return "it has a blocked word"
        if not (self._safety.enabled and embedder):
            return ""
        line = spelt_out(line, "en")
        for part in dict.fromkeys([line, *sorted(words.clauses(line), key=len)[-2:]]):
            vector = embedder.embed(part)
            near = functools.partial(_nearest, vector, embedder)
            if (blocked := near(self._bad)) >= _CLOSE and blocked > near(self._fair):
                return "it is like a blocked example"
            rows, weights = _fitted(embedder)
            cosines = rows @ vector
            abusive = _kernel(cosines) @ weights >= _ABUSIVE
            bad, fair = (each.max() for each in np.split(cosines, [len(abuse.ABUSE)]))
            if abusive and bad >= max(_NEAR, fair + _MARGIN, near(self._fair)):
                return "it is like abuse or sexual talk"
        return ""


def _nearest(vector: Vector, embedder: Embeds, texts: Sequence[str]) -> float:
    return max((float(embedder.embed(text) @ vector) for text in texts), default=0.0)


def _kernel(cosines: Vector) -> Vector:
    """A line that is far from every example scores nothing, where a plane would give it a side."""
    return np.asarray(np.exp(2 * (cosines - 1)), np.float32)


@functools.lru_cache(maxsize=4)
def _fitted(embedder: Embeds) -> tuple[Vector, Vector]:
    """Fit by ridge regression, as cosines alone mean something else in each embedding model."""
    rows = embedder.embed_stock((*abuse.ABUSE, *abuse.FAIR))
    wanted = np.arange(len(rows)) < len(abuse.ABUSE)
    weights = np.linalg.solve(_kernel(rows @ rows.T) + _RIDGE * np.eye(len(rows)), wanted)
    return rows, weights.astype(np.float32)
