"""Write adapters for llama.cpp, and the checkpoints from which a long run goes on."""

from pathlib import Path

import gguf
import numpy as np
import torch
from torch import nn
from torch.optim import Optimizer


def write_adapter(path: Path, family: str, alpha: float, matrices: nn.ParameterDict) -> None:
    """Write a LoRA as GGUF. Its `matrices` have names such as `3_attn_q_a`."""
    writer = gguf.GGUFWriter(path, family)
    writer.add_type(gguf.GGUFType.ADAPTER)
    writer.add_string(gguf.Keys.Adapter.TYPE, "lora")
    writer.add_float32(gguf.Keys.Adapter.LORA_ALPHA, alpha)
    for name, matrix in matrices.items():
        layer, short = name[:-2].split("_", 1)
        values = matrix.detach().numpy().astype(np.float16)
        writer.add_tensor(f"blk.{layer}.{short}.weight.lora_{name[-1]}", values)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def save_checkpoint(path: Path, step: int, model: nn.Module, optimiser: Optimizer) -> None:
    """Write a checkpoint whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_suffix(".new")
    torch.save((step, model.state_dict(), optimiser.state_dict()), scratch)
    scratch.replace(path)


def resume(path: Path, model: nn.Module, optimiser: Optimizer) -> int:
    """Load the checkpoint if there is one, and return how many steps are done."""
    if not path.exists():
        return 0
    done, weights, moments = torch.load(path)
    model.load_state_dict(weights)
    optimiser.load_state_dict(moments)
    return int(done)
