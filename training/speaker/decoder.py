"""The default language model in torch, read from the quantised file that games run, with a LoRA."""

from pathlib import Path

import gguf
import torch
from torch import Tensor, nn
from torch.nn import functional

from ..saving import write_adapter

_RANK, _SCALE, _TUNED_LAYERS = 8, 2.0, 18
_MATRICES = ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down")


class Decoder(nn.Module):
    """Only the top layers are tuned, so that gradients need not go through the rest."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        file = gguf.GGUFReader(path)
        self._base = {
            each.name: torch.tensor(gguf.quants.dequantize(each.data, each.tensor_type))
            for each in file.tensors
        }
        # A product is a fifth faster with its matrix stored by columns.
        self._base = {
            name: each.T.contiguous().T if each.ndim == 2 else each
            for name, each in self._base.items()
        }
        self._layers, heads, width, self._theta, self._epsilon = (
            file.fields[f"llama.{name}"].contents()
            for name in (
                *("block_count", "attention.head_count", "embedding_length"),
                *("rope.freq_base", "attention.layer_norm_rms_epsilon"),
            )
        )
        self._head_size = width // heads
        self.adapter = nn.ParameterDict()
        for layer in range(self._layers - _TUNED_LAYERS, self._layers):
            for name in _MATRICES:
                outputs, inputs = self._base[f"blk.{layer}.{name}.weight"].shape
                self.adapter[f"{layer}_{name}_a"] = torch.randn(_RANK, inputs) / (3 * inputs) ** 0.5
                self.adapter[f"{layer}_{name}_b"] = torch.zeros(outputs, _RANK)

    def forward(self, tokens: Tensor, places: Tensor, sees: Tensor, wanted: Tensor) -> Tensor:
        """Return the logits after the `wanted` tokens. `sees` is the attention mask."""
        rates = self._theta ** (-torch.arange(0, self._head_size, 2) / self._head_size)
        angles = places[:, None] * rates
        turns = torch.polar(torch.ones_like(angles), angles)
        rows = self._base["token_embd.weight"][tokens]
        for layer in range(self._layers):
            rows = rows + self._attended(rows, layer, turns, sees)
            rows = rows[wanted] if layer == self._layers - 1 else rows
            normed = self._normed(rows, f"blk.{layer}.ffn_norm")
            gate, up = (self._linear(normed, layer, name) for name in ("ffn_gate", "ffn_up"))
            rows = rows + self._linear(functional.silu(gate) * up, layer, "ffn_down")
        return self._normed(rows, "output_norm") @ self._base["token_embd.weight"].T

    def _attended(self, rows: Tensor, layer: int, turns: Tensor, sees: Tensor) -> Tensor:
        normed = self._normed(rows, f"blk.{layer}.attn_norm")
        query, key, value = (
            self._linear(normed, layer, name).view(len(rows), -1, self._head_size).transpose(0, 1)
            for name in _MATRICES[:3]
        )
        query, key = (
            torch.view_as_real(
                torch.view_as_complex(torch.unflatten(each, 2, (-1, 2))) * turns
            ).flatten(2)
            for each in (query, key)
        )
        mixed = functional.scaled_dot_product_attention(
            query[None], key[None], value[None], sees, enable_gqa=True
        )
        return self._linear(mixed[0].transpose(0, 1).flatten(1), layer, "attn_output")

    def _linear(self, rows: Tensor, layer: int, name: str) -> Tensor:
        result = functional.linear(rows, self._base[f"blk.{layer}.{name}.weight"])
        if f"{layer}_{name}_a" not in self.adapter:
            return result
        down, up = (self.adapter[f"{layer}_{name}_{half}"] for half in "ab")
        return result.addmm_(rows @ down.T, up.T, alpha=_SCALE)

    def _normed(self, rows: Tensor, name: str) -> Tensor:
        weight = self._base[f"{name}.weight"]
        return functional.rms_norm(rows, list(weight.shape), weight, self._epsilon)

    def export(self, path: Path) -> None:
        """Write the adapter as GGUF."""
        write_adapter(path, "llama", _SCALE * _RANK, self.adapter)
