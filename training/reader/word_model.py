"""Train the model that tells an English part's act from its words, for games with no encoder."""

import itertools
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from forbocai_py.understanding.parts import Act
from forbocai_py.understanding.word_tagger import BUCKETS, buckets

from .corpus import Game
from .labels import act_of

_STEPS = 200


def train(games: Sequence[Game], held_out: Sequence[Game], folder: Path) -> None:
    """Fit a softmax regression, and write it to `folder`."""
    table = torch.zeros(BUCKETS, len(Act), requires_grad=True)
    optimiser = torch.optim.Adam([table], 0.1, weight_decay=1e-5)
    rows, labels = _parts(games)
    for _ in range(_STEPS):
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(_logits(table, rows), labels).backward()  # type: ignore[no-untyped-call]
        optimiser.step()
    rows, labels = _parts(held_out)
    right = (_logits(table, rows).argmax(1) == labels).float().mean()
    print(f"Held out, by words alone: {100 * right:.1f}% of acts")
    np.savez_compressed(folder / "reader-words.npz", acts=table.detach().numpy().astype(np.float16))


def _parts(games: Sequence[Game]) -> tuple[tuple[torch.Tensor, torch.Tensor], torch.Tensor]:
    every = (part for game in games for turn in game.turns for part in turn.parts)
    known = [(buckets(part.text), act) for part in every if (act := act_of(part)) is not None]
    # With nothing of the agent's line to go by, every yes is alike.
    labels = torch.tensor([Act.AGREE if act == Act.ACCEPT else act for _, act in known])
    sizes = torch.tensor([len(rows) for rows, _ in known])
    return (torch.tensor(list(itertools.chain(*(rows for rows, _ in known)))), sizes), labels


def _logits(table: torch.Tensor, rows: tuple[torch.Tensor, torch.Tensor]) -> torch.Tensor:
    flat, sizes = rows
    sums = torch.nn.functional.embedding_bag(flat, table, sizes.cumsum(0) - sizes, mode="sum")
    return sums / sizes[:, None].sqrt()
