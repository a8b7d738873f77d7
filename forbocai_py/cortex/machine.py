"""What this machine can offer a model: instructions and memory."""

import ctypes
import platform
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from ..protocol.errors import ForbocError

_BASELINE = ("AVX2", "FMA3", "F16C")


def require_baseline_cpu() -> None:
    """Refuse a processor that would crash on llama.cpp's first AVX2 instruction."""
    # llama-cpp-python builds without AVX for Intel Macs.
    if platform.machine().lower() not in ("x86_64", "amd64") or platform.system() == "Darwin":
        return
    from numpy._core import _multiarray_umath  # type: ignore[attr-defined]

    if missing := [name for name in _BASELINE if not _multiarray_umath.__cpu_features__[name]]:
        raise ForbocError(
            "unsupported_cpu",
            f"This processor lacks {', '.join(missing)}, which local models need.",
            "Use an Intel processor from 2013 on or an AMD one from 2015 on, "
            "or play in Legacy Rules mode.",
        )


def available_memory() -> int:
    """Return the bytes that this process could still use."""
    process = psutil.Process()
    limits = [psutil.virtual_memory().available]
    if psutil.LINUX:
        address_space = process.rlimit(psutil.RLIMIT_AS)[0]
        if address_space != psutil.RLIM_INFINITY:
            limits.append(address_space - process.memory_info().vms)
        with suppress(OSError, ValueError):
            container = int(Path("/sys/fs/cgroup/memory.max").read_text())
            limits.append(container - process.memory_info().rss)
    return max(0, min(limits))


def out_of_memory(cause: str) -> ForbocError:
    """Return the error for a model that does not fit."""
    return ForbocError(
        "insufficient_resources",
        cause,
        "Close other programs, choose a smaller model, or play in Legacy Rules mode.",
    )


def require_memory(needed: int, what: str) -> None:
    """Refuse to load `what` if it would not fit in memory."""
    if needed > (available := available_memory()):
        raise out_of_memory(
            f"{what} needs about {needed >> 20:,} MB of memory, and {available >> 20:,} MB is free."
        )


def return_freed_memory() -> None:
    """Give a freed model's memory back to the system, which glibc would keep for each thread."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
