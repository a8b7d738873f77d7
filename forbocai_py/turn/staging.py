"""What a turn and a guess at a turn both work out, without changing anything."""

from functools import partial

from ..understanding import DialogueState, Pick
from . import aims
from .cue import Cue
from .decision import Decider, Decision
from .exchanges import Exchange
from .mind import Mind
from .plan import Plan, plan, tone
from .prompt import Scene
from .wording import action_words, speaker_name


def decider_for(mind: Mind, pick: Pick, dialogue: DialogueState) -> Decider:
    """Return what decides the agent's next turn."""
    objection = partial(mind.voice.guard.objection, embedder=mind.runtime.embedder)
    return Decider(mind.spec, mind.bridge, mind.reader, pick, dialogue, objection)


def exchange_for(cue: Cue, *decisions: Decision) -> Exchange:
    """Return the turn's exchange, with nothing said yet."""
    decision, did = decisions[0], ", and ".join(filter(None, map(_deed, decisions)))
    return Exchange(
        speaker=speaker_name(decision.facts.context),
        heard=cue.text if cue.kind in ("line", "choice") and not decision.deflected else "",
        scene=cue.text if cue.kind == "event" else "",
        did=did,
        mood=decision.facts.state["mood"],
    )


def _deed(decision: Decision) -> str:
    if (rejection := decision.rejection) is not None and rejection.action:
        how = "asked whether" if rejection.reason == "UNSURE" else "refused"
        return f"{how} to {action_words(rejection.action)}"
    return "" if decision.verdict is None else f"chose to {action_words(decision.action)}"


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
