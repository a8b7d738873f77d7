"""Label a line's parts by their words alone, where the tuned encoder cannot.

English has a small model over words and pairs of words. Some other languages have word lists.
"""

import itertools
import re
import zlib

import numpy as np

from ..protocol import tongues, words
from ..protocol.vectors import weights
from .parts import WORD, Act, Part, softmax

BUCKETS = 1 << 15
_BUT = re.compile(r",?\s+(?=but\b)", re.IGNORECASE)


def buckets(text: str) -> list[int]:
    """Return the rows of the English model that `text` uses."""
    said = ["^", *WORD.findall(text.casefold().replace("\u2019", "").replace("'", "")), "$"]
    grams = [*said[1:], *map(" ".join, itertools.pairwise(said)), " ".join(said[:3])]
    return [zlib.crc32(gram.encode(errors="replace")) % BUCKETS for gram in grams]


def whole(text: str, locale: str) -> Part:
    """Return `text` as one part."""
    if tongues.language(locale) == "en":
        rows = weights("reader-words")["acts"][buckets(text)]
        return Part(text, softmax(rows.sum(0) / np.float32(len(rows) ** 0.5)))
    return _certain(text, _listed_act(text, locale))


def parts(line: str, locale: str) -> list[Part]:
    """Return the parts of `line`."""
    sentences = [text for text in words.sentences(line) if words.words(text)]
    if tongues.language(locale) == "en":
        return [whole(text, locale) for each in sentences for text in _BUT.split(each) if text]
    found = []
    for sentence in sentences:
        clauses = words.clauses(sentence)
        acts = [_listed_act(clause, locale) for clause in clauses]
        tongue = tongues.of(locale)
        # A supposition reaches over its whole sentence, and a report to the end of it.
        if tongue and tongue.supposing.search(sentence.casefold()):
            acts = [Act.DECLINE] * len(acts)
        # "What would happen, if we ..." asks to its end.
        if acts[:1] == [Act.QUESTION] and sentence.endswith("?"):
            acts = [Act.QUESTION] * len(acts)
        if Act.CHAT in acts:
            acts[acts.index(Act.CHAT) :] = [Act.CHAT] * (len(acts) - acts.index(Act.CHAT))
        for act, group in itertools.groupby(zip(acts, clauses, strict=True), lambda p: p[0]):
            text = sentence if len(set(acts)) == 1 else ", ".join(text for _, text in group)
            found.append(_certain(text, act))
    return found


def acts_in(line: str, locale: str) -> set[Act]:
    """Return what the parts of `line` do."""
    return {part.act for part in parts(line, locale)}


def _certain(text: str, act: Act) -> Part:
    return Part(text, np.eye(len(Act), dtype=np.float32)[act])


def _listed_act(text: str, locale: str) -> Act:
    plain = " ".join(text.replace("\u2019", "'").casefold().split())
    said = " ".join(word for word in words.words(text) if not word.isdigit())
    tongue = tongues.of(locale)
    assent = f"{tongues.ASSENT}|{tongue.assent}" if tongue else tongues.ASSENT
    if re.fullmatch(rf"(?:(?:{assent})\b ?)+", said):
        return Act.CHAT if re.fullmatch(tongues.THANKS, said) else Act.AGREE
    if tongue is None:
        return Act.REQUEST
    asks = tongue.asking.match(plain)
    if tongue.reporting.search(plain) and not asks:
        return Act.CHAT
    if tongue.denying.search(plain) or tongue.supposing.search(plain):
        return Act.DECLINE
    return Act.QUESTION if asks else Act.REQUEST
