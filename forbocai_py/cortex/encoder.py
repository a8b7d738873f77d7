"""The tuned encoder: the default embedding model with our own adapters, on llama.cpp."""

import functools
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

import numpy as np

from ..protocol.errors import ForbocError, closed
from ..protocol.files import WEIGHTS
from ..protocol.vectors import ENCODER_TOKENS, Embeds, Task, Vector
from .native import NativeModel

_ADAPTERS = {task: WEIGHTS / f"{task}-adapter.gguf" for task in get_args(Task)}


class Encoder:
    """Gives a vector for each token. `plain` is the model at `path` without an adapter."""

    def __init__(self, path: Path, plain: Embeds) -> None:
        self.plain = plain
        self._lock = threading.Lock()
        self._native = native = NativeModel(path)
        self._tokens = functools.lru_cache(maxsize=8192)(self._tokenize)
        try:
            native.open_context(
                batch=ENCODER_TOKENS,
                threads=1,
                n_ctx=ENCODER_TOKENS,
                embeddings=True,
                pooling_type=native.llama.LLAMA_POOLING_TYPE_NONE,
            )
            for path_of_adapter in _ADAPTERS.values():
                native.load_adapter(path_of_adapter)
        except ForbocError:
            native.close()
            raise
        self._size = native.llama.llama_model_n_embd_out(native.model)

    def tokens(self, word: str) -> Sequence[int]:
        """Return the tokens of one word."""
        return self._tokens(word)

    def _tokenize(self, word: str) -> list[int]:
        with self._lock:
            return self._native.tokenize(word)

    def states(self, tokens: Sequence[int], task: Task = "reader") -> Vector:
        """Return a row for each of `tokens`."""
        with self._lock:
            native = self._native
            if not native.context:
                raise closed()
            native.use_adapter(_ADAPTERS[task])
            native.decode((token, 0, position, True) for position, token in enumerate(tokens))
            values = native.llama.llama_get_embeddings(native.context)
            return np.array(np.ctypeslib.as_array(values, (len(tokens), self._size)))

    def close(self) -> None:
        """Free the model's memory."""
        with self._lock:
            self._native.close()
