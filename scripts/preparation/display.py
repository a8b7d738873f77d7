"""The virtual display that the editor's tests draw on."""

import os
import shutil
import sys
from pathlib import Path

from .common import SetupError, run

_BY_HAND = "Install Xvfb with your system's package manager, and run this again."


def ensure() -> None:
    """Install Xvfb if this is Linux and it is missing. Elsewhere, those tests are skipped."""
    if sys.platform != "linux" or shutil.which("Xvfb"):
        return
    if not shutil.which("apt-get"):
        raise SetupError(f"The editor's tests need Xvfb. {_BY_HAND}")
    apt: list[str | Path] = ["apt-get"] if os.geteuid() == 0 else ["sudo", "-n", "apt-get"]
    run("Updating the package lists", [*apt, "update"], _BY_HAND)
    run("Installing Xvfb", [*apt, "install", "-y", "xvfb", "libgl1-mesa-dri"], _BY_HAND)
