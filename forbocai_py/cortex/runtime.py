"""The models that a Cortex has loaded, and the wait for them."""

import os
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, TypeVar

from pydantic import Field

from ..protocol.errors import ForbocError
from . import gpu, machine
from .embedding import Embedder, load_embedder
from .engine import Engine
from .job import Timeouts
from .language import LanguageModel
from .library import OnProgress, Progress, model_file
from .llama import LlamaEngine
from .scripted import ScriptedModel
from .threads import Governor, default_threads
from .usage import Meter

_Loaded = TypeVar("_Loaded")
ModelSource = str | os.PathLike[str] | ScriptedModel | None


class Settings(Timeouts):
    """How the models run. `threads` of 0 leaves the game a core. The model speaks `languages`."""

    languages: Sequence[str] = ("en",)
    threads: Annotated[int, Field(ge=0, le=256)] = 0
    context_tokens: Annotated[int, Field(ge=256, le=131_072)] = 1024
    cache_mb: Annotated[int, Field(ge=1)] = 400
    gpu_layers: Annotated[int, Field(ge=0, le=999)] = 0
    adapter_folder: str = ""
    token_limit: Annotated[int, Field(ge=0)] | None = None
    credit_limit: Annotated[int, Field(ge=0)] | None = None


class Runtime:
    """Either model may be missing: that is Legacy Rules mode, or matching by words alone.

    `gpu` names the graphics card in use, and `gpu_notice` says why one that was asked for is not.
    """

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.meter = Meter()
        self.meter.limit, self.meter.credit_limit = settings.token_limit, settings.credit_limit
        self.embedder: Embedder | None = None
        self.language: LanguageModel | None = None
        self.gpu = ""
        self.gpu_notice: ForbocError | None = None
        self.embedder_settled = threading.Event()
        self.language_settled = threading.Event()

    def load_embedder(self, model: str | None, progress: OnProgress) -> None:
        """Load the embedding model, if one is named. Waiting callers go on even if it fails."""
        try:
            self.embedder = _guarded(lambda: load_embedder(model, progress)) if model else None
        finally:
            self.embedder_settled.set()

    def load_language(self, model: ModelSource, progress: OnProgress) -> None:
        """Load the language model, if one is named. Waiting callers go on even if it fails."""
        self.gpu, self.gpu_notice = "", None
        try:
            if model is not None:
                engine = _guarded(lambda: self._engine(model, progress))
                self.language = LanguageModel(engine, self.meter)
        finally:
            self.language_settled.set()

    def _engine(
        self, model: str | os.PathLike[str] | ScriptedModel, progress: OnProgress
    ) -> Engine:
        if isinstance(model, ScriptedModel):
            return model
        if Path(model).suffix.lower() == ".txt":
            return ScriptedModel._from_file(Path(model))
        path = model_file(model, progress)
        progress(Progress(os.fspath(model), "load"))
        settings = self.settings
        governor = Governor(settings.threads or 1, settings.threads or default_threads())
        arguments = (path, governor, settings.context_tokens, settings.cache_mb << 20)
        notice = None
        if settings.gpu_layers:
            try:
                engine = LlamaEngine(*arguments, settings.gpu_layers)
                self.gpu = engine.card
                return engine
            except ForbocError as error:
                cause = f"The graphics card could not take the model: {error.cause}"
                unusable = gpu.unavailable(cause, "Give it fewer layers.")
                notice = error if error.code == unusable.code else unusable
        # If this fails too, the card was not at fault.
        engine = LlamaEngine(*arguments)
        self.gpu_notice = notice
        return engine

    def require_language(self) -> LanguageModel:
        """Wait for the language model, and return it."""
        self.language_settled.wait()
        if self.language is None:
            raise ForbocError(
                "no_model", "No language model is loaded.", "Choose a model that loads."
            )
        return self.language

    def close(self) -> None:
        """Free both models."""
        models = (self.language, self.embedder)
        self.language = self.embedder = None
        for model in models:
            if model:
                model.close()


def _guarded(load: Callable[[], _Loaded]) -> _Loaded:
    try:
        return load()
    except MemoryError:
        raise machine.out_of_memory("Memory ran out while the model was loading.") from None
