"""MiniLM in torch, with a low-rank adapter that llama.cpp can load."""

import itertools
from collections.abc import Sequence
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from forbocai_py.cortex import catalogue

from .saving import write_adapter

BASE = catalogue.ENTRIES[catalogue.DEFAULT_EMBEDDING_MODEL]
_LAYERS, _HEADS, SIZE = 6, 12, 384
_DROPOUT = 0.1
# Widths are multiples of this, so that the kernels made for one shape are used again.
_STEP = 16
# The adapted matrices: each one's name in the base model and in GGUF.
_MATRICES = {
    "attention.self.query": "attn_q",
    "attention.self.key": "attn_k",
    "attention.self.value": "attn_v",
    "attention.output.dense": "attn_output",
    "intermediate.dense": "ffn_up",
    "output.dense": "ffn_down",
}


class MiniLM(nn.Module):
    """Its products are in bfloat16 on a CPU that has instructions for that."""

    def __init__(self, rank: int) -> None:
        super().__init__()
        self._rank = rank
        self._base = load_file(
            hf_hub_download(BASE.repo, "model.safetensors", revision=BASE.revision)
        )
        self._type = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
        self._narrow = {name: value.to(self._type) for name, value in self._base.items()}
        self.adapter = nn.ParameterDict()
        for layer, (name, short) in itertools.product(range(_LAYERS), _MATRICES.items()):
            rows, columns = self._base[f"encoder.layer.{layer}.{name}.weight"].shape
            self.adapter[f"{layer}_{short}_a"] = torch.randn(rank, columns) / columns**0.5
            self.adapter[f"{layer}_{short}_b"] = torch.zeros(rows, rank)

    def forward(self, sequences: Sequence[Sequence[int]]) -> Tensor:
        """Return a row for each token, one sequence after another."""
        tokens, places, owners, order = _packed(sequences)
        mask = torch.where(owners[:, :, None] == owners[:, None, :], 0, -1e4)[:, None].to(
            self._type
        )
        rows = self._base["embeddings.word_embeddings.weight"][tokens.flatten()]
        rows = rows + self._base["embeddings.position_embeddings.weight"][places.flatten()]
        rows = rows + self._base["embeddings.token_type_embeddings.weight"][0]
        rows = self._dropped(self._normed(rows, "embeddings"))
        for layer in range(_LAYERS):
            narrow = rows.to(self._type)
            query, key, value = (
                self._linear(narrow, layer, f"attention.self.{name}")
                .view(*tokens.shape, _HEADS, -1)
                .transpose(1, 2)
                for name in ("query", "key", "value")
            )
            # On a CPU, torch's own attention takes several times as long to differentiate.
            attended = ((query * (_HEADS / SIZE) ** 0.5) @ key.mT + mask).softmax(-1) @ value
            mixed = attended.transpose(1, 2).reshape(-1, SIZE)
            rows = rows + self._linear(mixed, layer, "attention.output.dense")
            rows = self._normed(rows, f"encoder.layer.{layer}.attention.output")
            wide = functional.gelu(self._linear(rows.to(self._type), layer, "intermediate.dense"))
            rows = rows + self._dropped(self._linear(wide, layer, "output.dense"))
            rows = self._normed(rows, f"encoder.layer.{layer}.output")
        return rows[order]

    def _linear(self, rows: Tensor, layer: int, name: str) -> Tensor:
        base, own = f"encoder.layer.{layer}.{name}", f"{layer}_{_MATRICES[name]}"
        down, up = (self.adapter[f"{own}_{half}"].to(self._type) for half in "ab")
        weight, bias = (self._narrow[f"{base}.{each}"] for each in ("weight", "bias"))
        return functional.linear(rows, weight, bias).addmm_(rows @ down.T, up.T)

    def _normed(self, rows: Tensor, name: str) -> Tensor:
        weight, bias = (self._base[f"{name}.LayerNorm.{each}"] for each in ("weight", "bias"))
        return functional.layer_norm(rows, (SIZE,), weight, bias, 1e-12)

    def _dropped(self, rows: Tensor) -> Tensor:
        return functional.dropout(rows, _DROPOUT, self.training)

    def export_adapter(self, path: Path) -> None:
        """Write the adapter."""
        write_adapter(path, "bert", self._rank, self.adapter)


def _packed(sequences: Sequence[Sequence[int]]) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Fit the sequences into rows of one width, as padding each would double the work.

    Return each cell's token, its place in its sequence and that sequence's number, and then the
    cells in the order of the sequences.
    """
    width = -(-max(map(len, sequences)) // _STEP) * _STEP
    used: list[int] = []
    starts = [0] * len(sequences)
    for number in sorted(range(len(sequences)), key=lambda n: -len(sequences[n])):
        size = len(sequences[number])
        row = next((i for i, taken in enumerate(used) if taken + size <= width), len(used))
        used += [0] * (row == len(used))
        starts[number] = row * width + used[row]
        used[row] += size
    cells = [
        (token, place, number + 1, starts[number] + place)
        for number, sequence in enumerate(sequences)
        for place, token in enumerate(sequence)
    ]
    *values, order = torch.tensor(cells).T
    empty = torch.zeros(len(used) * width, dtype=torch.long)
    tokens, places, owners = (empty.index_copy(0, order, each).view(-1, width) for each in values)
    return tokens, places, owners, order
