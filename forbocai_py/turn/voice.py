"""An agent's use of the language model: its conversation window, its warm cache and its lines."""

import itertools
import math
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..cortex.engine import Sampling
from ..cortex.job import Client, Job
from ..cortex.language import LanguageModel
from ..cortex.runtime import Runtime
from ..logic.refusals import DEFLECTED, phrase
from ..logic.safety import Guard
from ..memory.store import MemoryStore
from ..protocol import tongues
from ..protocol.definitions import AgentSpec
from ..protocol.errors import ForbocError
from ..protocol.messages import PRIORITY_RANK, Memory, Priority
from ..protocol.words import SENTENCE_END
from . import aims
from .answers import news
from .censor import Censor
from .exchanges import MEMORY_TYPE, Exchange
from .knowledge import Knowledge, Recalled
from .plan import Plan
from .prompt import PROMPTED_SAMPLES, REPLY_TOKENS, Budget, Fitted, Prompter, Scene
from .wording import LINE_END

# The shares of the timeout that reading should take, and may. The rest absorbs a busy moment.
_READING_SHARES = (0.55, 0.72)
# Kept free for the next turn's memories, line and reply.
_TURN_TOKENS = 200
# What an ordinary turn adds to the prompt, with the margin above.
_LEAST_TOKENS = 80
_TEMPERATURE = 0.5
_ENOUGH_WORDS = 12
_STARTS_OFFERED = 2
_UNHURRIED = Budget(math.inf, math.inf)


class Speech(NamedTuple):
    """A line on its way. `dropped` counts the older exchanges that have just left the prompt."""

    job: Job
    fitted: Fitted
    dropped: int
    words: Iterator[str]


def spoken_part(output: str, sentences: int) -> tuple[str, bool]:
    """Return what can be said of a model's output so far, and whether the line is over."""
    line, *rest = LINE_END.split(output.lstrip(), maxsplit=1)
    for count, end in enumerate(SENTENCE_END.finditer(line), 1):
        said = line[: end.end()]
        # "2." may become "2.5".
        if said == line and said[-2:-1].isdigit() and not rest:
            break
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
        deflections = [line for line in spec.safety.deflection_lines if line.strip()]
        self._deflections = itertools.cycle(
            deflections or [phrase(DEFLECTED, spec.persona.phrases)]
        )
        self.guard = Guard(spec.safety, [text for each in spec.actions for text in each.examples])
        self.knowledge = Knowledge(spec, runtime, memory)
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

    def deflection(self) -> str:
        """Return the answer to a line that is not listened to."""
        return next(self._deflections)

    def language(self) -> LanguageModel | None:
        """Return the model, if there is one and it speaks the agent's language."""
        spoken = map(tongues.language, self._runtime.settings.languages)
        return self._runtime.language if tongues.language(self._spec.locale) in spoken else None

    def is_weak(self) -> bool:
        """Whether this device has no model for the agent, or one too slow to answer in time."""
        language = self.language()
        if language is None:
            return self._runtime.language_settled.is_set()
        return not language.engine.scripted and self._readable(language) < _LEAST_TOKENS

    def recall(self, text: str, speaker: str, skip: int | None) -> Recalled:
        """Return what the agent knows about `text`."""
        return self.knowledge.recall(text, speaker, [skip, *(each.id for each in self.window())])

    def warm(self, *, evict: bool, speaker: str | None = None) -> None:
        """Compact the conversation if it has to be, and have the model read it while idle.

        It reads on into the weightiest memories of `speaker`, who is by default the last one.
        """
        language = self.language()
        if language and (evict or language.scheduler.has_room(self._client.sequence)):
            history, writer = self._history(language), self._writer(language)
            if speaker is None:
                speaker = history[-1].speaker if history else ""
            tokens = writer.likely(history, self.recall("", speaker, None).prompted, speaker)
            language.warm(self._client, tokens, writer.persona, soon=evict)

    def read_ahead(self, language: LanguageModel, scene: Scene, plan: Plan, *, whole: bool) -> None:
        """Have the model read the prompt that `speak` would make, or as far as the line goes."""
        history, writer = self._history(language), self._writer(language)
        scene = _staged(scene, plan, language)
        if whole:
            tokens = writer.fit(history, scene, [], _UNHURRIED).prompt.tokens
        else:
            tokens = writer.unfinished(history, scene)
        language.warm(self._client, tokens, writer.persona, soon=True)

    def speak(
        self, language: LanguageModel, scene: Scene, plan: Plan, priority: Priority
    ) -> Speech | None:
        """Start a line. Return None if it would be late, and the plan has words of its own.

        A line of low priority is dropped while the model has others to say.
        """
        scheduler, timeouts, rank = (
            language.scheduler,
            self._runtime.settings,
            PRIORITY_RANK[priority],
        )
        if priority == "low" and scheduler.is_taken(rank):
            if plan.plain:
                return None
            cause = "The model is busy with conversations."
            raise ForbocError("interrupted", cause, "Nothing needs doing.")
        history, writer = self._history(language), self._writer(language)
        scene, sequence = _staged(scene, plan, language), self._client.sequence
        if language.engine.scripted:
            budget = _UNHURRIED
            sampling = Sampling(
                language.engine.context_tokens,
                veto=lambda text, _ending: self.guard.has_blocked_word(text),
            )
        else:
            readable, backlog = self._readable(language), scheduler.backlog(sequence, rank)
            budget = Budget(*(readable * share - backlog for share in _READING_SHARES))
            sampling = self._sampling(scene, plan, history)
        cached = scheduler.slots.cached(sequence, () if self._client.adapter else writer.persona)
        fitted = writer.fit(history, scene, cached, budget)
        if fitted.unread > budget.most and (plan.written or plan.fact) and plan.plain:
            return None

        def cut(output: str) -> tuple[str, bool]:
            if language.engine.scripted:
                return output, False
            # In a second sentence, a small model strays from what the first has settled.
            settled = plan.written or plan.fact or plan.aim in (aims.AGREE, aims.REFUSE)
            return spoken_part(output, 1 if settled or scene.thinking else 2)

        job = language.generate(
            self._client,
            fitted.prompt,
            sampling,
            timeouts,
            priority,
            lambda text: cut(text)[1],
            writer.persona,
        )
        dropped, self._dropped = self._dropped, 0
        return Speech(job, fitted, dropped, _words(job, scene.opening, cut, sampling.spoken))

    def window(self) -> list[Memory]:
        """Return the latest exchanges, which the prompt has as a conversation."""
        most = self._spec.memory.max_context_window - self.knowledge.most
        latest = filter(self.knowledge.is_open, self._memory._latest(MEMORY_TYPE, most + 1))
        window = [m for m in latest if m.id >= self._window_start and Exchange.of(m).said]
        return self._halve(window) if len(window) > most else window

    def censor(self, scene: Scene, plan: Plan, history: list[Exchange]) -> Censor:
        """Return what a model's words for `plan` are put to."""
        persona, now = self._spec.persona, scene.exchange
        samples = persona.sample_lines[:PROMPTED_SAMPLES]
        said = [each.said for each in history[-3:]]
        # Saying yes or no to a request may use its words.
        earlier = [*samples, plan.written, "" if plan.starts else now.heard, *said]
        heard = " ".join(f"{each.heard} {each.scene} {each.speaker}" for each in (*history, now))
        known = " ".join(
            [persona.description, *samples, plan.written, *(m.text for m in scene.memories)]
        )
        # A player's numbers may not be said back, or "Five gold?" would set the price.
        chatting = plan.aim in (aims.CHAT, aims.LISTEN) and not plan.written
        facts = (m.text for m in scene.memories if chatting and m.type in ("knowledge", "lore"))
        stated = " ".join([plan.fact, *plan.starts, now.scene, *scene.tone, *scene.notes, *facts])
        return Censor(
            self.guard, persona.display_name, heard, known, stated, earlier, plan.aim.barred
        )

    def _sampling(self, scene: Scene, plan: Plan, history: list[Exchange]) -> Sampling:
        censor, now = self.censor(scene, plan, history), scene.exchange
        samples = self._spec.persona.sample_lines[:PROMPTED_SAMPLES]
        said = [each.said for each in history[-3:]]
        fresh = [s for s in plan.aim.starts if not any(line.startswith(s) for line in said[-1:])]
        english = tongues.language(self._spec.locale) == "en"
        return Sampling(
            max_tokens=REPLY_TOKENS,
            temperature=_TEMPERATURE / 2 if plan.fact else _TEMPERATURE,
            spoken=True,
            avoid="" if plan.fact else " ".join([*samples, *said[-2:], plan.written]),
            starts=plan.starts or _some(fresh if english else [], f"{now.heard}{said}"),
            favoured=news(plan.fact, plan.question) or plan.topic,
            veto=censor if english else censor.in_any_language,
        )

    def _readable(self, language: LanguageModel) -> float:
        return language.scheduler.reading_speed * self._runtime.settings.first_word_seconds

    def _writer(self, language: LanguageModel) -> Prompter:
        if self._prompter is None or self._prompter.engine is not language.engine:
            self._prompter = Prompter(self._spec.persona, language.engine)
        return self._prompter

    def _history(self, language: LanguageModel) -> list[Exchange]:
        """Return the window's exchanges, without the oldest if the context would overflow."""
        engine, window = language.engine, self.window()
        room = max(engine.context_tokens - _TURN_TOKENS, engine.context_tokens * 2 // 3)
        while True:
            history = [Exchange.of(memory) for memory in window]
            if not window or len(self._writer(language).standing(history)) <= room:
                return history
            window = self._halve(window)

    def _halve(self, window: list[Memory]) -> list[Memory]:
        """Drop many exchanges at once, as each drop makes the model read the rest again."""
        gone = len(window) - len(window) // 2
        self._window_start = window[gone - 1].id + 1
        self._dropped += gone
        return window[gone:]


def _staged(scene: Scene, plan: Plan, language: LanguageModel) -> Scene:
    if language.engine.scripted:
        return replace(scene, fact=plan.fact)
    return replace(scene, fact=plan.fact, opening=plan.written, afterword=plan.afterword)


def _some(starts: Sequence[str], seed: str) -> list[str]:
    """Given all the ways to start, a model picks its favourite every time."""
    return random.Random(seed).sample(starts, min(len(starts), _STARTS_OFFERED))


def _words(
    job: Job, opening: str, cut: Callable[[str], tuple[str, bool]], closing: bool
) -> Iterator[str]:
    """Yield the line as it grows, the opening at once."""
    output, shown = "", opening
    yield opening
    for chunk in job.chunks():
        output += chunk
        part, _over = cut(output)
        line = f"{opening} {part}".strip() if part else ""
        if len(line) > len(shown):
            yield line[len(shown) :]
            shown = line
    if (
        not job.error
        and closing
        and shown != opening
        and not shown.rstrip("'").endswith((".", "!", "?"))
    ):
        yield "."
