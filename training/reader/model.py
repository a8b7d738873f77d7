"""The Reader's encoder: MiniLM with an adapter and heads."""

from pathlib import Path

import numpy as np
from torch import nn

from forbocai_py.understanding.parts import Act, Role

from ..minilm import SIZE, MiniLM

_RANK = 32


class Model(MiniLM):
    """Its `heads` read the rows that it returns."""

    def __init__(self) -> None:
        super().__init__(_RANK)
        sizes = {"start": 1, "role": len(Role), "act": len(Act), "none": 1, "gate": 1}
        self.heads = nn.ModuleDict({name: nn.Linear(SIZE, size) for name, size in sizes.items()})
        nn.init.constant_(self.heads["none"].get_parameter("bias"), 7.0)

    def export(self, folder: Path) -> None:
        """Write the adapter as GGUF, and the heads as arrays."""
        self.export_adapter(folder / "reader-adapter.gguf")
        heads = {name: value.numpy() for name, value in self.heads.state_dict().items()}
        np.savez(folder / "reader-heads.npz", **heads)
