"""What a turn and a guess at a turn both work out, without changing anything."""

from functools import partial

from . import aims
from .arbiter import Pick
from .cue import Cue
from .decision import Decider, Decision
from .exchanges import Exchange
from .mind import Mind
from .plan import Plan, plan, tone
from .prompt import Scene
from .wording import action_words, speaker_name


def decider_for(mind: Mind, pick: Pick) -> Decider:
    """Return what decides the agent's next turn."""
    objection = partial(mind.voice.guard.objection, embedder=mind.runtime.embedder)
    return Decider(mind.spec, mind.bridge, mind.matcher, pick, mind.thread, objection)


def exchange_for(cue: Cue, decision: Decision) -> Exchange:
    """Return the turn's exchange, with nothing said yet."""
    rejection, did = decision.rejection, ""
    if rejection is not None and rejection.action:
        did = f"refused to {action_words(rejection.action)}"
    elif decision.verdict is not None:
        did = f"chose to {action_words(decision.action)}"
    return Exchange(
        speaker=speaker_name(decision.facts.context),
        heard=cue.text if cue.kind in ("line", "choice") and not decision.deflected else "",
        scene=cue.text if cue.kind == "event" else "",
        did=did,
        mood=decision.facts.state["mood"],
    )


def scene_for(
    mind: Mind, cue: Cue, decision: Decision, exchange: Exchange, skip: int | None
) -> tuple[Scene, Plan]:
    """Recall, leaving out the memory `skip`, and plan the line."""
    recalled = mind.voice.recall("" if decision.deflected else cue.text, exchange.speaker, skip)
    planned = plan(cue, decision, exchange, mind.spec, recalled, mind.runtime.embedder)
    memories = recalled.prompted
    if planned.aim in (aims.ADMIT, aims.DODGE, aims.HEDGE, aims.QUOTE, aims.ANSWER):
        # Given anything else, a small model answers with that.
        memories = list(filter(None, [planned.source]))
    return Scene(exchange, memories, planned.notes, tone(exchange.mood)), planned
