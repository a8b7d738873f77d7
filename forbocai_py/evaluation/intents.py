"""The choice of an action from five examples each, on CLINC's and CraftAssist's layouts."""

import json
import random
from collections.abc import Mapping, Sequence
from pathlib import Path

from ..agent import Agent
from ..cortex.cortex import Cortex
from ..protocol import limits
from ..protocol.definitions import ActionSpec
from ..protocol.errors import ForbocError
from ..world import World
from .results import Figure, labelled, reading, share

_EXAMPLES = 5
_COMMANDS = ("Build", "Destroy", "Dig", "Move", "Spawn", "Stop", "Fill")
_UNRELATED, _CHAT = "oos", "Noop"
Rows = Sequence[tuple[str, str]]


def clinc(cortex: Cortex, folder: Path, split: str, seeds: Sequence[int]) -> list[Figure]:
    """Make an agent for each domain from `train.jsonl`, and try it on the lines of `split`."""
    with reading(folder / "domains.json", "JSON that lists each domain's intents") as text:
        domains = [list(intents) for intents in json.loads(text).values()]
    train, test = (labelled(folder / f"{name}.jsonl", "intent") for name in ("train", split))
    outcomes: list[tuple[str, str, str]] = []
    for intents in domains:
        for seed in seeds:
            lines = [row for row in test if row[1] in (*intents, _UNRELATED)]
            outcomes += _try(cortex, _draw(train, intents, seed), lines)
    unrelated = [done == "SPEAK" for wanted, done, _ in outcomes if wanted == _UNRELATED]
    related = [outcome for outcome in outcomes if outcome[0] != _UNRELATED]
    return [*_accuracy(related), *share("No action on an unrelated line", unrelated)]


def craftassist(cortex: Cortex, path: Path, seeds: Sequence[int]) -> list[Figure]:
    """Draw examples of seven commands, and try the agent on their other lines and on chat."""
    rows = [row for row in labelled(path, "intent") if row[1] in (*_COMMANDS, _CHAT)]
    outcomes = [o for seed in seeds for o in _try(cortex, _draw(rows, _COMMANDS, seed), rows)]
    chat = [done == "SPEAK" for wanted, done, _ in outcomes if wanted == _CHAT]
    commands = [outcome for outcome in outcomes if outcome[0] != _CHAT]
    return [*_accuracy(commands), *share("No action on chat", chat)]


def _draw(rows: Rows, intents: Sequence[str], seed: int) -> dict[str, list[str]]:
    chance, drawn = random.Random(seed), {}
    for intent in intents:
        texts = [text for text, label in rows if label == intent]
        if len(texts) < _EXAMPLES:
            cause = f"The intent {intent} has {len(texts)} lines to draw examples from."
            raise ForbocError("invalid_input", cause, f"Give it at least {_EXAMPLES}.")
        drawn[intent] = chance.sample(texts, _EXAMPLES)
    return drawn


def _try(cortex: Cortex, drawn: Mapping[str, list[str]], rows: Rows) -> list[tuple[str, str, str]]:
    """Return each line's label, the action taken, and the action that scored best."""
    actions = [ActionSpec(type=name, examples=examples) for name, examples in drawn.items()]
    outcomes = []
    with World() as world:
        agent = Agent.create(cortex, actions=actions, world=world)
        for text, label in rows:
            if text and text not in drawn.get(label, []):
                reply = agent.decide(text[: limits.LINE_CHARS])
                best = max(reply.thought.candidates, key=lambda each: each.score, default=None)
                outcomes.append((label, reply.action.type, best.type if best else ""))
    return outcomes


def _accuracy(outcomes: Sequence[tuple[str, str, str]]) -> list[Figure]:
    return [
        *share("Right action", (done == wanted for wanted, done, _ in outcomes)),
        *share(
            "Right action if it never held back", (best == wanted for wanted, _, best in outcomes)
        ),
    ]
