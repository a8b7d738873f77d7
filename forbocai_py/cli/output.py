"""Write to the terminal. Results go to stdout; progress and errors go to stderr."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from rich import progress as bars
from rich.console import Console

from ..cortex.library import OnProgress, Progress

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_STAGES = {"download": "Downloading", "convert": "Converting", "load": "Loading"}


def console(*, stderr: bool = False) -> Console:
    """Return a console that takes no text for markup."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def show(text: str, style: str | None = None, *, end: str = "\n", stderr: bool = False) -> None:
    """Write `text`, with no markup."""
    console(stderr=stderr).out(plain(text), style=style, end=end)


def show_labelled(lines: Mapping[str, object], *, stderr: bool = False) -> None:
    """Write each value that is not empty after its label, on one line."""
    for label, text in lines.items():
        if text:
            # A stranger's line break must not pass for a line of ours.
            show(f"{label + ':':11}{' '.join(str(text).split())}", stderr=stderr)


def plain(text: str) -> str:
    """Return `text` without the characters that would steer the terminal."""
    return _CONTROL.sub("", text)


def show_error(code: str, message: str) -> None:
    """Write an error's code, then its cause and remedy."""
    show(f"{code}: ", "bold red", end="", stderr=True)
    show(message, stderr=True)


def size(count: int) -> str:
    """Return a number of bytes as people write it."""
    return f"{count / 1e9:,.1f} GB" if count >= 1e9 else f"{count / 1e6:,.0f} MB"


@contextmanager
def model_progress() -> Iterator[OnProgress]:
    """Yield a callback that shows how far a model has come: a bar, or lines in a log."""
    target = console(stderr=True)
    if not target.is_interactive:
        yield _progress_lines()
        return
    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TextColumn("{task.fields[amount]}"),
        bars.TimeRemainingColumn(),
    )
    with bars.Progress(*columns, console=target, transient=True, redirect_stdout=False) as display:
        tasks: dict[str, bars.TaskID] = {}

        def report(step: Progress) -> None:
            title = _title(step)
            if title not in tasks:
                for earlier in tasks.values():
                    display.update(earlier, visible=False)
                tasks[title] = display.add_task(title, total=step.total or None, amount="")
            amount = f"{size(step.done)} of {size(step.total)}" if step.total else ""
            display.update(tasks[title], completed=step.done, amount=amount)

        yield report


def _progress_lines() -> OnProgress:
    written: set[str] = set()

    def report(step: Progress) -> None:
        line = _title(step)
        if step.total:
            line += f": {step.done * 10 // step.total * 10}% of {size(step.total)}"
        if line not in written:
            written.add(line)
            show(line, stderr=True)

    return report


def _title(step: Progress) -> str:
    return f"{_STAGES[step.stage]} {step.model}"
