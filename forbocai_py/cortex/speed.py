"""Time the models on this machine, and tell which of them are in time."""

import hashlib
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from ..protocol.base import Model
from ..protocol.errors import ForbocError, file_errors
from . import catalogue, machine
from .cortex import Cortex
from .job import Timeouts
from .runtime import Settings
from .threads import default_threads

# About as many tokens as a turn adds to what the model has already read.
_TURN = (
    "A traveller came to the gate at dusk and asked the guard for the way to the inn, the price "
    "of a bed and news of the road to the north. Describe the guard's answer in many words."
)
_REPLY_TOKENS = 16
# The rest of the timeout is for a busy game and for other speakers.
_TIMEOUT_SHARE = 0.6
# Slower than this, words come more slowly than players read them.
_LEAST_SPEED = 6


class Speed(Model):
    """One model's speed. If it is not `measured`, it is scaled by size from one that is."""

    name: str
    first_word_ms: float
    tokens_per_second: float
    measured: bool
    fits: bool = False
    recommended: bool = False


def has_room(size: int) -> bool:
    """Say whether a model of `size` bytes leaves enough memory for everything else."""
    return size < machine.available_memory() // 2


def survey(settings: Settings, starting: Callable[[str], None]) -> list[Speed]:
    """Time each downloaded model, and recommend the largest that would be in time."""
    models = catalogue.list_models()
    timed: dict[int, Speed] = {}
    for model in models:
        if model.cached and has_room(model.size):
            starting(model.name)
            timed[model.size] = _measure(model.name, settings, Timeouts(timeout_ms=600_000))
    if not timed:
        raise ForbocError("model_not_cached", "There is no model to time.", "Download one first.")
    speeds = []
    for model in models:
        size = min(timed, key=lambda other: abs(other - model.size))
        first = timed[size].first_word_ms * model.size / size
        rate = timed[size].tokens_per_second * size / model.size
        speeds.append(
            Speed(
                name=model.name,
                first_word_ms=first,
                tokens_per_second=rate,
                measured=size == model.size,
                fits=_in_time(first, rate, settings) and has_room(model.size),
            )
        )
    best = next((speed for speed in reversed(speeds) if speed.fits), speeds[0])
    return [speed.model_copy(update={"recommended": speed is best}) for speed in speeds]


def runs_in_time(path: Path, settings: Settings) -> bool:
    """Say whether a model fits in memory now, and was in time when it was first timed here."""
    with file_errors(path):
        file = path.stat()
    if not has_room(file.st_size):
        return False
    how = (settings.threads or default_threads(), settings.gpu_layers, settings.first_word_seconds)
    key = hashlib.sha256(repr((str(path), file.st_size, file.st_mtime_ns, how)).encode())
    note = catalogue.cache_folder() / "speeds" / key.hexdigest()[:32]
    with suppress(OSError, KeyError):
        return {b"yes": True, b"no": False}[note.read_bytes()]
    # A slow machine is kept waiting no longer than it takes to tell.
    longest = settings.timeout_ms + 1000 * _REPLY_TOKENS / _LEAST_SPEED
    patience = Timeouts(timeout_ms=longest, deadline_ms=longest)
    try:
        speed = _measure(str(path), settings, patience)
        in_time = _in_time(speed.first_word_ms, speed.tokens_per_second, settings)
    except ForbocError as error:
        if error.code != "timeout":
            raise
        in_time = False
    with suppress(OSError):
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_bytes(b"yes" if in_time else b"no")
    return in_time


def _in_time(first_word_ms: float, tokens_per_second: float, settings: Settings) -> bool:
    allowed = 1000 * settings.first_word_seconds * _TIMEOUT_SHARE
    return first_word_ms <= allowed and tokens_per_second >= _LEAST_SPEED


def _measure(name: str, settings: Settings, patience: Timeouts) -> Speed:
    with Cortex.init(
        name,
        embedding_model=None,
        threads=settings.threads,
        cache_mb=1,
        gpu_layers=settings.gpu_layers,
        timeout_ms=patience.timeout_ms,
        deadline_ms=patience.deadline_ms,
    ) as cortex:
        began = time.perf_counter()
        reply = cortex.complete(_TURN, max_tokens=_REPLY_TOKENS)
        times = [time.perf_counter() for _chunk in reply]
        if reply.error or len(times) < 2:
            code = "timeout" if reply.error == "timeout" else "inference_failed"
            raise ForbocError(code, f"{name} gave no words to time.", "Try again.")
        return Speed(
            name=name,
            first_word_ms=(times[0] - began) * 1000,
            tokens_per_second=(len(times) - 1) / (times[-1] - times[0]),
            measured=True,
        )
