"""Prompt a model that is not on this device.

Its tokens cannot be steered. So the agent's own words state what was decided, and each sentence
of the model's is checked before it is shown.
"""

from collections.abc import Sequence
from dataclasses import replace

from ..cortex.engine import Message
from ..protocol import tongues
from ..protocol.definitions import AgentSpec
from . import aims
from .exchanges import Exchange
from .plan import Plan
from .prompt import PAUSE, PROMPTED_SAMPLES, Scene, scene_text, system_text
from .wording import one_line, quoted, sentence

_PERSONA_CHARS = 4_000
_SCENE_CHARS = 3_500
_HISTORY_CHARS = 3_500
_HISTORY_EXCHANGES = 50
_MANNER = (
    "Write only the words that you say aloud, with no narration. Make up no facts, names or "
    "numbers, and promise no gifts."
)


def opening(plan: Plan) -> str:
    """Return the agent's own words, which the model adds to."""
    if plan.aim in (aims.AGREE, aims.REFUSE) and plan.starts:
        return sentence(plan.starts[0])
    return plan.written or (plan.plain if plan.aim.starts else "")


def messages(
    spec: AgentSpec, history: Sequence[Exchange], scene: Scene, plan: Plan
) -> list[Message]:
    """Return the prompt, with as many of the latest exchanges as a server takes."""
    name, english = one_line(spec.persona.display_name)[:40], tongues.language(spec.locale) == "en"
    unsampled = spec.persona.model_copy(update={"sample_lines": []})
    system = f"{system_text(unsampled, _PERSONA_CHARS)} {_MANNER}"
    system += "" if english else f" Speak the language whose code is {quoted(spec.locale[:20])}."
    past: list[Message] = []
    # In the system text, a model takes sample lines for the answers to give.
    samples = [Exchange(said=one_line(line)) for line in spec.persona.sample_lines]
    for exchange in reversed([*samples[:PROMPTED_SAMPLES], *history][-_HISTORY_EXCHANGES:]):
        told = scene_text(name, Scene(exchange)) or PAUSE
        longer = [Message("user", told), Message("assistant", exchange.said), *past]
        if sum(len(message.content) for message in longer) > _HISTORY_CHARS:
            break
        past = longer
    present = scene_text(name, replace(scene, fact=plan.fact))
    if begun := opening(plan):
        more = f"a word of {plan.afterword}" if plan.afterword else "that agrees with it"
        present += f"\n(You have just said {quoted(begun)} Add one short sentence, {more}.)"
    return [Message("system", system), *past, Message("user", present[-_SCENE_CHARS:] or PAUSE)]
