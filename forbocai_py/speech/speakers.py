"""The four ways to say a planned line. A turn tries its speakers in order until one has spoken."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol, TypeVar

from ..cortex.engine import Message
from ..cortex.job import Stream
from ..cortex.language import LanguageModel
from ..memory.exchanges import Exchange
from ..protocol import tongues
from ..protocol.definitions import AgentSpec
from ..protocol.errors import ForbocError
from ..protocol.messages import Priority
from . import dictation, transcript
from .censor import Censor
from .plan import Aim, Plan
from .scene import Scene
from .voice import Speech, Voice

# "Hm." does not count as one of a line's sentences.
_INTERJECTION_CHARS = 10
_Stream = TypeVar("_Stream", bound=Stream)


class Turn(Protocol):
    """What a speaker needs of the turn that it speaks in. `said` is the line so far."""

    said: str

    def say(self, words: str) -> None:
        """Show `words` to the player."""

    def note(self, step: str = "", **fields: object) -> None:
        """Add to the Thought."""

    def prompted(self, prompt: Speech | Sequence[Message]) -> None:
        """Note what a model was given."""

    def generated(self, output: str) -> None:
        """Note all that the model has written so far."""

    def track(self, job: _Stream) -> _Stream:
        """Have `job` end if the turn is stopped."""

    def check(self) -> None:
        """Raise the reason that the turn was stopped, if it was."""

    def wait_while_paused(self) -> None:
        """Return once the game is not paused."""


class Speaker(Protocol):
    """Says a scene's line, or says nothing and so leaves it to the next."""

    def speak(self, scene: Scene, turn: Turn) -> None: ...


@dataclass
class WrittenSpeaker:
    """Says the plan's own words, or else what `instead` gives."""

    instead: Callable[[], str]

    def speak(self, scene: Scene, turn: Turn) -> None:
        turn.say(scene.plan.plain or self.instead())


@dataclass
class ScriptedSpeaker:
    """Says what the model gives, with nothing added."""

    voice: Voice
    language: LanguageModel
    priority: Priority

    def speak(self, scene: Scene, turn: Turn) -> None:
        try:
            self._speak(scene, turn)
        except ForbocError as error:
            turn.check()
            if error.code != "closed":
                raise
            turn.note("The model was switched off")

    def _speak(self, scene: Scene, turn: Turn) -> None:
        if (speech := self.voice.speak(self.language, scene, self.priority)) is None:
            turn.note("The model would have been late, so the line is said as it is written")
            turn.say(scene.plan.plain)
            return
        turn.track(speech.job)
        turn.prompted(speech)
        try:
            for words in speech.words:
                turn.say(words)
                turn.generated(speech.job.text)
        finally:
            speech.job.finish()
            turn.note(raw_output=speech.job.text)
        error = speech.job.error
        unheard = turn.said in ("", scene.opening) and not speech.scripted
        if error and error.code == "timeout" and unheard and scene.plan.plain:
            turn.note("The model was late, so the line is said as it is written")
            turn.say("" if turn.said else scene.plan.plain)
        elif error:
            raise error
        turn.check()
        if not turn.said:
            raise ForbocError("empty_reply", "The model said nothing.", "Try again.")


@dataclass
class LocalSpeaker(ScriptedSpeaker):
    """A real model on this device. It `thinks` first if the persona has an inner monologue."""

    thinks: bool

    def _speak(self, scene: Scene, turn: Turn) -> None:
        if self.thinks:
            scene = replace(scene, thought=self._thought(scene, turn))
        super()._speak(scene, turn)
        _complete(scene, turn)

    def _thought(self, scene: Scene, turn: Turn) -> str:
        speech = self.voice.speak(
            self.language, replace(scene, plan=Plan(Aim.THINK)), self.priority
        )
        if speech is None:
            return ""
        turn.track(speech.job)
        thought = "".join(speech.words)
        turn.check()
        if speech.job.error or not thought:
            return ""
        turn.note(f"Thought: {thought}", monologue=thought)
        return thought


@dataclass
class CloudSpeaker:
    """A server's model. If it is late where there is a `deadline`, the turn fails."""

    voice: Voice
    spec: AgentSpec
    generate: Callable[[Sequence[Message]], Stream]
    deadline: bool

    def speak(self, scene: Scene, turn: Turn) -> None:
        history = [Exchange.of(each) for each in self.voice.window()]
        messages = dictation.messages(self.spec, history, scene)
        try:
            stream = turn.track(self.generate(messages))
        except ForbocError as error:
            turn.note(f"The cloud was not asked to speak: {error.cause}")
            return
        turn.prompted(messages)
        opening = dictation.opening(scene)
        try:
            turn.say(opening)
            most = 1 if opening or scene.fact else 2
            self._vet(stream, self.voice.censor(scene, history), most, turn)
        finally:
            stream.finish()
            turn.note(raw_output=stream.text)
        turn.check()
        if failure := stream.error:
            turn.note(f"The cloud's line ended early: {failure.cause}")
            if failure.code == "timeout" and self.deadline and not turn.said:
                raise failure
        if turn.said:
            _complete(scene, turn)

    def _vet(self, stream: Stream, censor: Censor, most: int, turn: Turn) -> None:
        english = tongues.language(self.spec.locale) == "en"
        for words in transcript.sentences(stream, self.spec.persona.display_name):
            if censor.forbids(words, english=english):
                turn.note(f"Held back: {words}")
                return
            turn.wait_while_paused()
            if words not in turn.said:
                turn.say(f" {words}" if turn.said else words)
            turn.generated(stream.text)
            most -= len(words) > _INTERJECTION_CHARS
            if not most:
                return


def _complete(scene: Scene, turn: Turn) -> None:
    """Add the fact, if the model has talked around it."""
    if (
        scene.fact
        and turn.said != scene.fact
        and not scene.plan.is_met(turn.said, scene.exchange.heard)
    ):
        turn.note("The line left out the fact, so that was added")
        turn.say(f" {scene.fact}")
