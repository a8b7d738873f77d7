"""The work of scripts/release.py, which runs this inside .venv."""

import argparse
import sys
from pathlib import Path

from preparation import godot
from preparation.common import ROOT, SetupError, hidden_from_godot

from . import archive, conda, runtime, wheels
from .targets import MACOS, TARGETS, buildable


def _megabytes(*files: Path) -> str:
    return f"{sum(file.stat().st_size for file in files if file.is_file()) / 1e6:.0f} MB"


def main() -> None:
    """Run the command."""
    parser = argparse.ArgumentParser(
        prog="release.py",
        description="Build each platform's runtime into the addon, and its zip into dist/.",
    )
    names = [target.name for target in buildable()]
    parser.add_argument("platform", nargs="*", help=f"{' or '.join(names)}; the first by default")
    parser.add_argument("--pin", action="store_true", help="pin the newest packages, and stop")
    parser.add_argument("--vulkan", action="store_true", help="add the part for graphics cards")
    parser.add_argument("--economy", action="store_true", help="add the part for Solana")
    given = parser.parse_args()
    if unknown := set(given.platform) - set(names):
        parser.error(f"This machine builds {' and '.join(names)}, not {min(unknown)}.")
    if given.vulkan and MACOS in buildable():
        parser.error("Vulkan is for Linux and Windows.")
    if given.pin:
        wheels.pin()
        for target in TARGETS.values():
            conda.pin(target)
        return
    for name in given.platform or names[:1]:
        folder = hidden_from_godot(ROOT / archive.ADDON / "runtime") / name
        runtime.build(
            TARGETS[name], folder, godot.ensure(), vulkan=given.vulkan, economy=given.economy
        )
        packed = archive.write(TARGETS[name], folder, hidden_from_godot(ROOT / "dist"))
        print(f"{packed}: {_megabytes(packed)}, {_megabytes(*folder.rglob('*'))} unpacked")


try:
    main()
except SetupError as error:
    sys.exit(str(error))
