"""Load, and free, a game's models while its requests are being served."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from typing import Literal

from ..cortex import library, speed
from ..cortex.runtime import Runtime
from ..protocol.errors import ForbocError, cancelled, internal_error
from .rpc import Server

# What to do about a model that is not downloaded: have turns wait for it, play in Legacy Rules
# mode until it is there, or do without.
Fetching = Literal["wait", "meanwhile", "never"]


class Loader:
    """Tells the game of progress, failures and the mode. `loaded` is called after each model."""

    def __init__(
        self, server: Server, runtime: Runtime, fetching: Fetching, loaded: Callable[[], None]
    ) -> None:
        self._server = server
        self._runtime = runtime
        self._fetching = fetching
        self._loaded = loaded
        self._worker = ThreadPoolExecutor(1, "forboc-loading")
        self._closing = threading.Event()
        self._unwanted = threading.Event()
        self._telling = threading.Lock()
        self._larger = ""

    def start(self, model: str, embedding_model: str, larger: str) -> None:
        """Begin to load both models. An empty name is no model.

        The `larger` one takes the language model's place if this machine runs it in time.
        """
        self._larger = larger
        self._begin(self._load, self._runtime.load_embedder, embedding_model, self._closing)
        self.switch(model)

    def switch(self, model: str) -> None:
        """Free the language model, or stop fetching it, and load `model` instead."""
        with self._telling:
            self._unwanted.set()
        self._unwanted = threading.Event()
        self._begin(self._switch, model, self._unwanted)

    def close(self) -> None:
        """Stop fetching, wait for what cannot be stopped, and free both models."""
        self._closing.set()
        self._unwanted.set()
        self._worker.shutdown()
        self._runtime.close()
        self._runtime.language_settled.set()

    def _begin(self, work: Callable[..., None], *arguments: object) -> None:
        self._worker.submit(self._server.reporting()(work), *arguments)

    def _switch(self, model: str, unwanted: threading.Event) -> None:
        if unwanted.is_set():
            return
        runtime = self._runtime
        before, runtime.language = runtime.language, None
        if before:
            before.close()
        if model and self._larger and self._larger_suits():
            self._load(runtime.load_language, self._larger, unwanted)
        if runtime.language is None:
            if model and self._fetching == "meanwhile" and library.needs_fetching(model):
                runtime.language_settled.set()
                self._tell(unwanted, "legacy", loading=True)
            self._load(runtime.load_language, model, unwanted)
        if notice := runtime.gpu_notice:
            self._server.notify("failed", code=notice.code, message=notice.message)
        self._tell(unwanted, "model" if runtime.language else "legacy", loading=False)

    def _larger_suits(self) -> bool:
        """It is never fetched. That it is missing is news only to the game's own developer."""
        try:
            return speed.runs_in_time(library.cached_file(self._larger), self._runtime.settings)
        except Exception as error:
            failure = error if isinstance(error, ForbocError) else internal_error(error)
            missing = failure.code in ("model_not_cached", "model_not_found")
            if self._fetching == "wait" or not missing:
                message = f"The larger model is not used. {failure.message}"
                self._server.notify("failed", code=failure.code, message=message)
            return False

    def _tell(self, unwanted: threading.Event, mode: str, *, loading: bool) -> None:
        """Once `switch` has returned, the game hears of no earlier model."""
        with self._telling:
            if not unwanted.is_set():
                gpu = "" if loading else self._runtime.gpu
                self._server.notify("mode", mode=mode, loading=loading, gpu=gpu)

    def _load(self, load: Callable[..., None], name: str, unwanted: threading.Event) -> None:
        def progress(step: library.Progress) -> None:
            if unwanted.is_set():
                raise cancelled()
            self._server.notify("progress", **asdict(step))

        try:
            if name and self._fetching == "never" and library.needs_fetching(name):
                load(None, progress)
                raise ForbocError(
                    "model_not_cached",
                    f"This game does not hold the model {name}.",
                    "Choose it in the project settings, and export again.",
                )
            load(name or None, progress)
        except Exception as error:
            failure = error if isinstance(error, ForbocError) else internal_error(error)
            if not unwanted.is_set():
                self._server.notify("failed", code=failure.code, message=failure.message)
        self._loaded()
