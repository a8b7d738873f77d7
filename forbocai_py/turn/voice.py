"""An agent's use of the language model: its conversation window, its warm cache and its lines."""

import itertools
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ..cortex.engine import Sampling
from ..cortex.job import Client, Job
from ..cortex.language import LanguageModel
from ..cortex.runtime import Runtime
from ..memory.store import MemoryStore
from ..protocol.definitions import AgentSpec
from ..protocol.messages import Memory, Priority
from .exchanges import MEMORY_TYPE, Exchange
from .prompt import PROMPTED_SAMPLES, REPLY_TOKENS, Fitted, Prompter, Scene

_RECALLED = 3
# The share of the timeout that reading may take. The rest absorbs a busy moment.
_READING_SHARE = 0.55
# Kept free for the next turn's memories, line and reply.
_TURN_TOKENS = 200
_TEMPERATURE = 0.5
_LINE_END = re.compile('["\u201c\u201d\n]')
_SENTENCE_END = re.compile(r"(?<!\bMr)(?<!\bMrs)(?<!\bDr)(?<!\bSt)(?<![.\d])[.!?]+(?=\s|$)")
_ENOUGH_WORDS = 12


class Speech(NamedTuple):
    """A line on its way. `dropped` counts the older exchanges that have just left the prompt."""

    job: Job
    fitted: Fitted
    dropped: int
    words: Iterator[str]


def spoken_part(output: str, sentences: int) -> tuple[str, bool]:
    """Return what can be said of a model's output so far, and whether the line is over."""
    line, *rest = _LINE_END.split(output.lstrip(), maxsplit=1)
    for count, end in enumerate(_SENTENCE_END.finditer(line), 1):
        said = line[: end.end()]
        if count >= sentences or len(said.split()) >= _ENOUGH_WORDS:
            return said, True
    return line.rstrip(), bool(rest)


class Voice:
    """The window and the cache are disposable: both are rebuilt from the agent's memories."""

    def __init__(
        self, spec: AgentSpec, runtime: Runtime, memory: MemoryStore, client: Client
    ) -> None:
        self._spec = spec
        self._runtime = runtime
        self._memory = memory
        self._client = client
        self._prompter: Prompter | None = None
        self._fallbacks = itertools.cycle(spec.persona.fallback_lines or ["..."])
        self._samples = itertools.cycle(spec.persona.sample_lines or [""])
        self._recalled = min(_RECALLED, spec.memory.max_context_window)
        self._window_start = self._dropped = 0

    def fallback(self) -> str:
        """Return a line for when the model gives none."""
        return next(self._fallbacks)

    def sample(self) -> str:
        """Return one of the designer's sample lines, or ""."""
        return next(self._samples)

    def forget(self) -> None:
        """Start the window afresh, after the agent's memories were replaced."""
        self._window_start = self._dropped = 0

    def recall(self, text: str, speaker: str, skip: int | None) -> list[Memory]:
        """Return the weightiest memory of the speaker, and those that match `text`."""
        about = [
            m for name in {speaker, "player"} - {""} for m in self._memory._weightiest(name, 2)
        ]
        about.sort(key=lambda memory: (-memory.score, -memory.id))
        known = {skip, *(memory.id for memory in self._window())}
        matches = self._memory.recall(text, len(known) + self._recalled) if text.strip() else []
        about, matches = ([m for m in found if m.id not in known] for found in (about, matches))
        ranked = {memory.id: memory for memory in (*about[:1], *matches[:2], *about, *matches)}
        return list(ranked.values())[: self._recalled]

    def warm(self, *, evict: bool) -> None:
        """Compact the conversation if it has to be, and have the model read it while idle."""
        if language := self._runtime.language:
            standing = self._writer(language).standing(self._history(language))
            language.warm(self._client, standing, evict=evict)

    def speak(
        self, language: LanguageModel, scene: Scene, priority: Priority, sentences: int
    ) -> Speech:
        """Start a line."""
        scheduler, timeouts = language.scheduler, self._runtime.settings
        history = self._history(language)
        seconds = min(timeouts.timeout_ms, timeouts.deadline_ms or timeouts.timeout_ms) / 1000
        budget = scheduler.reading_speed * seconds * _READING_SHARE - scheduler.backlog()
        if language.engine.scripted:
            budget, sentences = float("inf"), 0
        cached = scheduler.cached(self._client.sequence)
        fitted = self._writer(language).fit(history, scene, cached, budget)
        samples = self._spec.persona.sample_lines[:PROMPTED_SAMPLES]
        sampling = Sampling(
            max_tokens=REPLY_TOKENS if sentences else language.engine.context_tokens,
            temperature=_TEMPERATURE,
            spoken=True,
            avoid=" ".join([*samples, *(each.said for each in history[-2:]), scene.opening]),
        )

        def cut(output: str) -> tuple[str, bool]:
            return spoken_part(output, sentences) if sentences else (output, False)

        job = language.generate(
            self._client, fitted.prompt, sampling, timeouts, priority, lambda text: cut(text)[1]
        )
        dropped, self._dropped = self._dropped, 0
        return Speech(job, fitted, dropped, _words(job, scene.opening, cut, sampling.max_tokens))

    def _writer(self, language: LanguageModel) -> Prompter:
        if self._prompter is None or self._prompter.engine is not language.engine:
            self._prompter = Prompter(self._spec.persona, language.engine)
        return self._prompter

    def _window(self) -> list[Memory]:
        most = self._spec.memory.max_context_window - self._recalled
        latest = self._memory._latest(MEMORY_TYPE, most + 1)
        window = [m for m in latest if m.id >= self._window_start and Exchange.of(m).said]
        return self._halve(window) if len(window) > most else window

    def _history(self, language: LanguageModel) -> list[Exchange]:
        """Return the window's exchanges, without the oldest if the context would overflow."""
        engine, window = language.engine, self._window()
        room = max(engine.context_tokens - _TURN_TOKENS, engine.context_tokens * 2 // 3)
        while True:
            history = [Exchange.of(memory) for memory in window]
            standing = self._writer(language).standing(history)
            if not window or len(engine.encode(standing, None).tokens) <= room:
                return history
            window = self._halve(window)

    def _halve(self, window: list[Memory]) -> list[Memory]:
        """Drop many exchanges at once, as each drop makes the model read the rest again."""
        gone = len(window) - len(window) // 2
        self._window_start = window[gone - 1].id + 1
        self._dropped += gone
        return window[gone:]


def _words(
    job: Job, opening: str, cut: Callable[[str], tuple[str, bool]], most_tokens: int
) -> Iterator[str]:
    """Yield the line as it grows. The opening waits for the model, so that no gap follows it."""
    output = shown = ""
    over = False
    for chunk in job.chunks():
        output += chunk
        part, over = cut(output)
        line = f"{opening} {part}".strip() if part else ""
        if len(line) > len(shown):
            yield line[len(shown) :]
            shown = line
    if not job.error and opening and not shown:
        yield opening
    elif not job.error and not over and job.generated >= most_tokens:
        yield "..."
