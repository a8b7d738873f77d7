"""Make examples for the Speaker from the Selector's conversations and the facts that code finds."""

import random
from collections.abc import Iterator

from forbocai_py.answers import SMALL_TALK, Move
from forbocai_py.answers.evidence import questions_in
from forbocai_py.answers.working import worked_out
from forbocai_py.speech import grounding, script
from forbocai_py.speech.plan import Aim, Plan

from ..selector import corpus
from ..selector.examples import Example, examples, is_held_out
from .examples import Character

# The share of each aim's turns that is used, and of those the share that has the line before it.
_SHARES = {
    Aim.CHAT: (0.6, 0.8),
    Aim.ANSWER: (0.24, 0.3),
    Aim.UNKNOWN: (0.22, 0.5),
    Aim.ASK: (0.4, 1),
}


def plan_for(example: Example) -> Plan | None:
    """Return what a game would plan for the turn's labels, if its reply keeps to that."""
    turn, situation, right = example
    options = [situation.options[places[0]] for places in (right if turn.all else right[:1])]
    if (move := options[0].move) in SMALL_TALK:
        return Plan(Aim.CHAT, SMALL_TALK[move]) if len(options) == 1 else None
    if move in (Move.UNKNOWN, Move.VAGUE):
        return Plan(Aim.UNKNOWN if move == Move.UNKNOWN else Aim.ASK) if len(options) == 1 else None
    point = questions_in(turn.heard, None)[-1]
    first, *rest = (worked_out(option, situation, point) for option in options)
    answer = first.plus(rest[0]) if rest else first
    plan = Plan(Aim.ANSWER, answer.fact, answer.fact, answer.terms)
    # A reply that a game would hold back is not worth learning.
    line = grounding.first_clause(f"{turn.said}\n", plan)[0]
    sound = line == turn.said == grounding.checked(line, plan, turn.heard)
    return plan if sound and all(each.fact for each in (first, *rest)) else None


def characters() -> Iterator[Character]:
    """Yield each character that is not held out, with a sample of its turns."""
    for path in sorted(corpus.DATA.glob("*.txt")):
        for each in corpus.read(path):
            chance = random.Random(each.name)
            found = Character(script.heading(each.name, each.description, each.samples))
            for example in () if is_held_out(each) else examples(each):
                if (plan := plan_for(example)) and chance.random() < _SHARES[plan.aim][0]:
                    turn, known = example.turn, chance.random() < _SHARES[plan.aim][1]
                    start = script.opening(example.situation.last.said * known, turn.heard, "")
                    cue = script.cue(plan.aim, plan.content, "", turn.mood)
                    found.examples.append((start + cue, f" {turn.said}\n"))
            if found.examples:
                yield found
