"""`forbocai doctor`: run each check, and say what to do about those that fail."""

from collections.abc import Callable
from typing import NamedTuple

import typer

from ..protocol.errors import ForbocError
from . import checks
from .output import show

_STYLES = {"ok": "green", "skipped": "dim", "warning": "yellow", "FAILED": "bold red"}
_STATUS_WIDTH = 9
_NAME_WIDTH = 12


class _Check(NamedTuple):
    name: str
    run: Callable[[], str | None]
    needed: bool = True


_CHECKS = (
    _Check("Python", checks.python),
    _Check("CPU", checks.cpu),
    _Check("Memory", checks.memory),
    _Check("llama.cpp", checks.llama_cpp),
    _Check("SQLite", checks.sqlite),
    _Check("Cache", checks.cache),
    _Check("Models", checks.models, needed=False),
    # The library and this command work without it.
    _Check("Godot", checks.godot, needed=False),
    _Check("Generation", checks.generation),
)


def doctor() -> None:
    """Check that this machine can run NPCs. Nothing is downloaded."""
    failed = False
    for check in _CHECKS:
        status, lines = _outcome(check)
        show(status.ljust(_STATUS_WIDTH), _STYLES[status], end="")
        show(check.name.ljust(_NAME_WIDTH) + f"\n{' ' * (_STATUS_WIDTH + _NAME_WIDTH)}".join(lines))
        failed |= status == "FAILED"
    if failed:
        raise typer.Exit(1)


def _outcome(check: _Check) -> tuple[str, list[str]]:
    try:
        finding = check.run()
    except ForbocError as error:
        lines = [f"{error.code}: {error.cause}", error.remedy]
    except Exception as error:
        # A broken installation can fail in any way, and the later checks should still run.
        lines = [repr(error), "Install ForbocAI again."]
    else:
        return ("skipped", ["No model is cached."]) if finding is None else ("ok", [finding])
    return "FAILED" if check.needed else "warning", lines
