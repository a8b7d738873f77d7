"""Render a turn's script for the tuned model, within the time allowed."""

from collections.abc import Sequence

from ..cortex.engine import Engine, shared_prefix
from ..memory.exchanges import Exchange
from ..protocol.definitions import Persona
from ..protocol.messages import Memory
from ..protocol.wording import tail
from . import script
from .plan import Aim
from .scene import Budget, Fitted, Scene

REPLY_TOKENS = 72
_SHORT_CHARS = 80


class ScriptPrompter:
    """The model reads only the agent's last line of the conversation. Code follows the rest."""

    def __init__(self, persona: Persona, engine: Engine) -> None:
        self.engine = engine
        about = persona.description[: engine.context_tokens // 2 * 3]
        while True:
            self._heading = script.heading(persona.display_name, about, persona.sample_lines)
            self.persona = engine.encode_text(self._heading).tokens
            if not about or len(self.persona) <= engine.context_tokens // 2:
                break
            about = about[: len(about) // 2]

    def standing(self, history: Sequence[Exchange]) -> list[int]:
        return self.engine.encode_text(self._start(history, None, "")).tokens

    def likely(
        self, history: Sequence[Exchange], weighty: Sequence[Memory], speaker: str
    ) -> list[int]:
        return self.engine.encode_text(f"{self._start(history, None, '')}Player:").tokens

    def unfinished(self, history: Sequence[Exchange], scene: Scene) -> list[int]:
        text = self._start(history, scene.exchange, scene.exchange.heard)
        return self.engine.encode_text(text.rstrip("\n")).tokens

    def fit(
        self, history: Sequence[Exchange], scene: Scene, cached: list[int], budget: Budget
    ) -> Fitted:
        now, plan = scene.exchange, scene.plan
        note = " ".join(filter(None, [*plan.notes, scene.thought or scene.reminder]))
        if plan.aim == Aim.SAY:
            # Given a note or its last line, the model would go on with that in place of the task.
            note, history = "", ()
        short = tail(now.heard, _SHORT_CHARS)
        ladder = [(history, now.heard, note), (history, short, note), ((), short, note)]
        fitting: list[Fitted] = []
        for past, heard, noted in [*ladder, (history, short, ""), ((), short, "")]:
            text = self._start(past, now, heard) + script.cue(
                plan.aim, plan.content, noted, now.mood
            )
            prompt = self.engine.encode_text(text)
            unread = len(prompt.tokens) - shared_prefix(cached, prompt.tokens)
            memories = len(scene.memories) if noted or plan.content else 0
            fitting.append(Fitted(prompt, len(past[-1:]), memories, unread, bool(fitting)))
            if (
                unread <= budget.most
                and len(prompt.tokens) + REPLY_TOKENS <= self.engine.context_tokens
            ):
                return fitting[-1]
        return min(fitting, key=lambda fitted: fitted.unread)

    def _start(self, history: Sequence[Exchange], now: Exchange | None, heard: str) -> str:
        """What was said to another player is left out."""
        before = history[-1].said if history and (now is None or history[-1].is_with(now)) else ""
        return self._heading + script.opening(before, heard, now.scene if now else "")
