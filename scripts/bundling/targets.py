"""The platforms that a runtime is built for, and the cache of the slow steps."""

import hashlib
import platform
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from preparation.common import SetupError, cache_folder

PYTHON_VERSION = "3.12"
PINS = Path(__file__).with_name("pins")
# Set by the oldest wheel of llguidance.
OLDEST_GLIBC = "2.31"
OLDEST_MACOS = "14.0"


@dataclass(frozen=True)
class Target:
    """`name` is Godot's system and architecture. `conda` and `wheels` are other tools' names."""

    name: str
    conda: str
    wheels: str
    python: str
    host_library: str

    @property
    def system(self) -> str:
        """Either linux, windows or macos."""
        return self.name.partition("-")[0]


LINUX = Target(
    "linux-x86_64",
    "linux-64",
    f"x86_64-manylinux_{OLDEST_GLIBC.replace('.', '_')}",
    "bin/python",
    "lib/libforboc.so",
)
WINDOWS = Target("windows-x86_64", "win-64", "x86_64-pc-windows-msvc", "python.exe", "forboc.dll")
MACOS = Target(
    "macos-arm64", "osx-arm64", "aarch64-apple-darwin", "bin/python", "lib/libforboc.dylib"
)
TARGETS = {target.name: target for target in (LINUX, WINDOWS, MACOS)}


def buildable() -> list[Target]:
    """Return what this machine can build, starting with its own."""
    known = {("linux", "x86_64"): [LINUX, WINDOWS], ("darwin", "arm64"): [MACOS]}
    if found := known.get((sys.platform, platform.machine())):
        return found
    raise SetupError("Runtimes are built on x86-64 Linux (for Windows too) or on an Arm Mac.")


def cached(name: str, inputs: object, make: Callable[[Path], object]) -> Path:
    """Return a folder that `make` has filled for these `inputs`, now or in an earlier run."""
    key = hashlib.sha256(repr(inputs).encode()).hexdigest()[:12]
    folder = cache_folder() / "bundling" / f"{name}-{key}"
    done = folder.with_name(f"{folder.name}.done")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_name(f"{folder.name}.lock")):
        if not (done.exists() and folder.exists()):
            done.unlink(missing_ok=True)
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            make(folder)
            done.touch()
    return folder
