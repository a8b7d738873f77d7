"""Say one turn's line: recall, plan, prompt, and stream."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from ..cortex.job import Stream
from ..cortex.language import LanguageModel
from ..protocol import tongues
from ..protocol.errors import ForbocError
from ..protocol.messages import Memory, Priority
from . import aims, answers, dictation, transcript
from .censor import Censor
from .cue import Cue
from .decision import Decision
from .exchanges import Exchange
from .knowledge import secrets_behind
from .mind import Mind
from .plan import Plan
from .prompt import Scene
from .queue import Ticket
from .remote import RemoteSpeech
from .staging import scene_for
from .trace import Trace
from .voice import Speech

# "Hm." does not count as one of a line's sentences.
_INTERJECTION_CHARS = 10


@dataclass
class Speaker:
    """`show` gets the words as they come. `secrets` are those that they may give away."""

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
        scene, planned = scene_for(mind, cue, decision, exchange, skip)
        self._prompted = (*scene.memories, *voice.window())
        self.trace.recalled(list(scene.memories))
        self.trace.add(f"Aimed to: {planned.aim.name}", aim=planned.aim.name)
        if not planned.aim.final and (remote := mind.remote_speech()):
            self._dictate(remote, scene, planned)
            if self.said:
                return
            self.ticket.wait(mind.runtime.language_settled.is_set)
        language = voice.language()
        scripted = language is not None and language.engine.scripted and not decision.exact
        if language and (scripted or not planned.aim.final):
            try:
                self._improvise(language, scene, planned, priority)
            except ForbocError as error:
                self.ticket.check()
                if error.code != "closed":
                    raise
                self.trace.add("The model was switched off")
            if self.said:
                return
        self.trace.add("" if language else "No model speaks here, so a written line is used")
        small_talk = cue.kind in ("line", "choice") and not exchange.did
        self._say(planned.plain or (voice.sample() if small_talk else ""))

    def _dictate(self, remote: RemoteSpeech, scene: Scene, planned: Plan) -> None:
        """Have the server's model speak. If it says nothing, the local one may."""
        mind, history = self.mind, [Exchange.of(each) for each in self.mind.voice.window()]
        messages = dictation.messages(mind.spec, history, scene, planned)
        try:
            stream = self.ticket.track(remote.generate(mind.client, mind.runtime, messages))
        except ForbocError as error:
            self.trace.add(f"The cloud was not asked to speak: {error.cause}")
            return
        self.trace.dictated(messages)
        opening = dictation.opening(planned)
        try:
            self._say(opening)
            censor = mind.voice.censor(scene, planned, history)
            self._vet(stream, censor, 1 if opening or planned.fact else 2)
        finally:
            stream.finish()
            self.trace.add(raw_output=stream.text)
        self.ticket.check()
        if failure := stream.error:
            self.trace.add(f"The cloud's line ended early: {failure.cause}")
            if failure.code == "timeout" and mind.runtime.settings.deadline_ms and not self.said:
                raise failure
        if self.said:
            self._complete(planned)

    def _vet(self, stream: Stream, censor: Censor, most: int) -> None:
        spec, stopwatch = self.mind.spec, self.mind.client.stopwatch
        english = tongues.language(spec.locale) == "en"
        for words in transcript.sentences(stream, spec.persona.display_name):
            if censor.forbids(words, english=english):
                self.trace.add(f"Held back: {words}")
                return
            self.ticket.wait(lambda: not stopwatch.held)
            if words not in self.said:
                self._say(f" {words}" if self.said else words)
            self.trace.generated(stream.text, self.said)
            most -= len(words) > _INTERJECTION_CHARS
            if not most:
                return

    def _improvise(
        self, language: LanguageModel, scene: Scene, planned: Plan, priority: Priority
    ) -> None:
        if self.mind.spec.persona.inner_monologue and not language.engine.scripted:
            scene = self._think(language, scene, priority)
        if (speech := self.mind.voice.speak(language, scene, planned, priority)) is None:
            self.trace.add("The model would have been late, so the line is said as it is written")
            self._say(planned.plain)
            return
        self._stream(speech)
        if not language.engine.scripted:
            self._complete(planned)

    def _think(self, language: LanguageModel, scene: Scene, priority: Priority) -> Scene:
        speech = self.mind.voice.speak(
            language, replace(scene, thinking=True), Plan(aims.CHAT), priority
        )
        if speech is None:
            return scene
        self.ticket.track(speech.job)
        thought = "".join(speech.words)
        self.ticket.check()
        if speech.job.error or not thought:
            return scene
        self.trace.add(f"Thought: {thought}", monologue=thought)
        return replace(scene, thought=thought)

    def _stream(self, speech: Speech) -> None:
        self.ticket.track(speech.job)
        self.trace.prompted(speech)
        try:
            for words in speech.words:
                self._say(words)
                self.trace.generated(speech.job.text, self.said)
        finally:
            speech.job.finish()
            self.trace.add(raw_output=speech.job.text)
        error = speech.job.error
        if error and error.code == "timeout" and self.said and not speech.job.text:
            self.trace.add("The model was late, so the written line stands alone")
        elif error:
            raise error
        self.ticket.check()
        if not self.said:
            raise ForbocError("empty_reply", "The model said nothing.", "Try again.")

    def _complete(self, planned: Plan) -> None:
        """Add the fact, if the model has talked around it."""
        if planned.fact and not answers.states(self.said, planned.fact, planned.question):
            self.trace.add("The line left out the fact, so that was added")
            self._say(f" {planned.fact}")

    def _say(self, words: str) -> None:
        if words:
            self.ticket.check()
            self.said += words
            self.show(words)
