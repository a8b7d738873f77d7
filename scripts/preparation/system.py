"""Programs that come from the system's package manager."""

import os
import shutil
from pathlib import Path

from .common import SetupError, run


def program(name: str, *packages: str) -> Path:
    """Return a program, after installing Debian's `packages` if it is missing."""
    if not shutil.which(name) and shutil.which("apt-get"):
        by_hand = f"Run: sudo apt-get install {' '.join(packages)}"
        apt: list[str | Path] = ["apt-get"] if os.geteuid() == 0 else ["sudo", "-n", "apt-get"]
        run("Updating the package lists", [*apt, "update"], by_hand)
        install = [*apt, "install", "-y", "--no-install-recommends", *packages]
        run(f"Installing {packages[0]}", install, by_hand)
    if found := shutil.which(name):
        return Path(found)
    raise SetupError(f"Install {name} with your system's package manager, and run this again.")


def ensure_test_programs() -> None:
    """Install what Linux tests use: a virtual display, a sandbox and Wine."""
    program("Xvfb", "xvfb", "libgl1-mesa-dri")
    program("bwrap", "bubblewrap")
    program("wine", "wine", "wine64")
