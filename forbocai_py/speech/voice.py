"""An agent's use of the language model: its conversation window, its warm cache and its lines."""

import itertools
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from ..answers.knowledge import Knowledge, Recalled
from ..cortex.adapters import SPEAKER
from ..cortex.engine import Sampling
from ..cortex.job import Client, Job
from ..cortex.language import LanguageModel
from ..cortex.runtime import Runtime
from ..logic.refusals import DEFLECTED, phrase
from ..logic.safety import Guard
from ..memory.exchanges import MEMORY_TYPE, Exchange
from ..memory.store import MemoryStore
from ..protocol import tongues
from ..protocol.definitions import AgentSpec
from ..protocol.errors import ForbocError
from ..protocol.messages import PRIORITY_RANK, Memory, Priority
from ..protocol.wording import LINE_END
from ..protocol.words import SENTENCE_END
from ..protocol.words import words as words_of
from . import grounding, script_prompt
from .censor import Censor
from .plan import Aim
from .prompt import PROMPTED_SAMPLES, REPLY_TOKENS, ChatPrompter
from .scene import Budget, Fitted, Prompter, Scene

# The shares of the timeout that reading should take, and may. The rest absorbs a busy moment.
_READING_SHARES = (0.55, 0.72)
# Kept free for the next turn's memories, line and reply.
_TURN_TOKENS = 200
# What an ordinary turn adds to the prompt, with the margin above.
_LEAST_TOKENS = 80
_TEMPERATURE = 0.5
_ENOUGH_WORDS = 12
# A model without our tuning cannot be trusted to agree, refuse or admit that it does not know.
_UNTUNED_AIMS = (Aim.ADD, Aim.ANSWER, Aim.CHAT, Aim.CANNOT, Aim.SAY, Aim.THINK)
_CONVERSING = (Aim.CHAT, Aim.CANNOT)
# A term with any other character is beyond a small model, or barred from its speech.
_COPIABLE = re.compile(r"[A-Za-z0-9 .,'-]*")
_UNHURRIED = Budget(math.inf, math.inf)


class Speech(NamedTuple):
    """A line on its way. `dropped` counts the older exchanges that have just left the prompt."""

    job: Job
    fitted: Fitted
    dropped: int
    words: Iterator[str]
    scripted: bool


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
            language.warm(self._served(language), tokens, writer.persona, soon=evict)

    def words_it(self, language: LanguageModel, scene: Scene) -> bool:
        """Whether the line is for the model, and is not said as it is written."""
        plan = scene.plan
        if language.engine.scripted:
            return True
        if not all(map(_COPIABLE.fullmatch, plan.terms)) or plan.aim == Aim.WRITTEN:
            return False
        return self._is_tuned(language) or plan.aim in _UNTUNED_AIMS or not plan.plain

    def read_ahead(self, language: LanguageModel, scene: Scene, *, whole: bool) -> None:
        """Have the model read the prompt that `speak` would make, or as far as the line goes."""
        history, writer = self._history(language), self._writer(language)
        scene = _staged(scene, language)
        if whole:
            tokens = writer.fit(history, scene, [], _UNHURRIED).prompt.tokens
        else:
            tokens = writer.unfinished(history, scene)
        language.warm(self._served(language), tokens, writer.persona, soon=True)

    def speak(self, language: LanguageModel, scene: Scene, priority: Priority) -> Speech | None:
        """Start a line. Return None if it would be late, and the plan has words of its own.

        A line of low priority is dropped while the model has others to say.
        """
        scheduler, rank, plan = language.scheduler, PRIORITY_RANK[priority], scene.plan
        if priority == "low" and scheduler.is_taken(rank):
            if plan.plain:
                return None
            cause = "The model is busy with conversations."
            raise ForbocError("interrupted", cause, "Nothing needs doing.")
        history, writer = self._history(language), self._writer(language)
        scene, sequence = _staged(scene, language), self._client.sequence
        scripted, tuned = language.engine.scripted, self._is_tuned(language)
        if scripted:
            budget = _UNHURRIED
            sampling = Sampling(
                language.engine.context_tokens,
                veto=lambda text, _ending: self.guard.has_blocked_word(text),
            )
        else:
            readable, backlog = self._readable(language), scheduler.backlog(sequence, rank)
            budget = Budget(*(readable * share - backlog for share in _READING_SHARES))
            sampling = self._sampling(scene, history, tuned)
        cached = scheduler.slots.cached(sequence, () if self._client.adapter else writer.persona)
        fitted = writer.fit(history, scene, cached, budget)
        if fitted.unread > budget.most and plan.plain and plan.aim != Aim.CHAT:
            return None

        def cut(output: str) -> tuple[str, bool]:
            if scripted:
                return output, False
            if tuned:
                line, over = grounding.first_clause(output, plan)
                if plan.aim in _CONVERSING:
                    name = self._spec.persona.display_name
                    line = grounding.without_echo(line, over, scene.exchange.heard, name)
                return line, over
            # In a second sentence, a small model strays from what the first has settled.
            return spoken_part(output, 2 if plan.aim == Aim.CHAT else 1)

        job = language.generate(
            self._served(language),
            fitted.prompt,
            sampling,
            self._runtime.settings,
            priority,
            lambda text: cut(text)[1],
            writer.persona,
        )
        # The script never had those exchanges.
        dropped, self._dropped = 0 if tuned else self._dropped, 0
        if tuned and plan.aim in grounding.CHECKED and plan.plain:
            words = _checked(job, scene)
        else:
            words = _words(job, scene.opening, cut, sampling.spoken)
        return Speech(job, fitted, dropped, words, scripted)

    def window(self) -> list[Memory]:
        """Return the latest exchanges, which the prompt has as a conversation."""
        most = self._spec.memory.max_context_window - self.knowledge.most
        latest = filter(self.knowledge.is_open, self._memory._latest(MEMORY_TYPE, most + 1))
        window = [m for m in latest if m.id >= self._window_start and Exchange.of(m).said]
        return self._halve(window) if len(window) > most else window

    def censor(self, scene: Scene, history: list[Exchange]) -> Censor:
        """Return what a model's words for `scene` are put to."""
        persona, now, plan = self._spec.persona, scene.exchange, scene.plan
        samples = persona.sample_lines[:PROMPTED_SAMPLES]
        earlier = [*samples, scene.opening, now.heard, *(each.said for each in history[-3:])]
        heard = " ".join(
            f"{each.heard} {each.scene} {each.speaker} {each.said}" for each in (*history, now)
        )
        known = " ".join([persona.description, *samples, *(m.text for m in scene.memories)])
        # A player's numbers may not be said back, or "Five gold?" would set the price.
        content = "" if plan.aim in (Aim.ADD, Aim.CHAT) else plan.content
        own = persona.description * (plan.aim == Aim.CHAT)
        stated = " ".join([content, now.scene, own, *plan.notes])
        stale = words_of(history[-1].said)[:3] if history and plan.aim == Aim.CHAT else []
        if plan.aim == Aim.SAY and not plan.plain:
            # Or it would read the instruction aloud.
            stale = words_of(plan.content)[:1]
        known += f" {scene.opening}"
        return Censor(self.guard, persona.display_name, heard, known, stated, earlier, stale)

    def _sampling(self, scene: Scene, history: list[Exchange], tuned: bool) -> Sampling:
        censor, plan = self.censor(scene, history), scene.plan
        temperature = _TEMPERATURE / 2 if plan.content and plan.aim != Aim.CHAT else _TEMPERATURE
        if tuned:
            return Sampling(
                script_prompt.REPLY_TOKENS, temperature / 2, spoken=True, veto=censor.strays
            )
        samples = self._spec.persona.sample_lines[:PROMPTED_SAMPLES]
        said = [each.said for each in history[-2:]]
        english = tongues.language(self._spec.locale) == "en"
        return Sampling(
            max_tokens=REPLY_TOKENS,
            temperature=temperature,
            spoken=True,
            avoid=" " if scene.fact else " ".join([*samples, *said, scene.opening, ""]),
            veto=censor if english else censor.in_any_language,
        )

    def _is_tuned(self, language: LanguageModel) -> bool:
        """A Soul's adapter takes the place of ours, which knows only English."""
        english = tongues.language(self._spec.locale) == "en"
        return language.tuned and english and self._client.adapter is None

    def _served(self, language: LanguageModel) -> Client:
        return replace(self._client, adapter=SPEAKER) if self._is_tuned(language) else self._client

    def _readable(self, language: LanguageModel) -> float:
        return language.scheduler.reading_speed * self._runtime.settings.first_word_seconds

    def _writer(self, language: LanguageModel) -> Prompter:
        if self._prompter is None or self._prompter.engine is not language.engine:
            kind = script_prompt.ScriptPrompter if self._is_tuned(language) else ChatPrompter
            self._prompter = kind(self._spec.persona, language.engine)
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


def _staged(scene: Scene, language: LanguageModel) -> Scene:
    """A scripted model says its line in place of a written one, and does not add to it."""
    if language.engine.scripted and scene.opening:
        return replace(scene, plan=replace(scene.plan, aim=Aim.WRITTEN))
    return scene


def _checked(job: Job, scene: Scene) -> Iterator[str]:
    """Yield the line once it is whole, or what stands in for it."""
    line, _over = grounding.first_clause("".join([*job.chunks(), "\n"]), scene.plan)
    if not job.error:
        yield grounding.checked(line, scene.plan, scene.exchange.heard)


def _words(
    job: Job, opening: str, cut: Callable[[str], tuple[str, bool]], closing: bool
) -> Iterator[str]:
    """Yield the line as it grows, the opening at once."""
    output, shown = "", opening
    yield opening
    for chunk in itertools.chain(job.chunks(), ["\n"] * closing):
        output += "" if job.error and chunk == "\n" else chunk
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
