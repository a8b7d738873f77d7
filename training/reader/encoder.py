"""Train the encoder to cut lines, label parts and words, and place a part near its action."""

import functools
import itertools
import random
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from forbocai_py.cortex.library import model_file
from forbocai_py.cortex.native import NativeModel
from forbocai_py.understanding.tagger import Tokens, last_said
from forbocai_py.understanding.tuned_matcher import NEAREST, SCALE

from ..minilm import BASE
from ..saving import resume, save_checkpoint
from .batches import IGNORED, Episode, batches
from .corpus import Game
from .model import Model

_RATE, _HEAD_RATE, _WARM_UP = 1.6e-3, 3e-3, 0.03
_WEIGHTS = {"start": 3.0, "role": 1.0, "act": 1.0, "action": 1.5}
_ALIKE = 0.6
_CHECKPOINT_STEPS = 100


def train(
    games: Sequence[Game], held_out: Sequence[Game], epochs: int, checkpoint: Path, folder: Path
) -> None:
    """Train on `games`, going on from `checkpoint` if it is there, and write to `folder`."""
    torch.manual_seed(0)
    vocabulary = NativeModel(model_file(BASE.name, lambda _progress: None), vocab_only=True)
    tokens, model = functools.cache(vocabulary.tokenize), Model()
    groups = [
        {"params": model.adapter.parameters(), "lr": _RATE},
        {"params": model.heads.parameters(), "lr": _HEAD_RATE, "weight_decay": 0.0},
    ]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.05, fused=True)
    steps, step = epochs * sum(1 for _ in batches(games, tokens, None)), 0
    done = resume(checkpoint, model, optimiser)
    began = time.monotonic()
    for epoch in range(epochs):
        for batch in batches(games, tokens, random.Random(epoch)):
            if (step := step + 1) <= done:
                continue
            share = min(step / (_WARM_UP * steps), 1 - (step - 1) / steps)
            for group, rate in zip(optimiser.param_groups, (_RATE, _HEAD_RATE), strict=True):
                group["lr"] = rate * share
            torch.manual_seed(step)
            losses = [_WEIGHTS[n] * _loss(*pair) for n, pair in _predict(model, batch).items()]
            torch.stack(losses).sum().backward()  # type: ignore[no-untyped-call]
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimiser.step()
            optimiser.zero_grad()
            if step % _CHECKPOINT_STEPS == 0 or step == steps:
                save_checkpoint(checkpoint, step, model, optimiser)
                print(f"Step {step} of {steps}, {time.monotonic() - began:.0f} s", flush=True)
        if step > done or step == steps:
            print(f"Held out after pass {epoch + 1}:", _score(model, held_out, tokens), flush=True)
    model.export(folder)


def _loss(logits: Tensor, labels: Tensor) -> Tensor:
    total = functional.cross_entropy(logits, labels, ignore_index=IGNORED, reduction="sum")
    return total / (labels != IGNORED).sum().clamp(min=1)


def _predict(model: Model, batch: list[Episode]) -> dict[str, tuple[Tensor, Tensor]]:
    """Return the logits and the labels of each task."""
    lines = [line for episode in batch for line in episode.lines]
    texts = [text for episode in batch for action in episode.actions for text in action]
    rows = model([*(line.tokens for line in lines), *texts])
    origins = list(itertools.accumulate((len(line.tokens) for line in lines), initial=0))
    ends = itertools.accumulate(map(len, texts), initial=0)
    inner = [(start + 1, end - 1) for start, end in itertools.pairwise(ends)]
    rows, examples = rows[: origins[-1]], _means(rows[origins[-1] :], inner)
    placed = list(zip(origins, lines, strict=False))
    firsts = rows[[origin + first for origin, line in placed for first in line.firsts]]
    parts = _means(rows, [(at + a, at + b) for at, line in placed for a, b in line.ranges])
    sentences = [(at, *last_said(line.tokens)) for at, line in placed for _ in line.ranges]
    heard = _means(rows, [(at + start, at + end) for at, start, end in sentences])
    meant = parts + heard * model.heads["gate"](parts).sigmoid()
    starts = functional.pad(model.heads["start"](firsts), (1, 0))

    def labels(name: str) -> Tensor:
        return torch.tensor([label for line in lines for label in getattr(line, name)])

    return {
        "start": (starts, labels("starts")),
        "role": (model.heads["role"](firsts), labels("roles")),
        "act": (model.heads["act"](parts), labels("acts")),
        "action": (
            _action_logits(batch, examples, meant, model.heads["none"](parts), model.training),
            labels("actions"),
        ),
    }


def _action_logits(
    batch: list[Episode], examples: Tensor, meant: Tensor, none: Tensor, training: bool
) -> Tensor:
    """Return a row for each part: no action, each action of its own game, and then other games'.

    Those are further wrong answers for a part with an action, unless they are much like it.
    """
    actions = [action for episode in batch for action in episode.actions]
    if not actions:
        return none
    groups = torch.split(functional.normalize(examples), [*map(len, actions)])
    unit = functional.normalize(meant)
    means = functional.normalize(torch.stack([rows.mean(0) for rows in groups]))
    nearest = torch.stack([(unit @ rows.T).amax(1) for rows in groups], 1)
    scores = SCALE * (NEAREST * nearest + (1 - NEAREST) * unit @ means.T)
    alike, logits, row, first = (means @ means.T).detach() > _ALIKE, [], 0, 0
    for episode in batch:
        labels = torch.tensor([label for line in episode.lines for label in line.actions])
        own = torch.arange(len(actions)) < len(episode.actions)
        barred = alike[(first + labels - 1).clamp(min=0)] | (labels == 0)[:, None]
        barred = (barred | (not training)).roll(-first, 1) & ~own
        logits.append(scores[row : row + len(labels)].roll(-first, 1).masked_fill(barred, -30))
        row, first = row + len(labels), first + len(episode.actions)
    return torch.cat([none, torch.cat(logits)], 1)


def _means(rows: Tensor, ranges: list[tuple[int, int]]) -> Tensor:
    shares = torch.zeros(len(ranges), len(rows))
    for index, (start, end) in enumerate(ranges):
        shares[index, start:end] = 1 / max(1, end - start)
    return shares @ rows


def _score(model: Model, games: Sequence[Game], tokens: Tokens) -> dict[str, float]:
    """Return each task's accuracy, and that of the action among the parts that ask for one."""
    right: dict[str, list[bool]] = defaultdict(list)
    model.eval()
    with torch.no_grad():
        for batch in batches(games, tokens, None):
            for name, (logits, labels) in _predict(model, batch).items():
                hits = logits.argmax(1) == labels
                right[name] += hits[labels != IGNORED].tolist()
                right["asked"] += hits[labels > 0].tolist() if name == "action" else []
    model.train()
    return {name: round(100 * sum(hits) / len(hits), 1) for name, hits in right.items()}
