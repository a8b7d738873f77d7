"""Load llama.cpp and its model files, and turn its failures into errors with a remedy."""

import ctypes
import functools
import logging
import os
import re
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..protocol.errors import ForbocError, closed, file_errors, runtime_missing
from . import machine
from .adapters import unusable
from .threads import default_threads

_log = logging.getLogger(__name__)
_complaints: deque[str] = deque(maxlen=4)
_LOG_ERROR = 4
_WORKING_MEMORY = 64 << 20
_REPLACE_MODEL = "Delete the file and download it again, or choose another model."


@functools.cache
def api() -> Any:
    """Return llama-cpp-python's low-level module, once this processor is known to run it."""
    machine.require_baseline_cpu()
    # Only the bundled runtime is without sources. It ignores what other software has set.
    if __file__.endswith(".pyc"):
        for name in ("LLAMA_CPP_LIB_PATH", "CUDA_PATH", "HIP_PATH"):
            os.environ.pop(name, None)
    try:
        import llama_cpp
    except (ImportError, OSError, RuntimeError) as error:
        raise runtime_missing(f"llama.cpp could not be loaded: {error}.") from error
    llama_cpp.llama_log_set(_on_log, ctypes.c_void_p(0))
    llama_cpp.llama_backend_init()
    return llama_cpp


@ctypes.CFUNCTYPE(None, ctypes.c_int, ctypes.c_char_p, ctypes.c_void_p)  # type: ignore[untyped-decorator]
def _on_log(level: int, text: bytes, _data: object) -> None:
    if level == _LOG_ERROR:
        _complaints.append(text.decode(errors="replace").strip())
        _log.info("llama.cpp: %s", _complaints[-1])


@contextmanager
def _interrupt_afterwards(undo: Callable[[], None] = lambda: None) -> Iterator[None]:
    """Hold Ctrl-C back while llama.cpp may log: ctypes drops what a callback raises."""
    on_main = threading.current_thread() is threading.main_thread()
    if not on_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    pressed = threading.Event()
    signal.signal(signal.SIGINT, lambda *_details: pressed.set())
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    if pressed.is_set():
        undo()
        raise KeyboardInterrupt


def _failure(path: Path) -> ForbocError:
    said = "; ".join(_complaints)
    _complaints.clear()
    if re.search(r"alloc|out of memory", said):
        return machine.out_of_memory(f"There is not enough memory to load {path.name}.")
    if re.search(r"not within the file bounds|failed to read|end of file", said):
        return ForbocError("invalid_model", f"{path} is truncated or damaged.", _REPLACE_MODEL)
    return ForbocError("invalid_model", f"llama.cpp cannot load {path}: {said}.", _REPLACE_MODEL)


def quantise(source: Path, target: Path, quantisation: str) -> Path:
    """Write `source` to `target` in a smaller number format, and return `target`."""
    llama = api()
    params = llama.llama_model_quantize_default_params()
    params.ftype = getattr(llama, f"LLAMA_FTYPE_MOSTLY_{quantisation}")
    params.nthread = default_threads()
    with _interrupt_afterwards():
        status = llama.llama_model_quantize(
            os.fsencode(source), os.fsencode(target), ctypes.byref(params)
        )
    if status:
        raise ForbocError(
            "conversion_failed",
            f"Could not write {target}: {'; '.join(_complaints)}.",
            "Check that the disk has room, and try again.",
        )
    return target


class NativeModel:
    """A GGUF file's weights and vocabulary, with one context to run them in.

    The last `gpu_layers` go on the graphics card that is `device`.
    """

    def __init__(
        self, path: Path, *, vocab_only: bool = False, gpu_layers: int = 0, device: int = 0
    ) -> None:
        with file_errors(path), path.open("rb") as file:
            if file.read(4) != b"GGUF":
                raise ForbocError(
                    "invalid_model", f"{path} is not a GGUF file.", "Choose a .gguf model."
                )
        self.path = path
        self.llama = llama = api()
        weights = 0 if vocab_only else path.stat().st_size
        machine.require_memory(weights + _WORKING_MEMORY, path.name)
        params = llama.llama_model_default_params()
        params.vocab_only = vocab_only
        params.n_gpu_layers = gpu_layers
        # The list ends at a null. With none, llama.cpp would use any card that it knows of.
        self._devices = (ctypes.c_void_p * 2)(device)
        params.devices = ctypes.addressof(self._devices)
        # Weights are repacked for the CPU as they load, so a mapped file would be a second copy.
        params.load_mode = llama.LLAMA_LOAD_MODE_NONE
        _complaints.clear()
        self._freeing = threading.RLock()
        self.context = self._batch = None
        self._adapters: dict[Path, int] = {}
        self._adapter: Path | None = None
        with _interrupt_afterwards(self.close):
            self.model = llama.llama_model_load_from_file(os.fsencode(path), params)
        if not self.model:
            raise _failure(path)
        self.vocab = llama.llama_model_get_vocab(self.model)

    def open_context(self, *, batch: int, threads: int, **settings: object) -> None:
        """Make the context. `settings` are fields of `llama_context_params`."""
        params = self.llama.llama_context_default_params()
        params.n_batch = params.n_ubatch = batch
        params.n_threads = params.n_threads_batch = threads
        for name, value in settings.items():
            setattr(params, name, value)
        with _interrupt_afterwards(self.close):
            self.context = self.llama.llama_init_from_model(self.model, params)
        if not self.context:
            raise _failure(self.path)
        self._batch = self.llama.llama_batch_init(batch, 0, 1)

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keep `close` waiting while the block uses the model, or raise `closed`."""
        with self._freeing:
            if not self.model:
                raise closed()
            yield

    def tokenize(self, text: str, *, add_ends: bool = False) -> list[int]:
        """Return the tokens of `text`, which is never read as control tokens."""
        data = text.encode()
        tokens = (ctypes.c_int32 * (3 * len(data) + 8))()
        with self.held():
            count = self.llama.llama_tokenize(
                self.vocab, data, len(data), tokens, len(tokens), add_ends, False
            )
        return list(tokens[:count])

    def load_adapter(self, path: Path) -> None:
        """Load a LoRA adapter, which is freed with the model. llama.cpp checks its shapes."""
        if path not in self._adapters:
            with file_errors(path):
                machine.require_memory(path.stat().st_size + _WORKING_MEMORY, path.name)
            _complaints.clear()
            with _interrupt_afterwards():
                adapter = self.llama.llama_adapter_lora_init(self.model, os.fsencode(path))
            if not adapter:
                raise unusable(f"{path.name} does not fit this model ({'; '.join(_complaints)}).")
            self._adapters[path] = adapter

    def use_adapter(self, path: Path | None) -> None:
        """Have the context run with a loaded adapter, or with none."""
        if path != self._adapter:
            chosen = [self._adapters[path]] if path else []
            adapters = (self.llama.llama_adapter_lora_p_ctypes * 1)(*chosen)
            scales = (ctypes.c_float * 1)(1.0)
            self.llama.llama_set_adapters_lora(self.context, adapters, len(chosen), scales)
            self._adapter = path

    def decode(self, rows: Iterable[tuple[int, int, int, bool]]) -> None:
        """Run one batch of (token, sequence, position, wants output) rows."""
        batch: Any = self._batch
        for index, (token, sequence, position, output) in enumerate(rows):
            batch.token[index], batch.pos[index], batch.logits[index] = token, position, output
            batch.n_seq_id[index], batch.seq_id[index][0] = 1, sequence
            batch.n_tokens = index + 1
        if status := self.llama.llama_decode(self.context, batch):
            raise ForbocError(
                "inference_failed",
                f"llama.cpp could not run {self.path.name} (status {status}).",
                "Try again, or choose another model.",
            )

    def close(self) -> None:
        """Free the model's memory, once no thread holds it. Calling it again does nothing."""
        with self._freeing:
            if self._batch is not None:
                self.llama.llama_batch_free(self._batch)
            if self.context:
                self.llama.llama_free(self.context)
            if self.model:
                self.llama.llama_model_free(self.model)
            self.context = self.model = self._batch = None
        machine.return_freed_memory()
