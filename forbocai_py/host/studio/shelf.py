"""The editor's models: loaded when first needed, freed on request, and never fetched unasked."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ...cortex.library import cached_file
from ...cortex.native import NativeModel
from ...cortex.runtime import Runtime, Settings
from ...protocol.errors import ForbocError
from ..rpc import Params

_CHARS_PER_TOKEN = 4


class Shelf:
    """Each call takes `models`: the project's `model`, `embeddingModel` and `settings`."""

    def __init__(self) -> None:
        self.runtime = Runtime(Settings())
        self._lock = threading.RLock()
        self._models: Params = {}
        self._vocabulary: NativeModel | None = None
        self._vocabulary_lock = threading.Lock()

    @contextmanager
    def using(self, models: Params, *, speech: bool) -> Iterator[list[ForbocError]]:
        """Load what is needed and keep it loaded meanwhile. Yields what could not be loaded."""
        with self._lock:
            if models != self._models:
                self.unload()
                self.runtime.settings = Settings._of(models["settings"])
                self._models = models
            runtime, problems = self.runtime, list[ForbocError]()

            def load(loader: Callable[..., None], name: str) -> None:
                try:
                    loader(str(cached_file(name)) if name else None, lambda _progress: None)
                except ForbocError as problem:
                    problems.append(problem)
                    loader(None, lambda _progress: None)

            if runtime.embedder is None:
                load(runtime.load_embedder, models["embeddingModel"])
            if speech and runtime.language is None:
                load(runtime.load_language, models["model"])
            yield problems

    def unload(self) -> None:
        """Free the models, once nothing is using them."""
        with self._lock:
            self.runtime.close()

    def close(self) -> None:
        """Free the models and the vocabulary."""
        self.unload()
        with self._vocabulary_lock:
            if self._vocabulary:
                self._vocabulary.close()

    def count_tokens(self, model: str, text: str) -> tuple[int, bool]:
        """Return the tokens in `text`, and whether that is exact. It loads only the vocabulary."""
        with self._vocabulary_lock:
            try:
                return len(self._vocabulary_of(cached_file(model)).tokenize(text)), True
            except ForbocError:
                return -(-len(text) // _CHARS_PER_TOKEN), False

    def _vocabulary_of(self, path: Path) -> NativeModel:
        if self._vocabulary and self._vocabulary.path != path:
            self._vocabulary.close()
            self._vocabulary = None
        self._vocabulary = self._vocabulary or NativeModel(path, vocab_only=True)
        return self._vocabulary
