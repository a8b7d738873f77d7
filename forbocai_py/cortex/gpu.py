"""Find a graphics card through Vulkan, or say why there is none to use."""

import ctypes
import functools
from pathlib import Path
from typing import NamedTuple

from ..protocol.errors import ForbocError
from . import native


class Card(NamedTuple):
    """A graphics card. `device` is llama.cpp's handle."""

    name: str
    device: int


def unavailable(cause: str, remedy: str) -> ForbocError:
    """Return the notice that the processor is used instead."""
    return ForbocError("gpu_unavailable", f"{cause} The model runs on the processor.", remedy)


@functools.cache
def card() -> Card:
    """Return the first card, and a separate one before one that is built in."""
    folder = Path(native.api().llama_cpp._lib._name).parent
    backend = next(folder.glob("*ggml-vulkan.*"), None)
    if backend is None:
        raise unavailable("This runtime was built without Vulkan.", "Install the Vulkan zip.")
    try:
        ctypes.CDLL(str(backend))
    except OSError as error:
        cause = f"Vulkan could not be loaded ({error})."
        raise unavailable(cause, "Install the graphics card's driver.") from error
    ggml, base = (ctypes.CDLL(str(next(folder.glob(f"*{n}.*")))) for n in ("ggml", "ggml-base"))
    ggml.ggml_backend_load.restype = base.ggml_backend_reg_dev_get.restype = ctypes.c_void_p
    base.ggml_backend_dev_description.restype = ctypes.c_char_p
    registry = ctypes.c_void_p(ggml.ggml_backend_load(str(backend).encode()))
    count = base.ggml_backend_reg_dev_count(registry) if registry else 0
    devices = [base.ggml_backend_reg_dev_get(registry, ctypes.c_size_t(i)) for i in range(count)]
    if not devices:
        raise unavailable("Vulkan finds no graphics card.", "Update the card's driver.")
    # llama.cpp numbers the type of a separate card before that of one built in.
    best = min(devices, key=lambda each: base.ggml_backend_dev_type(ctypes.c_void_p(each)))
    name = base.ggml_backend_dev_description(ctypes.c_void_p(best))
    return Card(name.decode(errors="replace"), best)
