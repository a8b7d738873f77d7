"""Deliver one turn's line: recall, plan, and have a speaker say it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from ..answers.knowledge import secrets_behind
from ..cortex.engine import Message
from ..cortex.job import Stream
from ..memory.exchanges import Exchange
from ..protocol.messages import Memory, Priority
from ..speech.plan import Aim
from ..speech.scene import Scene
from ..speech.speakers import CloudSpeaker, LocalSpeaker, ScriptedSpeaker, Speaker, WrittenSpeaker
from ..speech.voice import Speech
from .cue import Cue
from .decision import Decision
from .mind import Mind
from .queue import Ticket
from .staging import scene_for
from .trace import Trace

_Stream = TypeVar("_Stream", bound=Stream)


@dataclass
class Delivery:
    """The speakers' `Turn`. `show` gets the words as they come."""

    mind: Mind
    ticket: Ticket
    trace: Trace
    show: Callable[[str], None]
    said: str = ""
    _prompted: tuple[Memory, ...] = ()

    @property
    def secrets(self) -> list[str]:
        """The conditions of the secrets that the words so far may give away."""
        return secrets_behind(self.said, self._prompted)

    def speak(
        self, cue: Cue, decision: Decision, exchange: Exchange, priority: Priority, skip: int | None
    ) -> None:
        """Say the line, or nothing if there is neither a model nor a written line for it."""
        mind, voice = self.mind, self.mind.voice
        voice.knowledge.facts = mind.facts(decision.facts.context, cue)
        scene = scene_for(mind, cue, decision, exchange, skip)
        self._prompted = (*scene.memories, *voice.window())
        self.trace.recalled(list(scene.memories))
        found = scene.plan.content if scene.plan.aim == Aim.ANSWER else ""
        self.note(found and f"Found: {found}", found=found)
        self.note(f"Aimed to: {scene.plan.aim}", aim=scene.plan.aim.value)
        small_talk = cue.kind in ("line", "choice") and not exchange.did
        written = WrittenSpeaker(voice.sample if small_talk else str)
        for speaker in self._models(scene, priority, fixed=decision.fixed):
            speaker.speak(scene, self)
            if self.said:
                return
        self.note("" if voice.language() else "No model speaks here, so a written line is used")
        written.speak(scene, self)

    def _models(self, scene: Scene, priority: Priority, *, fixed: bool) -> Iterator[Speaker]:
        """Yield the models that may word the line: the server's, and then this device's."""
        mind, voice, runtime = self.mind, self.mind.voice, self.mind.runtime
        if scene.plan.aim not in (Aim.WRITTEN, Aim.REFUSE) and (remote := mind.remote_speech()):
            generate = partial(remote.generate, mind.client, runtime)
            yield CloudSpeaker(voice, mind.spec, generate, bool(runtime.settings.deadline_ms))
            self.ticket.wait(runtime.language_settled.is_set)
        if (language := voice.language()) and not fixed and voice.words_it(language, scene):
            if language.engine.scripted:
                yield ScriptedSpeaker(voice, language, priority)
            else:
                yield LocalSpeaker(voice, language, priority, mind.spec.persona.inner_monologue)

    def say(self, words: str) -> None:
        if words:
            self.check()
            self.said += words
            self.show(words)

    def note(self, step: str = "", **fields: object) -> None:
        self.trace.add(step, **fields)

    def prompted(self, prompt: Speech | Sequence[Message]) -> None:
        if isinstance(prompt, Speech):
            self.trace.prompted(prompt)
        else:
            self.trace.dictated(prompt)

    def generated(self, output: str) -> None:
        self.trace.generated(output, self.said)

    def track(self, job: _Stream) -> _Stream:
        return self.ticket.track(job)

    def check(self) -> None:
        self.ticket.check()

    def wait_while_paused(self) -> None:
        self.ticket.wait(lambda: not self.mind.client.stopwatch.held)
