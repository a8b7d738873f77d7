"""Time the models on this machine, and recommend one."""

import time
from collections.abc import Callable

from ..protocol.base import Model
from ..protocol.errors import ForbocError
from . import catalogue, machine
from .cortex import Cortex
from .runtime import Settings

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


def survey(settings: Settings, starting: Callable[[str], None]) -> list[Speed]:
    """Time each downloaded model, and recommend the largest that would be in time."""
    models = catalogue.list_models()
    timed: dict[int, Speed] = {}
    for model in models:
        if model.cached and model.size < machine.available_memory() // 2:
            starting(model.name)
            timed[model.size] = _measure(model.name, settings.threads)
    if not timed:
        raise ForbocError("model_not_cached", "There is no model to time.", "Download one first.")
    speeds = []
    for model in models:
        size = min(timed, key=lambda other: abs(other - model.size))
        first = timed[size].first_word_ms * model.size / size
        rate = timed[size].tokens_per_second * size / model.size
        fits = first <= settings.timeout_ms * _TIMEOUT_SHARE and rate >= _LEAST_SPEED
        speeds.append(
            Speed(
                name=model.name,
                first_word_ms=first,
                tokens_per_second=rate,
                measured=size == model.size,
                fits=fits and model.size < machine.available_memory() // 2,
            )
        )
    best = next((speed for speed in reversed(speeds) if speed.fits), speeds[0])
    return [speed.model_copy(update={"recommended": speed is best}) for speed in speeds]


def _measure(name: str, threads: int) -> Speed:
    with Cortex.init(
        name, embedding_model=None, threads=threads, cache_mb=1, timeout_ms=600_000
    ) as cortex:
        began = time.monotonic()
        reply = cortex.complete(_TURN, max_tokens=_REPLY_TOKENS)
        times = [time.monotonic() for _chunk in reply]
        if reply.error or len(times) < 2:
            raise ForbocError("inference_failed", f"{name} gave no words to time.", "Try again.")
        return Speed(
            name=name,
            first_word_ms=(times[0] - began) * 1000,
            tokens_per_second=(len(times) - 1) / (times[-1] - times[0]),
            measured=True,
        )
