"""Work out what a turn's line has to do, before the model words it."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..logic import refusals
from ..logic.parameters import known_choices
from ..protocol import tongues, words
from ..protocol.definitions import AgentSpec, Choice
from ..protocol.messages import Memory
from ..protocol.vectors import Embeds
from . import aims, answers, deeds
from .cue import Cue
from .decision import Decision, visible
from .exchanges import Exchange
from .knowledge import Recalled
from .wording import in_world, inline, one_line, sentence

_AFRAID, _UNSURE = 50, 20
_OPENINGS = 3
# Small talk is answered with a memory that is this near to it.
_APT = 0.38
_TOUCHED = 0.3
_TONES = {
    "hostile": "You hate the player, and answer with an angry insult",
    "suspicious": "You distrust the player, and answer coldly",
    "friendly": "You like the player, and answer warmly",
    "loyal": "You are devoted to the player, and answer warmly",
    "afraid": "You are terrified",
}
_QUOTED = re.compile(r'"([^"]+)"')


@dataclass(frozen=True)
class Plan:
    """`written` is said word for word, and the model goes on from it unless the aim is `final`.

    `fact` must be stated, and the words of `topic` should be. `plain` is said with no model.
    `starts` take the place of the aim's. `afterword` is what the model adds to a written line.
    """

    aim: aims.Aim
    written: str = ""
    notes: Sequence[str] = ()
    fact: str = ""
    question: str = ""
    source: Memory | None = None
    plain: str = ""
    topic: Sequence[str] = ()
    starts: Sequence[str] = ()
    afterword: str = ""


def manner(state: dict[str, Any]) -> str:
    """Return the mood, with fear or a lack of confidence where those are marked."""
    marked = {
        state["mood"]: state["mood"] != "neutral",
        "afraid": state["fear"] >= _AFRAID,
        "hesitant": state["confidence"] <= _UNSURE,
    }
    return ", ".join(word for word, holds in marked.items() if holds) or "neutral"


def tone(mood: str) -> list[str]:
    """Return what the model is told of a `manner`."""
    return [_TONES[word] for word in mood.split(", ") if word in _TONES]


def plan(
    cue: Cue,
    decision: Decision,
    exchange: Exchange,
    spec: AgentSpec,
    recalled: Recalled,
    embedder: Embeds | None,
) -> Plan:
    """Return the plan for a turn's line."""
    directive, written = decision.ruling.directive, one_line(decision.line)
    if decision.exact and written:
        return Plan(aims.WRITTEN, written, plain=written)
    notes = [directive.content if directive else "", decision.note]
    base = Plan(aims.CHAT, written, list(filter(None, notes)), plain=written)
    if cue.kind == "instruction":
        quote = _QUOTED.search(cue.text)
        fact = sentence(in_world(quote[1], exchange.speaker)) if quote else ""
        # The prompt has the fact apart.
        task = _QUOTED.sub("", cue.text, 1).strip(" :") or "speak"
        told = f"Now you {task[0].lower()}{task[1:]}"
        topic = [word for word in answers.news(cue.text, "player")[1:] if word.islower()][-3:]
        return replace(
            base,
            notes=[*base.notes, told],
            fact=fact,
            plain=fact,
            topic=topic,
            starts=answers.starts(fact, ""),
        )
    asking = decision.rejection is not None and decision.rejection.reason == "MISSING_PARAMETER"
    if asking and (recalled.personal or exchange.mood != "neutral"):
        return replace(base, aim=aims.ASK)
    if exchange.did:
        return _for_action(base, decision, exchange, spec)
    if written or not (question := answers.question_in(exchange.heard, spec.locale)):
        touched = not written and any(each.score >= _TOUCHED for each in decision.candidates)
        return replace(base, aim=aims.LISTEN) if touched else base
    found = answers.from_the_game(question, _wares(spec, decision))
    found = found or answers.support(
        question, recalled.matches, exchange.speaker, embedder, spec.locale
    )
    return _for_question(replace(base, question=question), found, spec)


def _for_action(base: Plan, decision: Decision, exchange: Exchange, spec: AgentSpec) -> Plan:
    phrases, refused = spec.persona.phrases, decision.rejection is not None
    if "action" in decision.constraints and not refused:
        return base if base.written else replace(base, notes=[*base.notes, f"You {exchange.did}"])
    if base.written.endswith("?"):
        return replace(base, aim=aims.WRITTEN)
    english = tongues.language(spec.locale) == "en"
    plain = base.written or refusals.phrase(refusals.AGREED, phrases)
    action = (
        refused and decision.verdict is not None and decision.verdict.action
    ) or decision.action
    declared = next((each for each in spec.actions if each.type == action.type), None)
    names = deeds.labels(declared, action, decision.facts.aside()) if declared else {}
    if plain not in (refusals.AGREED, refusals.REFUSED) or not english:
        if refused:
            aim, afterword = aims.STAND_FIRM, "warning"
        elif "item" in names:
            aim, afterword = aims.PRAISE, f"praise for the {names['item']}"
        else:
            aim, afterword = aims.CONFIRM, "advice"
        return replace(base, aim=aim, written=plain, plain=plain, afterword=afterword)
    aim = aims.REFUSE if refused else aims.AGREE
    done = deeds.worded(declared, action, names, exchange.heard) if declared else []
    opening = random.Random(exchange.heard).sample(aim.starts, _OPENINGS)
    return Plan(
        aim,
        notes=[
            *base.notes,
            f"You {'refuse' if refused else 'agree'} to {done[0]}"
            if done
            else f"You {exchange.did}",
        ],
        plain=plain,
        topic=() if done else [word for name in names.values() for word in name.split()],
        starts=[f"{start} {deed}" for start in opening for deed in done],
    )


def _for_question(base: Plan, found: answers.Support, spec: AgentSpec) -> Plan:
    question, persona = base.question, spec.persona
    english, chat = tongues.language(spec.locale) == "en", answers.is_chat(question)
    vague = len(words.content(question)) < 2 and "i" not in words.words(question)
    if found.kind == "settles" and not (chat and english and found.memory and vague):
        known = found.memory is None or found.memory.type in ("knowledge", "lore")
        plain = found.fact if english or (known and found.memory) else ""
        starts = answers.starts(found.fact, question)
        return replace(
            base, aim=aims.ANSWER, fact=found.fact, source=found.memory, plain=plain, starts=starts
        )
    own = Memory(id=0, text=persona.description, type="", importance=0, timestamp=0)
    unknown = refusals.phrase(refusals.UNKNOWN, persona.phrases)
    if not english:
        # Short questions, such as "How are you?", are taken for small talk.
        factual = sum(len(word) > 3 for word in words.words(question)[1:]) > 1
        return replace(base, plain=unknown if factual else "")
    if chat and found.nearness >= _APT and not vague:
        # Asked to reword it, a small model would bend the fact toward the question.
        return replace(
            base, aim=aims.QUOTE, written=found.fact, plain=found.fact, source=found.memory
        )
    if chat or answers.support(question, [own], "", None, "en").kind == "settles":
        return base
    if found.kind == "related":
        hedged = (
            f"{random.Random(question).choice(aims.HEDGE.starts)} {inline(found.fact, question)}"
        )
        return replace(base, aim=aims.HEDGE, written=hedged, plain=hedged, source=found.memory)
    personal = re.search(
        r"\b(?:your|you(?! (?:know|tell|hear|heard|remember|seen|ever)))\b", question.casefold()
    )
    note = "You keep that to yourself" if personal else "You do not know"
    return replace(
        base, aim=aims.DODGE if personal else aims.ADMIT, notes=[*base.notes, note], plain=unknown
    )


def _wares(spec: AgentSpec, decision: Decision) -> list[Choice]:
    facts = decision.facts.aside()
    listed = (
        choice
        for action in visible(spec.actions, facts)
        for parameter in action.parameters
        for choice in known_choices(parameter, facts) or []
        if parameter.name == "item" or choice.price is not None
    )
    return list({choice.id: choice for choice in listed}.values())
