#!/usr/bin/env python3
"""Set up whatever is missing, and open the demo town."""

import argparse
import subprocess
import sys
from pathlib import Path

from bootstrap import prepare
from preparation.common import PYTHON, ROOT


def main() -> int:
    """Run the command, and return the game's exit status."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--headless", action="store_true", help="play a scripted visit and print the transcript"
    )
    parser.add_argument("--model", default="smollm2-360m", help="a catalogue name or a GGUF file")
    parser.add_argument("--timeout-ms", type=int, default=2000, help="the longest wait for a word")
    options = parser.parse_args()
    model = str(Path(options.model).resolve()) if Path(options.model).is_file() else options.model
    godot = prepare()
    # The game would download them too, but a terminal shows the progress sooner. If this fails,
    # the game still opens, in Legacy Rules mode.
    downloads = ["--download", "all-minilm-l6-v2", "--download", model]
    subprocess.run([PYTHON.with_stem("forbocai"), "models", *downloads], check=False)
    scene = ["--headless", "res://demo_project/visit/visit.tscn"] if options.headless else []
    settings = [f"--model={model}", f"--timeout-ms={options.timeout_ms}"]
    command: list[str | Path] = [godot, "--path", ROOT, *scene, "--", *settings]
    try:
        return subprocess.run(command, check=False).returncode
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
