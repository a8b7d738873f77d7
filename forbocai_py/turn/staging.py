"""What a turn and a guess at a turn both work out, without changing anything."""

from collections.abc import Sequence
from functools import cache, partial
from typing import Any

from ..answers import Answer, Lookup
from ..logic.facts import Facts
from ..memory.exchanges import Exchange
from ..protocol.messages import Memory
from ..protocol.wording import action_words, speaker_name
from ..speech.plan import Aim
from ..speech.scene import Scene
from ..understanding import DialogueState, Pick
from . import questions
from .cue import Cue
from .decision import Decider, Decision, visible
from .mind import Mind
from .plan import plan

_AFRAID, _UNSURE = 50, 20


def decider_for(mind: Mind, pick: Pick, dialogue: DialogueState) -> Decider:
    """Return what decides the agent's next turn."""
    objection = partial(mind.voice.guard.objection, embedder=mind.runtime.embedder)

    def wants_a_fact(line: str, facts: Facts) -> bool:
        speaker = mind.conversation(facts, speaking=False).speaker
        exchange = Exchange(speaker=speaker_name(facts.context), heard=line, speaker_id=speaker)
        return _lookup(mind, facts, exchange, ()).wants_a_fact()

    return Decider(mind.spec, mind.bridge, mind.reader, pick, dialogue, objection, wants_a_fact)


def manner(state: dict[str, Any]) -> str:
    """Return the mood, with fear or a lack of confidence where those are marked."""
    marked = {
        state["mood"]: state["mood"] != "neutral",
        "afraid": state["fear"] >= _AFRAID,
        "hesitant": state["confidence"] <= _UNSURE,
    }
    return ", ".join(word for word, holds in marked.items() if holds) or "neutral"


def exchange_for(mind: Mind, cue: Cue, *decisions: Decision) -> Exchange:
    """Return the turn's exchange, with nothing said yet."""
    decision, did = decisions[0], ", and ".join(filter(None, map(_deed, decisions)))
    spoken_to = cue.kind in ("line", "choice")
    return Exchange(
        speaker=speaker_name(decision.facts.context),
        heard=cue.text if spoken_to and not decision.deflected else "",
        scene=cue.text if cue.kind == "event" else "",
        did=did,
        mood=decision.facts.state["mood"],
        speaker_id=mind.conversation(decision.facts, speaking=spoken_to).speaker,
    )


def _deed(decision: Decision) -> str:
    if (rejection := decision.rejection) is not None and rejection.action:
        how = "asked whether" if rejection.reason == "UNSURE" else "refused"
        return f"{how} to {action_words(rejection.action)}"
    return "" if decision.verdict is None else f"chose to {action_words(decision.action)}"


def scene_for(
    mind: Mind, cue: Cue, decision: Decision, exchange: Exchange, skip: int | None
) -> Scene:
    """Recall, leaving out the memory `skip`, and plan the line."""
    spec, facts = mind.spec, decision.facts.aside()
    recalled = mind.voice.recall("" if decision.deflected else cue.text, exchange.speaker, skip)

    @cache
    def look_up() -> Answer:
        return _lookup(mind, facts, exchange, recalled.matches).answer()

    planned = plan(cue, decision, exchange, spec, look_up, personal=bool(recalled.weighty))
    if planned.aim in (Aim.ANSWER, Aim.UNKNOWN):
        # Given anything else, a small model answers with that.
        return Scene(exchange, planned, list({m.id: m for m in look_up().sources}.values()))
    weighty = [each.text for each in recalled.weighty if each in recalled.prompted]
    return Scene(exchange, planned, recalled.prompted, "".join(weighty[:1]))


def _lookup(mind: Mind, facts: Facts, now: Exchange, matches: Sequence[Memory]) -> Lookup:
    spec, money = mind.spec, partial(questions.money, mind.spec)
    known = (visible(spec.actions, facts), facts, mind.voice.knowledge)
    return Lookup(spec, *known, mind.runtime.embedder, mind.clock(), money, now, matches)
