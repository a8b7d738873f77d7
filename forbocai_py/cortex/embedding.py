"""Turn text into unit vectors, on llama.cpp or on sentence-transformers."""

import functools
import hashlib
import threading
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from ..protocol.errors import ForbocError, closed
from ..protocol.vectors import Vector
from . import catalogue
from .encoder import Encoder
from .library import OnProgress, model_file
from .native import NativeModel

_REFERENCE_PREFIX = "sentence-transformers:"
# What MiniLM was trained on, and where sentence-transformers cuts it.
_MOST_TOKENS = 256


class Embedder(ABC):
    """An embedding model that any thread may call. Vectors under one `name` are comparable."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.encoder: Encoder | None = None
        # The default model, if it was loaded only for the encoder.
        self._base: Embedder | None = None
        self._lock = threading.Lock()
        # A line is embedded for recall and for the decision, and villagers share examples.
        self._cached = functools.lru_cache(maxsize=4096)(self._embed_alone)

    def embed(self, text: str) -> Vector:
        """Return the unit vector for `text`."""
        return self._cached(text)

    def embed_stock(self, texts: Sequence[str]) -> Vector:
        """Return a row for each of `texts`. They are kept on disk, if it can be written to."""
        # One vector tells apart two models that have the same name.
        key = repr(texts).encode() + self.embed(texts[0]).round(2).tobytes()
        path = catalogue.cache_folder() / "vectors" / f"{hashlib.sha256(key).hexdigest()[:24]}.npy"
        with suppress(OSError, ValueError, EOFError):
            return np.asarray(np.load(path), np.float32)
        rows = np.array([self.embed(text) for text in texts])
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            np.save(path, rows)
        return rows

    def _embed_alone(self, text: str) -> Vector:
        with self._lock:
            vector = self._compute(text)
        return (vector / (np.linalg.norm(vector) or 1.0)).astype(np.float32)

    @abstractmethod
    def _compute(self, text: str) -> Vector: ...

    def close(self) -> None:
        """Free the models' memory."""
        for model in (self.encoder, self._base):
            if model:
                model.close()


class _LlamaEmbedder(Embedder):
    def __init__(self, path: Path) -> None:
        super().__init__(path.stem)
        self._native = native = NativeModel(path)
        try:
            native.open_context(batch=_MOST_TOKENS, threads=1, n_ctx=_MOST_TOKENS, embeddings=True)
            if native.llama.llama_pooling_type(native.context) <= 0:
                raise ForbocError(
                    "invalid_model",
                    f"{path} is not an embedding model.",
                    f"Use {catalogue.DEFAULT_EMBEDDING_MODEL}.",
                )
        except ForbocError:
            native.close()
            raise
        self._size = native.llama.llama_model_n_embd_out(native.model)

    def _compute(self, text: str) -> Vector:
        native = self._native
        if not native.context:
            raise closed()
        tokens = native.tokenize(text, add_ends=True)
        if len(tokens) > _MOST_TOKENS:
            tokens = tokens[: _MOST_TOKENS - 1] + tokens[-1:]
        if memory := native.llama.llama_get_memory(native.context):
            native.llama.llama_memory_clear(memory, False)
        native.decode((token, 0, position, True) for position, token in enumerate(tokens))
        values = native.llama.llama_get_embeddings_seq(native.context, 0)
        return np.array(values[: self._size], dtype=np.float32)

    def close(self) -> None:
        super().close()
        with self._lock:
            self._native.close()


class _ReferenceEmbedder(Embedder):
    def __init__(self, model: str) -> None:
        super().__init__(_REFERENCE_PREFIX + model)
        try:
            from sentence_transformers import SentenceTransformer
        except ImportError as error:
            raise ForbocError(
                "runtime_missing",
                "sentence-transformers is not installed.",
                'Run pip install ".[sentence-transformers]" in the checkout.',
            ) from error
        entry = catalogue.ENTRIES.get(model.lower())
        try:
            self._model = SentenceTransformer(entry.repo if entry else model, device="cpu")
        except OSError as error:
            raise ForbocError(
                "model_not_found", f"Cannot load '{model}': {error}", "Check the name."
            ) from error

    def _compute(self, text: str) -> Vector:
        return np.asarray(self._model.encode(text, show_progress_bar=False), dtype=np.float32)


def load_embedder(model: str, progress: OnProgress) -> Embedder:
    """Load `model`: a name, hub name or path, or `sentence-transformers:` and a name.

    The Reader's encoder comes with it, whatever the model.
    """
    embedder: Embedder
    base = catalogue.ENTRIES[catalogue.DEFAULT_EMBEDDING_MODEL].path
    if model.startswith(_REFERENCE_PREFIX):
        embedder = _ReferenceEmbedder(model.removeprefix(_REFERENCE_PREFIX))
    else:
        embedder = _LlamaEmbedder(path := model_file(model, progress))
        # An export has the default model beside its own.
        base = path.with_name(base.name) if path.with_name(base.name).is_file() else base
    try:
        # Who names a file expects no download.
        if not base.is_file() and not Path(model).is_file():
            model_file(catalogue.DEFAULT_EMBEDDING_MODEL, progress)
        if base.is_file():
            embedder._base = None if embedder.name == base.stem else _LlamaEmbedder(base)
            embedder.encoder = Encoder(base, embedder._base or embedder)
    except BaseException:
        embedder.close()
        raise
    return embedder
