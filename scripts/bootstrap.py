#!/usr/bin/env python3
"""Make .venv and .tools/bin/godot. Slow builds and downloads are cached for each user."""

import argparse
import sys
from pathlib import Path

if sys.version_info < (3, 11):  # noqa: UP036 (the user's Python may be any)
    sys.exit("ForbocAI needs Python 3.11 or later.")

from preparation import godot, python_env, system
from preparation.common import PYTHON, SetupError


def prepare(*extras: str) -> Path:
    """Set up whatever is missing and return Godot's program, or exit with the reason."""
    try:
        python_env.ensure(set(extras))
        if "dev" in extras and sys.platform == "linux":
            system.ensure_test_programs()
        program = godot.ensure()
        godot.import_project(program)
    except SetupError as error:
        sys.exit(str(error))
    return program


def main() -> None:
    """Run the command."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dev", action="store_true", help="add the test and lint tools")
    program = prepare(*(["dev", "release"] if parser.parse_args().dev else []))
    print(f"Python: {PYTHON}\nGodot:  {program}")


if __name__ == "__main__":
    main()
