"""What a measurement gives, and the reading of its data."""

import json
import statistics
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from ..protocol.errors import ForbocError, file_errors

_MOST_BYTES = 64 << 20


class Figure(NamedTuple):
    """One number, and how many cases it rests on."""

    name: str
    value: float
    unit: str
    cases: int


def share(name: str, outcomes: Iterable[float]) -> list[Figure]:
    """Return the mean of `outcomes` in percent, or nothing if there are none."""
    values = list(outcomes)
    return (
        [Figure(name, round(100 * statistics.fmean(values), 1), "%", len(values))] if values else []
    )


def median(name: str, values: list[float], unit: str) -> list[Figure]:
    """Return the median of `values`, or nothing if there are none."""
    return [Figure(name, round(statistics.median(values), 1), unit, len(values))] if values else []


def files(paths: Iterable[Path], pattern: str) -> list[Path]:
    """Return `paths`, with each folder replaced by its files that match `pattern`."""
    found: list[Path] = []
    for path in paths:
        inside = sorted(path.glob(pattern)) if path.is_dir() else [path]
        if not inside:
            raise ForbocError("invalid_input", f"{path} has no {pattern}.", "Check the path.")
        found += inside
    return found


@contextmanager
def reading(path: Path, layout: str) -> Iterator[str]:
    """Yield the text of `path`. A fault in parsing it becomes an error that names the `layout`."""
    try:
        with file_errors(path):
            if path.stat().st_size > _MOST_BYTES:
                raise ValueError(f"it is over {_MOST_BYTES >> 20} MB")
            text = path.read_text(encoding="utf-8-sig")
        yield text
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        cause = f"{path} cannot be read ({type(error).__name__}: {error})."
        raise ForbocError("invalid_input", cause, f"It must be UTF-8 {layout}.") from None


def labelled(path: Path, label: str) -> list[tuple[str, Any]]:
    """Return the text and the `label` of each line of a JSON Lines file."""
    with reading(path, f'JSON Lines, each with "text" and "{label}"') as text:
        rows = [json.loads(line) for line in text.split("\n") if line.strip()]
        return [(row["text"].strip(), row[label]) for row in rows]
