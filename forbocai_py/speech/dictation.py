"""Prompt a model that is not on this device.

Its tokens cannot be steered. So the agent's own words state what was decided, and each sentence
of the model's is checked before it is shown.
"""

from collections.abc import Sequence
from dataclasses import replace

from ..cortex.engine import Message
from ..memory.exchanges import Exchange
from ..protocol import tongues
from ..protocol.definitions import AgentSpec
from ..protocol.wording import one_line, quoted
from .plan import Aim
from .prompt import PAUSE, PROMPTED_SAMPLES, scene_text, system_text
from .scene import Scene

_PERSONA_CHARS = 4_000
_SCENE_CHARS = 3_500
_HISTORY_CHARS = 3_500
_HISTORY_EXCHANGES = 50
_MANNER = (
    "Write only the words that you say aloud, with no narration. Make up no facts, names or "
    "numbers, and promise no gifts."
)


def opening(scene: Scene) -> str:
    """Return the agent's own words, which the model adds to."""
    return scene.plan.plain if scene.plan.aim in (Aim.ADD, Aim.AGREE, Aim.UNKNOWN) else ""


def messages(spec: AgentSpec, history: Sequence[Exchange], scene: Scene) -> list[Message]:
    """Return the prompt, with as many of the latest exchanges as a server takes."""
    name, english = one_line(spec.persona.display_name)[:40], tongues.language(spec.locale) == "en"
    unsampled = spec.persona.model_copy(update={"sample_lines": []})
    system = f"{system_text(unsampled, _PERSONA_CHARS)} {_MANNER}"
    system += "" if english else f" Speak the language whose code is {quoted(spec.locale[:20])}."
    past: list[Message] = []
    # In the system text, a model takes sample lines for the answers to give.
    samples = [Exchange(said=one_line(line)) for line in spec.persona.sample_lines]
    for exchange in reversed([*samples[:PROMPTED_SAMPLES], *history][-_HISTORY_EXCHANGES:]):
        told = scene_text(name, Scene(replace(exchange, mood=""))) or PAUSE
        longer = [Message("user", told), Message("assistant", exchange.said), *past]
        if sum(len(message.content) for message in longer) > _HISTORY_CHARS:
            break
        past = longer
    present = scene_text(name, scene)
    if begun := opening(scene):
        present += f"\n(You have just said {quoted(begun)} Add one short sentence that agrees.)"
    return [Message("system", system), *past, Message("user", present[-_SCENE_CHARS:] or PAUSE)]
