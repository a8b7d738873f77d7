"""Train the network that weighs the evidence for each action, on games the encoder never saw.

The evidence comes from the product's own code, on llama.cpp.
"""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from forbocai_py.logic.facts import Facts
from forbocai_py.logic.parameters import all_choices
from forbocai_py.protocol.definitions import ActionSpec
from forbocai_py.protocol.messages import AgentAction
from forbocai_py.protocol.vectors import Encodes, Vector
from forbocai_py.understanding import DialogueState, named
from forbocai_py.understanding.matcher import Setting
from forbocai_py.understanding.tagger import tagger_for
from forbocai_py.understanding.tuned_matcher import TunedMatcher

from .corpus import Game, Turn
from .labels import specs_of

_HIDDEN, _NETWORKS, _STEPS = 24, 5, 300
_LEFT_OUT = 3
_FACTS = Facts({"inventory": []}, {})


class Sample(NamedTuple):
    """One part's evidence, and the row of its action, counted from 1, or 0 for none."""

    game: str
    evidence: Vector
    label: int


def samples(games: Sequence[Game], encoder: Encodes) -> Iterator[Sample]:
    """Yield each part of each line, for the game as it is and as other designers might make it."""
    for game in (each for each in games if each.actions):
        specs, chance = specs_of(game), random.Random(game.name)
        designs = [specs, _varied(specs, chance), _varied(specs, chance)]
        matchers = [TunedMatcher(each, encoder) for each in designs]
        choices = all_choices(specs, _FACTS)
        for _ in range(_LEFT_OUT):
            yield from _plain_requests(game, encoder, chance)
        for conversation in game.conversations:
            state = DialogueState()
            if chance.random() < 0.5:
                state = _after_some(specs, state, chance).after_hearing("", [])
            for turn in conversation:
                state = state.after_saying(turn.said, choices)
                at = 0
                for part in tagger_for(encoder).parts(turn.text, state.said):
                    at = turn.text.index(part.text, at)
                    wanted = _wanted(turn, at, at := at + len(part.text))
                    for actions, matcher in zip(designs, matchers, strict=True):
                        types = ["", *(spec.type for spec in actions)]
                        rows = matcher.evidence(part, Setting(turn.text, actions, _FACTS, state))
                        yield Sample(game.name, rows, types.index(wanted) if wanted in types else 0)
                state = state.after_hearing(turn.text, choices)
                for spec in (s for s in specs if any(p.action == s.type for p in turn.parts)):
                    state = state.after_doing(_guessed(spec, state))


def _plain_requests(game: Game, encoder: Encodes, chance: random.Random) -> Iterator[Sample]:
    """Take one example from each action, and use it as a line.

    The data's writers avoided the examples' wording, but players often come close to it.
    """
    specs, lines = specs_of(game), {}
    for index, spec in enumerate(specs):
        if len(spec.examples) > 2:
            line, *rest = chance.sample(spec.examples, len(spec.examples))
            specs[index] = spec.model_copy(update={"examples": rest})
            for each in spec.parameters:
                names = [choice.label for choice in each.choices] or ["2"]
                line = line.replace(f"{{{each.name}}}", chance.choice(names))
            lines[index + 1] = line
    matcher = TunedMatcher(specs, encoder)
    for label, line in lines.items():
        said = chance.choice(["", chance.choice(game.turns).said.rpartition(".")[0]])
        state = DialogueState().focused(named(line, all_choices(specs, _FACTS)))
        state = _after_some(specs, state, chance) if chance.random() < 0.6 else DialogueState()
        state = state.after_saying(said, all_choices(specs, _FACTS))
        if len(parts := tagger_for(encoder).parts(line, state.said)) == 1:
            evidence = matcher.evidence(parts[0], Setting(line, specs, _FACTS, state))
            yield from [Sample(game.name, evidence, label)] * 2


def _after_some(
    specs: list[ActionSpec], state: DialogueState, chance: random.Random
) -> DialogueState:
    """Players ask for the same action again and again, which the data's conversations seldom do."""
    for spec in chance.sample(specs, chance.randint(1, len(specs))):
        state = state.after_hearing("", []) if chance.random() < 0.5 else state
        state = state.after_doing(_guessed(spec, state))
    return state


def _guessed(spec: ActionSpec, state: DialogueState) -> AgentAction:
    """The data does not say which choice an action took, so take the one that was named last."""
    ids = {choice.id for choice in all_choices([spec], _FACTS)}
    thing = next((each for group in state.focus for each in group if each in ids), None)
    return AgentAction(type=spec.type, payload={"thing": thing} if thing else {})


def _varied(specs: list[ActionSpec], chance: random.Random) -> list[ActionSpec]:
    """Leave out an action, the descriptions, some examples or some choices."""
    kept = chance.sample(specs, max(1, len(specs) - chance.choice([0, 0, 0, 1])))
    step = chance.choice([1, 1, 1, 2])
    plain, most = chance.random() < 0.3, chance.choice([0, 1, 2, 5, 5, 5, 5])
    return [
        spec.model_copy(
            update={
                "description": "" if plain and most and spec.examples else spec.description,
                "parameters": [
                    each.model_copy(update={"choices": each.choices[::step]})
                    for each in spec.parameters
                ],
                "examples": spec.examples[: most or (not spec.description)],
            }
        )
        for spec in kept
    ]


def _wanted(turn: Turn, start: int, end: int) -> str:
    """Return the action of a labelled part that is mostly the characters from `start` to `end`."""
    at = 0
    for part in turn.parts:
        shared = min(end, at + len(part.text)) - max(start, at)
        if part.action and shared >= min(end - start, len(part.text)) / 2:
            return part.action
        at += len(part.text) + 1
    return ""


def fit(given: Sequence[Sample]) -> dict[str, Vector]:
    """Return the mean of several small networks, as the arrays of one wider network."""
    every = np.concatenate([sample.evidence for sample in given])
    mean, spread = every.mean(0), every.std(0) + 0.01
    rows = torch.from_numpy((every - mean) / spread)
    sizes = torch.tensor([len(sample.evidence) for sample in given])
    mask = torch.arange(int(sizes.max())) < sizes[:, None]
    labels = torch.tensor([sample.label for sample in given])
    networks = [_network(rows, mask, labels, seed) for seed in range(_NETWORKS)]

    def joined(name: str, axis: int) -> Vector:
        return np.concatenate([each[name] for each in networks], axis)

    return {
        **{"mean": mean, "spread": spread},
        **{name: joined(name, 0) for name in ("hidden.weight", "hidden.bias")},
        "output.weight": joined("output.weight", 1) / _NETWORKS,
        "output.bias": joined("output.bias", 0).mean(keepdims=True),
        "direct.weight": joined("direct.weight", 0).mean(0, keepdims=True),
    }


def _network(rows: Tensor, mask: Tensor, labels: Tensor, seed: int) -> dict[str, Vector]:
    torch.manual_seed(seed)
    layers = nn.ModuleDict(
        {
            "hidden": nn.Linear(rows.shape[1], _HIDDEN),
            "output": nn.Linear(_HIDDEN, 1),
            "direct": nn.Linear(rows.shape[1], 1, bias=False),
        }
    )
    optimiser = torch.optim.Adam(layers.parameters(), 0.02, weight_decay=2e-3)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0.02, _STEPS)
    for _ in range(_STEPS):
        scores = layers["output"](layers["hidden"](rows).relu()) + layers["direct"](rows)
        logits = torch.full(mask.shape, -99.0).masked_scatter(mask, scores[:, 0])
        loss = nn.functional.cross_entropy(nn.functional.pad(logits, (1, 0)), labels)
        optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        schedule.step()
    return {name: value.numpy() for name, value in layers.state_dict().items()}


def train(games: Sequence[Game], encoder: Encodes, folder: Path) -> None:
    """Write the scorer to `folder`."""
    np.savez(folder / "reader-scorer.npz", allow_pickle=False, **fit(list(samples(games, encoder))))
