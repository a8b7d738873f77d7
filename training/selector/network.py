"""The Selector in torch. forbocai_py/answers/selector.py is the same network, for games."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from forbocai_py.answers.evidence import COSINES
from forbocai_py.answers.options import Move

from ..minilm import SIZE, MiniLM

_RANK, _QUERIES, _CONTEXT, _WIDTH = 16, 3, 128, 64
# The optimiser moves each weight at one pace, and these have much further to go than the rest.
_PACE, _SHARPNESS = 10.0, 20.0


class Case(NamedTuple):
    """One line's evidence as tensors. `right` has a row of its options for each needed fact.

    A case may be made one with no answer by leaving out the options that are `revealing`.
    """

    tokens: list[int]
    split: int
    context: Tensor
    features: Tensor
    moves: Tensor
    owners: Tensor
    places: Tensor
    vectors: Tensor
    right: Tensor
    revealing: Tensor


class Scorer(nn.Module):
    """Gives each option a score, from its features and the line's context."""

    def __init__(self, context: int, features: int) -> None:
        super().__init__()
        self.context, self.prior = nn.Linear(context, _CONTEXT), nn.Linear(_CONTEXT, len(Move))
        self.first, self.steering = nn.Linear(features, _WIDTH), nn.Linear(_CONTEXT, _WIDTH)
        self.second, self.last = nn.Linear(_WIDTH, _WIDTH), nn.Linear(_WIDTH, 1)
        self.move_rows = nn.Parameter(0.2 * torch.randn(len(Move), _WIDTH))
        self.shared = nn.Parameter(torch.zeros(features))
        self.own = nn.Parameter(torch.zeros(len(Move), features))

    @property
    def direct(self) -> Tensor:
        """Each move's weight for each feature."""
        return _PACE / 2 * self.shared + 2 * self.own

    def scores(self, context: Tensor, features: Tensor, moves: Tensor) -> Tensor:
        """Return the scores of one line's options."""
        state = functional.dropout(self.context(context).relu(), 0.15, self.training)
        rows = (self.first(features) + self.steering(state) + self.move_rows[moves]).relu()
        direct = (features * self.direct[moves]).sum(1)
        scores: Tensor = self.last(self.second(rows).relu())[:, 0] + direct
        prior: Tensor = self.prior(state)[moves]
        return scores + prior

    def arrays(self) -> dict[str, Tensor]:
        """Return the weights under the names that games read."""
        found = {name: each for name, each in self.named_parameters() if "." in name}
        return found | {"move_rows": self.move_rows, "direct": self.direct}


class WordSelector(nn.Module):
    """Stands in where there is no embedding model, and so no cosine."""

    def __init__(self, sample: Case) -> None:
        super().__init__()
        self.scorer = Scorer(len(sample.context), sample.features.shape[1])

    def forward(self, cases: Sequence[Case]) -> list[Tensor]:
        """Return the scores of each case's options."""
        rows = (functional.pad(c.features[:, COSINES:].float(), (COSINES, 0)) for c in cases)
        return [self.scorer.scores(c.context, r, c.moves) for c, r in zip(cases, rows, strict=True)]

    def export(self, folder: Path) -> None:
        """Write the weights."""
        _write(folder / "selector-words.npz", self.scorer.arrays())


class Selector(nn.Module):
    """Only the line goes through the adapter. The options keep the plain model's vectors."""

    def __init__(self, sample: Case) -> None:
        super().__init__()
        self.encoder, self.attention = MiniLM(_RANK), nn.Linear(SIZE, _QUERIES + 1)
        self.line_bias = nn.Parameter(torch.full((_QUERIES + 1,), 1.5))
        nn.init.zeros_(self.attention.weight)
        width = sample.features.shape[1]
        self.scorer = Scorer(len(sample.context) + SIZE, width + 3 * _QUERIES + 1)
        # Each query starts out seeking one of an option's three texts.
        self.scorer.shared.data[width : -1 : _QUERIES + 1] = 1.5

    def forward(self, cases: Sequence[Case]) -> list[Tensor]:
        """Return the scores of each case's options."""
        rows = self.encoder([case.tokens for case in cases])
        states = rows.split([len(case.tokens) for case in cases])
        pooled = list(map(self._pooled, cases, states))
        self.sought = functional.normalize(torch.stack(pooled)[:, _QUERIES - 1])
        return list(map(self._scores, cases, pooled))

    def _pooled(self, case: Case, states: Tensor) -> Tensor:
        in_line = (torch.arange(len(states)) < case.split)[:, None]
        weights: Tensor = (self.attention(states) + in_line * self.line_bias).softmax(0)
        return weights.T @ states

    def contrast(self, cases: Sequence[Case]) -> Tensor:
        """Return the loss of telling each answer's text from all the texts of the last batch.

        One character has too few texts to teach what a question is after.
        """
        texts = [case.vectors[torch.unique(case.places[:, 2])].float() for case in cases]
        logits, losses = _SHARPNESS * self.sought @ torch.cat(texts).T, [torch.zeros(())]
        for case, query, row in zip(cases, self.sought, logits, strict=True):
            places = case.places[case.right.any(0), 2]
            if len(places := places[places > 0]):
                own = _SHARPNESS * case.vectors[places].float() @ query
                losses.append(row.logsumexp(0) - own.logsumexp(0))
        return torch.stack(losses).sum() / len(cases)

    def _scores(self, case: Case, pooled: Tensor) -> Tensor:
        cosines = (case.vectors.float() @ functional.normalize(pooled[:-1]).T)[case.places]
        best = torch.zeros(int(case.owners.max()) + 1)
        best = best.scatter_reduce(0, case.owners, cosines[:, 2, 0], "amax")[case.owners]
        extra = torch.cat([cosines.flatten(1), (best * (case.owners > 0))[:, None]], 1)
        features = torch.cat([case.features.float(), extra], 1)
        return self.scorer.scores(torch.cat([case.context, pooled[-1]]), features, case.moves)

    def export(self, folder: Path) -> None:
        """Write the adapter and the other weights."""
        self.encoder.export_adapter(folder / "selector-adapter.gguf")
        own = dict(self.attention.named_parameters("attention")) | {"line_bias": self.line_bias}
        _write(folder / "selector-heads.npz", self.scorer.arrays() | own)


def _write(path: Path, arrays: dict[str, Tensor]) -> None:
    halves = {name: each.detach().numpy().astype(np.float16) for name, each in arrays.items()}
    np.savez(path, allow_pickle=False, **halves)
