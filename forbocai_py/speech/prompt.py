"""Render a chat for a model without our tuning, the changing parts last, in the time allowed."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..cortex.engine import Engine, Message, shared_prefix
from ..memory.exchanges import Exchange
from ..protocol.definitions import Persona
from ..protocol.errors import ForbocError
from ..protocol.messages import Memory
from ..protocol.wording import clipped, in_world, quoted, sentence, tail
from .plan import Aim
from .scene import Budget, Fitted, Scene

REPLY_TOKENS = 48
MEMORY_CHARS = 160
_BRIEF_CHARS = 120
PROMPTED_SAMPLES = 3
PAUSE = "(A moment passes.)"
_TONES = {
    "hostile": "You hate the player, and answer with an angry insult",
    "suspicious": "You distrust the player, and answer coldly",
    "friendly": "You like the player, and answer warmly",
    "loyal": "You are devoted to the player, and answer warmly",
    "afraid": "You are terrified",
}


def system_text(persona: Persona, chars: int = sys.maxsize) -> str:
    """Return what the model is told of `persona`, using about `chars` characters of it at most."""
    name, about = (
        clipped(persona.display_name, 40),
        in_world(clipped(persona.description, chars), ""),
    )
    if about.lower().startswith(("a ", "an ", "the ")):
        about = f"You are {name + ', ' if name else ''}{about[0].lower()}{about[1:]}"
    elif name:
        about = f"You are {name}. {about}"
    parts = [sentence(about), "Stay in character and answer in one or two short spoken sentences."]
    samples = " ".join(map(quoted, persona.sample_lines[:PROMPTED_SAMPLES]))
    if samples and len(persona.description) + len(samples) - 3 * PROMPTED_SAMPLES < chars:
        parts.append(f"Your style: {samples}")
    return " ".join(parts).strip()


class ChatPrompter:
    """Writes one agent's prompts for one model."""

    def __init__(self, persona: Persona, engine: Engine) -> None:
        self.engine = engine
        self._name = clipped(persona.display_name, 40)
        # A persona may take half of the context.
        chars = (
            len(persona.description) + sum(map(len, persona.sample_lines[:PROMPTED_SAMPLES])) + 1
        )
        room = engine.context_tokens // 2
        while chars > _BRIEF_CHARS and self._size(system_text(persona, chars)) > room:
            chars = chars * 3 // 4
        self._full = system_text(persona, chars)
        self._brief = system_text(persona, _BRIEF_CHARS)
        # The last token may join with what follows it.
        self.persona = self.standing([])[:-1]

    def standing(self, history: Sequence[Exchange]) -> list[int]:
        """Return the tokens that the next prompt will start with."""
        return self._start(history, "")

    def likely(
        self, history: Sequence[Exchange], weighty: Sequence[Memory], speaker: str
    ) -> list[int]:
        """Return how it will start if just the `weighty` memories are recalled, or else any."""
        if weighty:
            return self.unfinished(history, Scene(Exchange(speaker, heard=" "), memories=weighty))
        return self._start(history, _remembering(self._name, (), speaker))

    def unfinished(self, history: Sequence[Exchange], scene: Scene) -> list[int]:
        """Return how it will start if the scene's line goes on."""
        begun = Scene(
            replace(scene.exchange, mood=""), memories=() if scene.fact else scene.memories
        )
        return self._start(history, scene_text(self._name, begun).removesuffix('"'))

    def fit(
        self, history: Sequence[Exchange], scene: Scene, cached: list[int], budget: Budget
    ) -> Fitted:
        """Return the fullest prompt that is easily read in time, or else the quickest.

        Only if that would be late does it lose its weightiest memory and its notes on tone. A
        reply with no words of its own to fall back on then loses its other notes too.
        """
        fitting: list[Fitted] = []
        bare = replace(scene, memories=(), exchange=replace(scene.exchange, mood=""))
        tiers = [(scene, budget.easy), (bare, budget.most)]
        if scene.plan.notes and scene.exchange.heard and not (scene.opening or scene.fact):
            tiers.append((bare.with_notes(()), budget.most))
        for start, most in tiers:
            for system, past, present in self._ladder(history, start):
                messages = self._messages(system, past, present)
                prompt = self.engine.encode(messages, self._lead(scene))
                if len(prompt.tokens) + REPLY_TOKENS > self.engine.context_tokens:
                    continue
                unread = len(prompt.tokens) - shared_prefix(cached, prompt.tokens)
                whole = (system, past, present) == (self._full, history, scene)
                fitting.append(Fitted(prompt, len(past), len(present.memories), unread, not whole))
                if unread <= most:
                    return fitting[-1]
            if any(fitted.unread <= budget.most for fitted in fitting):
                break
        if not fitting:
            raise ForbocError(
                "input_too_long",
                f"Even the shortest prompt does not fit {self.engine.context_tokens:,} tokens.",
                "Shorten the written line, or raise context_tokens.",
            )
        return min(fitting, key=lambda fitted: fitted.unread)

    def _ladder(
        self, history: Sequence[Exchange], scene: Scene
    ) -> Iterator[tuple[str, Sequence[Exchange], Scene]]:
        """Yield ever shorter prompts. The weightiest memory and the persona go last."""
        lean = replace(scene, memories=scene.memories[:1])
        yield self._full, history, scene
        for chars in (None, 240, 100, 60):
            if chars:
                heard, seen = scene.exchange.heard, scene.exchange.scene
                cut = replace(scene.exchange, heard=tail(heard, chars), scene=clipped(seen, chars))
                notes = [clipped(note, chars) for note in scene.plan.notes]
                if (shorter := replace(lean, exchange=cut).with_notes(notes)) == lean:
                    continue
                lean = shorter
            for past in dict.fromkeys(map(tuple, (history, history[-1:], history[:-1], ()))):
                yield self._full, past, lean
        yield self._brief, (), lean

    def _start(self, history: Sequence[Exchange], text: str) -> list[int]:
        *before, _ = self._messages(self._full, history, Scene(Exchange()))
        return self.engine.encode([*before, Message("user", text)], None).tokens

    def _size(self, system: str) -> int:
        return len(self.engine.encode([Message("system", system), Message("user", "")], "").tokens)

    def _lead(self, scene: Scene) -> str:
        thinks = f"{self._name} thinks" if self._name else "You think"
        if scene.plan.aim == Aim.THINK:
            return f'{thinks} privately: "'
        lead = f"{thinks} privately: {quoted(scene.thought)} " if scene.thought else ""
        lead += f'{self._label(scene.exchange.mood)}"{scene.opening}'
        adds = f"{self._name} adds" if self._name else "you add"
        return f'{lead}" Then, true to character, {adds}: "' if scene.opening else lead

    def _label(self, mood: str) -> str:
        return f"{self._name or 'You'}{f' ({mood})' if mood not in ('', 'neutral') else ''}: "

    def _messages(self, system: str, history: Sequence[Exchange], scene: Scene) -> list[Message]:
        messages = [Message("system", system)]
        for exchange in history:
            messages += [
                Message("user", scene_text(self._name, Scene(replace(exchange, mood=""))) or PAUSE),
                Message("assistant", self._label(exchange.mood) + quoted(exchange.said)),
            ]
        return [*messages, Message("user", scene_text(self._name, scene))]


def _remembering(name: str, memories: Sequence[Memory], speaker: str) -> str:
    lead = f"{name} remembers:" if name else "You remember:"
    return " ".join([lead, *(_recollection(memory, speaker) for memory in memories)])


def scene_text(name: str, scene: Scene) -> str:
    """Return what the model is told of `scene`, as the agent called `name`."""
    exchange = scene.exchange
    speaker = exchange.speaker
    lines = []
    if scene.memories and not scene.fact:
        lines.append(_remembering(name, scene.memories, speaker))
    if exchange.scene:
        lines.append(f"({sentence(in_world(exchange.scene, speaker))})")
    if exchange.heard:
        lines.append(f"{speaker or 'Traveller'}: {quoted(exchange.heard)}")
    tone = [_TONES[word] for word in exchange.mood.split(", ") if word in _TONES]
    if notes := [*tone, *scene.plan.notes]:
        lines.append(f"({' '.join(sentence(in_world(note, speaker)) for note in notes)})")
    if scene.fact:
        lines.append(f"(In your own words, say this: {quoted(scene.fact)})")
    return "\n".join(lines)


def _recollection(memory: Memory, speaker: str) -> str:
    exchange = Exchange.of(memory)
    if exchange.heard:
        who = exchange.speaker or "The traveller"
        return f"{who} once said {quoted(clipped(exchange.heard, MEMORY_CHARS))}"
    return sentence(in_world(clipped(memory.text, MEMORY_CHARS), speaker))
