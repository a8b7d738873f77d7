"""Each target's C and C++ tools."""

from pathlib import Path

from preparation import system

from . import conda
from .targets import LINUX, WINDOWS, Target

# The notices of what mingw-w64 links into a library.
MINGW_NOTICES = Path("/usr/share/doc/mingw-w64-common/copyright")
# By default, conda-forge's GCC has what it links look for libraries in the builder's cache.
NO_BUILDER_PATH = "-specs=builtin.specs"


def tool(target: Target, name: str) -> Path:
    """Return the target's gcc or g++, installing it if it is missing."""
    if target is LINUX:
        return conda.linux_tool(name)
    if target is WINDOWS:
        return system.program(f"x86_64-w64-mingw32-{name}-posix", "g++-mingw-w64-x86-64-posix")
    return Path("/usr/bin") / name


def mingw_aliases() -> str:
    """Return flags for older headers, which lack three names but have their identical twins."""
    tool(WINDOWS, "gcc")
    header = Path("/usr/share/mingw-w64/include/processthreadsapi.h").read_bytes()
    if b"THREAD_POWER_THROTTLING_STATE" in header:
        return ""
    names = ("STATE", "CURRENT_VERSION", "EXECUTION_SPEED")
    return "".join(f" -DTHREAD_POWER_THROTTLING_{n}=PROCESS_POWER_THROTTLING_{n}" for n in names)
