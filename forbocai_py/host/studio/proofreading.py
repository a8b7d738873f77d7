"""Find the mistakes in one condition, effect or written line, with their places."""

import difflib
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal

from ...logic.effects import parse_effect
from ...logic.expressions import Mistake, expression, place_of_key, placeholders
from ...logic.facts import Path
from ...protocol.base import Model

Syntax = Literal["condition", "effect", "line"]
_WORD = re.compile(r"\w+|\S?")
_ALIKE = 0.78


class Finding(Model):
    """Something wrong with a `field`, from `start` to `end` of its `source`.

    `fixed` is the source with the suggestion applied. `key` is one that nothing supplies.
    """

    severity: Literal["error", "warning", "note"]
    message: str
    field: str = ""
    source: str = ""
    start: int = 0
    end: int = 0
    fixed: str = ""
    key: str = ""


def proofread(source: str, syntax: Syntax, known: Mapping[str, Any]) -> Iterator[Finding]:
    """Yield what is wrong with `source`. `known` holds a sample of each value that it may read."""
    for offset, part in placeholders(source) if syntax == "line" else [(0, source)]:
        try:
            paths = _paths(part, syntax) if part.strip() else []
        except Mistake as mistake:
            start, end = 0, len(part)
            if mistake.place is not None and (word := _WORD.search(part, mistake.place)):
                start, end = word.span()
            yield Finding(
                severity="error",
                message=f"{mistake.fault[0].upper()}{mistake.fault[1:]}.",
                source=source,
                start=offset + start,
                end=offset + end,
            )
            continue
        for path in dict.fromkeys(paths):
            key, rivals = _unknown_key(path, known)
            place = place_of_key(part, key)
            if place is not None and (found := misspelt(source, offset + place, key, rivals)):
                yield found
            elif key == path[0]:
                message = f"Add {key} to Initial State, or have your game's context supply it."
                yield Finding(severity="note", message=message, key=key)


def misspelt(source: str, start: int, word: str, rivals: Iterable[str]) -> Finding | None:
    """Return a suggestion if `word`, at `start` in `source`, is nearly one of `rivals`."""
    spellings = {_plain(rival): rival for rival in rivals}
    close = difflib.get_close_matches(_plain(word), spellings, 1, _ALIKE)
    # In a short word, two swapped letters already count as unlike.
    close = close or [each for each in spellings if sorted(each) == sorted(_plain(word))]
    if not close or word in spellings.values():
        return None
    meant, end = spellings[close[0]], start + len(word)
    return Finding(
        severity="warning",
        message=f"There is no {word}. Did you mean {meant}?",
        source=source,
        start=start,
        end=end,
        fixed=source[:start] + meant + source[end:],
    )


def _plain(name: str) -> str:
    return name.casefold().replace("_", "")


def _paths(source: str, syntax: Syntax) -> list[Path]:
    if syntax != "effect":
        return expression(source).paths
    effect = parse_effect(source)
    return [("state", *effect.path), *effect.value.paths, *(effect.key.paths if effect.key else ())]


def _unknown_key(path: Path, known: Any) -> tuple[str, list[str]]:
    """Return the first key of `path` that is missing, and the keys that stand beside it."""
    for key in path:
        if not isinstance(known, Mapping):
            break
        if key not in known:
            return key, list(known)
        known = known[key]
    return "", []
