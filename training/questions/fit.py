"""Train the model that tells what a sentence asks. training/README.md explains it."""

import itertools
import re
import zlib
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from forbocai_py.cortex.catalogue import DEFAULT_EMBEDDING_MODEL
from forbocai_py.cortex.embedding import load_embedder
from forbocai_py.protocol.files import WEIGHTS
from forbocai_py.understanding.questions import ASPECTS, DIRECTIONS, HEADS, Kind
from forbocai_py.understanding.word_tagger import BUCKETS, buckets

_LINE = re.compile(r"([a-z]+)(?: ([a-z]+)([+-])?)?: (.+)")
_STEPS, _HELD_OUT = 100, 20
_WORD_DECAY, _MEANING_DECAY = 3e-6, 1.2e-5
# Only the rows of words that bear on the answer are kept, so that the file is small.
_LEAST_WEIGHT = 0.15


def _read() -> dict[str, tuple[int, int, int]]:
    labelled = {}
    for path in sorted((Path(__file__).parent / "data").glob("*.txt")):
        for line in filter(None, path.read_text("utf-8").splitlines()):
            if not (found := _LINE.fullmatch(line)):
                raise ValueError(f"{path}: cannot read '{line}'")
            kind, aspect, sign, text = found.groups("")
            direction = DIRECTIONS.index(int(f"{sign}1") if sign else 0)
            labelled[text] = (list(Kind).index(Kind(kind)), ASPECTS.index(aspect), direction)
    return labelled


def _loss(logits: Tensor, labels: Tensor) -> Tensor:
    pairs = zip(torch.split(logits, list(HEADS), 1), labels.T, strict=True)
    return torch.stack([functional.cross_entropy(*pair) for pair in pairs]).sum()


def main() -> None:
    """Fit the words alone and with the meaning at once, so that one file serves both."""
    labelled = _read()
    embedder = load_embedder(DEFAULT_EMBEDDING_MODEL, lambda _progress: None)
    vectors = torch.tensor(embedder.embed_stock(list(labelled)))
    labels, rows = torch.tensor(list(labelled.values())), list(map(buckets, labelled))
    used, flat = torch.unique(torch.tensor(list(itertools.chain(*rows))), return_inverse=True)
    sizes = torch.tensor(list(map(len, rows)))
    held = torch.tensor([zlib.crc32(text.encode()) % _HELD_OUT == 0 for text in labelled])
    words, meaning, bias = (
        torch.zeros(count, sum(HEADS), requires_grad=True)
        for count in (len(used), vectors.shape[1], 1)
    )
    groups = [
        {"params": [words], "weight_decay": _WORD_DECAY},
        {"params": [meaning, bias], "weight_decay": _MEANING_DECAY},
    ]
    optimiser = torch.optim.Adam(groups, 0.2)
    for _ in range(_STEPS):
        optimiser.zero_grad()
        sums = functional.embedding_bag(flat, words, sizes.cumsum(0) - sizes, mode="sum")
        alone = sums / sizes[:, None].sqrt()
        both = alone + vectors @ meaning + bias
        loss = _loss(both[~held], labels[~held]) + 0.5 * _loss(alone[~held], labels[~held])
        loss.backward()  # type: ignore[no-untyped-call]
        optimiser.step()
    for name, logits in (("words alone", alone), ("words and meaning", both)):
        chosen = torch.stack(
            [each.argmax(1) for each in torch.split(logits[held], list(HEADS), 1)], 1
        )
        kind, aspect, direction = 100 * (chosen == labels[held]).float().mean(0)
        print(f"Held out, by {name}: kind {kind:.1f}%, aspect {aspect:.1f}%, way {direction:.1f}%")
    table = torch.zeros(BUCKETS, sum(HEADS)).index_copy(
        0, used, words * (words.abs() > _LEAST_WEIGHT)
    )
    arrays = {"words": table, "meaning": meaning, "bias": bias[0]}
    halves = {name: each.detach().numpy().astype(np.float16) for name, each in arrays.items()}
    np.savez_compressed(WEIGHTS / "reader-questions.npz", allow_pickle=False, **halves)


if __name__ == "__main__":
    main()
