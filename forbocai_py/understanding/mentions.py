"""Find the choices that a text names."""

import difflib
import functools
from collections.abc import Collection, Sequence
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from ..protocol import words
from ..protocol.definitions import Choice

_MOST_MISSPELT = 12


class Match(IntEnum):
    """How much of "iron sword" is named: a WORD ("iron"), its HEAD ("sword") or the WHOLE."""

    WORD = 0
    HEAD = 1
    WHOLE = 2


class Mention(NamedTuple):
    """The characters from `start` up to `end` name one of `choices`, which fit equally well."""

    choices: list[Choice]
    start: int
    end: int
    match: Match


class _Name(NamedTuple):
    choice: int
    stems: tuple[str, ...]
    telling: frozenset[str]
    heads: frozenset[str]


@functools.lru_cache(maxsize=64)
def _index(names: tuple[tuple[str, ...], ...]) -> dict[str, list[_Name]]:
    """Return the names that have each word."""
    index: dict[str, list[_Name]] = {}
    for number, texts in enumerate(names):
        for said in dict.fromkeys(tuple(words.words(text)) for text in texts):
            stems = tuple(map(words.stem, said))
            telling = frozenset(words.stems(" ".join(said)) or stems)
            # An "iron sword" is a sword, and a "potion of healing" is a potion.
            heads = {*stems[-1:], *(word for word, after in pairwise(stems) if after == "of")}
            for word in telling:
                index.setdefault(word, []).append(_Name(number, stems, telling, frozenset(heads)))
    return index


def mentions(text: str, choices: Sequence[Choice], least: Match = Match.HEAD) -> list[Mention]:
    """Return what `text` names, in its order."""
    if not choices:
        return []
    index = _index(tuple((choice.label, choice.id, *choice.aliases) for choice in choices))
    located = words.located(text)
    said = [words.stem(word) for word, _, _ in located]
    if index.keys().isdisjoint(set(said) - words.FILLERS):
        slips = [word for word in said if len(word) > 4][:_MOST_MISSPELT]
        said = [_respelt(word, index) if word in slips else word for word in said]
    found, place = [], 0
    while place < len(said):
        runs = [(_run(said, place, name), name) for name in index.get(said[place], [])]
        best = max((run for run, _ in runs), default=None)
        if best is None or best[1] < least:
            place += 1
            continue
        _, match, end = best
        numbers = dict.fromkeys(name.choice for run, name in runs if run == best)
        found.append(
            Mention([choices[n] for n in numbers], located[place][1], located[end - 1][2], match)
        )
        place = end
    return found


def named(text: str, choices: Sequence[Choice]) -> list[str]:
    """Return the ids of what `text` names for certain, or else of all that it may name."""
    found = mentions(text, choices)
    found = [each for each in found if each.match == Match.WHOLE] or found
    certain = [each for each in found if len(each.choices) == 1]
    return list(dict.fromkeys(c.id for each in certain or found for c in each.choices))


def _run(said: list[str], start: int, name: _Name) -> tuple[int, Match, int]:
    """Return how many of the name's words follow one another from `start`, and where they end."""
    seen: set[str] = set()
    end = start
    for place in range(start, min(len(said), start + len(name.stems) + 1)):
        if said[place] in name.telling - seen:
            seen.add(said[place])
            end = place + 1
        elif said[place] not in (*name.stems, "of"):
            break
    if seen == name.telling:
        return len(seen), Match.WHOLE, end
    return len(seen), Match.HEAD if len(seen) > 1 or seen & name.heads else Match.WORD, end


def respelt(text: str, known: Collection[str]) -> str:
    """Return `text` with its slips for `known` words mended."""
    for word, start, end in words.located(text)[:_MOST_MISSPELT][::-1]:
        if len(word) > 4 and word not in known:
            mended = _respelt(word, known)
            text = text if mended == word else text[:start] + mended + text[end:]
    return text


def _respelt(word: str, known: Collection[str]) -> str:
    """Return the one of `known` that `word` is a slip for, or else `word`."""
    alike = sorted(each for each in known if abs(len(each) - len(word)) <= 1)
    jumbled = [each for each in alike if each[0] == word[0] and sorted(each) == sorted(word)]
    return next(iter(jumbled or difflib.get_close_matches(word, alike, 1, 0.82)), word)
