"""Say one turn's line: recall, plan, prompt, and stream."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from ..answers.knowledge import secrets_behind
from ..cortex.job import Stream
from ..cortex.language import LanguageModel
from ..memory.exchanges import Exchange
from ..protocol import tongues
from ..protocol.errors import ForbocError
from ..protocol.messages import Memory, Priority
from ..speech import dictation, transcript
from ..speech.censor import Censor
from ..speech.plan import Aim, Plan
from ..speech.scene import Scene
from ..speech.voice import Speech
from .cue import Cue
from .decision import Decision
from .mind import Mind
from .queue import Ticket
from .remote import RemoteSpeech
from .staging import scene_for
from .trace import Trace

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
        scene = scene_for(mind, cue, decision, exchange, skip)
        planned = scene.plan
        self._prompted = (*scene.memories, *voice.window())
        self.trace.recalled(list(scene.memories))
        found = planned.content if planned.aim in (Aim.ANSWER, Aim.RECALL) else ""
        self.trace.add(found and f"Found: {found}", found=found)
        self.trace.add(f"Aimed to: {planned.aim}", aim=planned.aim.value)
        if planned.aim not in (Aim.WRITTEN, Aim.REFUSE) and (remote := mind.remote_speech()):
            self._dictate(remote, scene)
            if self.said:
                return
            self.ticket.wait(mind.runtime.language_settled.is_set)
        language = voice.language()
        if language and not decision.fixed and voice.words_it(language, scene):
            try:
                self._improvise(language, scene, priority)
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

    def _dictate(self, remote: RemoteSpeech, scene: Scene) -> None:
        """Have the server's model speak. If it says nothing, the local one may."""
        mind, history = self.mind, [Exchange.of(each) for each in self.mind.voice.window()]
        messages = dictation.messages(mind.spec, history, scene)
        try:
            stream = self.ticket.track(remote.generate(mind.client, mind.runtime, messages))
        except ForbocError as error:
            self.trace.add(f"The cloud was not asked to speak: {error.cause}")
            return
        self.trace.dictated(messages)
        opening = dictation.opening(scene)
        try:
            self._say(opening)
            censor = mind.voice.censor(scene, history)
            self._vet(stream, censor, 1 if opening or scene.fact else 2)
        finally:
            stream.finish()
            self.trace.add(raw_output=stream.text)
        self.ticket.check()
        if failure := stream.error:
            self.trace.add(f"The cloud's line ended early: {failure.cause}")
            if failure.code == "timeout" and mind.runtime.settings.deadline_ms and not self.said:
                raise failure
        if self.said:
            self._complete(scene)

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

    def _improvise(self, language: LanguageModel, scene: Scene, priority: Priority) -> None:
        if self.mind.spec.persona.inner_monologue and not language.engine.scripted:
            scene = self._think(language, scene, priority)
        if (speech := self.mind.voice.speak(language, scene, priority)) is None:
            self.trace.add("The model would have been late, so the line is said as it is written")
            self._say(scene.plan.plain)
            return
        self._stream(speech, scene)
        if not language.engine.scripted:
            self._complete(scene)

    def _think(self, language: LanguageModel, scene: Scene, priority: Priority) -> Scene:
        speech = self.mind.voice.speak(language, replace(scene, plan=Plan(Aim.THINK)), priority)
        if speech is None:
            return scene
        self.ticket.track(speech.job)
        thought = "".join(speech.words)
        self.ticket.check()
        if speech.job.error or not thought:
            return scene
        self.trace.add(f"Thought: {thought}", monologue=thought)
        return replace(scene, thought=thought)

    def _stream(self, speech: Speech, scene: Scene) -> None:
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
        unheard = self.said in ("", scene.opening) and not speech.scripted
        late = error and error.code == "timeout" and unheard
        if late and scene.plan.plain:
            self.trace.add("The model was late, so the line is said as it is written")
            self._say("" if self.said else scene.plan.plain)
        elif error:
            raise error
        self.ticket.check()
        if not self.said:
            raise ForbocError("empty_reply", "The model said nothing.", "Try again.")

    def _complete(self, scene: Scene) -> None:
        """Add the fact, if the model has talked around it."""
        if scene.fact and not scene.plan.is_met(self.said, scene.exchange.heard):
            self.trace.add("The line left out the fact, so that was added")
            self._say(f" {scene.fact}")

    def _say(self, words: str) -> None:
        if words:
            self.ticket.check()
            self.said += words
            self.show(words)
