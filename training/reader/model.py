"""MiniLM with a low-rank adapter and the Reader's heads, and its export for llama.cpp."""

import itertools
from collections.abc import Sequence
from pathlib import Path

import gguf
import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from forbocai_py.cortex import catalogue
from forbocai_py.understanding.parts import Act, Role

BASE = catalogue.ENTRIES[catalogue.DEFAULT_EMBEDDING_MODEL]
_LAYERS, _HEADS, _SIZE, _RANK = 6, 12, 384, 32
_DROPOUT = 0.1
# The adapted matrices: each one's name in the base model and in GGUF.
_MATRICES = {
    "attention.self.query": "attn_q",
    "attention.self.key": "attn_k",
    "attention.self.value": "attn_v",
    "attention.output.dense": "attn_output",
    "intermediate.dense": "ffn_up",
    "output.dense": "ffn_down",
}


class Model(nn.Module):
    """Sequences are packed without padding, which makes training on a CPU about twice as fast."""

    def __init__(self) -> None:
        super().__init__()
        self._base = load_file(
            hf_hub_download(BASE.repo, "model.safetensors", revision=BASE.revision)
        )
        self.adapter = nn.ParameterDict()
        for layer, (name, short) in itertools.product(range(_LAYERS), _MATRICES.items()):
            rows, columns = self._base[f"encoder.layer.{layer}.{name}.weight"].shape
            self.adapter[f"{layer}_{short}_a"] = torch.randn(_RANK, columns) / columns**0.5
            self.adapter[f"{layer}_{short}_b"] = torch.zeros(rows, _RANK)
        sizes = {"start": 1, "role": len(Role), "act": len(Act), "none": 1, "gate": 1}
        self.heads = nn.ModuleDict({name: nn.Linear(_SIZE, size) for name, size in sizes.items()})
        nn.init.constant_(self.heads["none"].get_parameter("bias"), 7.0)

    def forward(self, sequences: Sequence[Sequence[int]]) -> Tensor:
        """Return a row for each token, one sequence after another."""
        tokens = torch.tensor(list(itertools.chain(*sequences)))
        places = torch.cat([torch.arange(len(each)) for each in sequences])
        lengths = torch.tensor(list(map(len, sequences)))
        mask = torch.arange(int(lengths.max())) < lengths[:, None]
        real = mask.flatten().nonzero()[:, 0]
        rows = self._base["embeddings.word_embeddings.weight"][tokens]
        rows = rows + self._base["embeddings.position_embeddings.weight"][places]
        rows = rows + self._base["embeddings.token_type_embeddings.weight"][0]
        rows = self._dropped(self._normed(rows, "embeddings"))
        for layer in range(_LAYERS):
            split = [
                rows.new_zeros(mask.numel(), _SIZE)
                .index_copy(0, real, self._linear(rows, layer, f"attention.self.{name}"))
                .view(*mask.shape, _HEADS, -1)
                .transpose(1, 2)
                for name in ("query", "key", "value")
            ]
            attended = functional.scaled_dot_product_attention(
                split[0], split[1], split[2], attn_mask=mask[:, None, None]
            )
            mixed = attended.transpose(1, 2).reshape(-1, _SIZE).index_select(0, real)
            rows = rows + self._linear(mixed, layer, "attention.output.dense")
            rows = self._normed(rows, f"encoder.layer.{layer}.attention.output")
            wide = functional.gelu(self._linear(rows, layer, "intermediate.dense"))
            rows = rows + self._dropped(self._linear(wide, layer, "output.dense"))
            rows = self._normed(rows, f"encoder.layer.{layer}.output")
        return rows

    def _linear(self, rows: Tensor, layer: int, name: str) -> Tensor:
        base, own = f"encoder.layer.{layer}.{name}", f"{layer}_{_MATRICES[name]}"
        plain = functional.linear(rows, self._base[f"{base}.weight"], self._base[f"{base}.bias"])
        narrow = functional.linear(rows, self.adapter[f"{own}_a"])
        return plain.addmm_(narrow, self.adapter[f"{own}_b"].T)

    def _normed(self, rows: Tensor, name: str) -> Tensor:
        weight, bias = (self._base[f"{name}.LayerNorm.{each}"] for each in ("weight", "bias"))
        return functional.layer_norm(rows, (_SIZE,), weight, bias, 1e-12)

    def _dropped(self, rows: Tensor) -> Tensor:
        return functional.dropout(rows, _DROPOUT, self.training)

    def export(self, folder: Path) -> None:
        """Write the adapter as GGUF, and the heads as arrays."""
        writer = gguf.GGUFWriter(folder / "reader-adapter.gguf", "bert")
        writer.add_type(gguf.GGUFType.ADAPTER)
        writer.add_string(gguf.Keys.Adapter.TYPE, "lora")
        writer.add_float32(gguf.Keys.Adapter.LORA_ALPHA, _RANK)
        for name, matrix in self.adapter.items():
            layer, short = name[:-2].split("_", 1)
            values = matrix.detach().numpy().astype(np.float16)
            writer.add_tensor(f"blk.{layer}.{short}.weight.lora_{name[-1]}", values)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()
        heads = {name: value.numpy() for name, value in self.heads.state_dict().items()}
        np.savez(folder / "reader-heads.npz", **heads)
