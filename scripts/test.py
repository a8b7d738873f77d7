#!/usr/bin/env python3
"""Set up whatever is missing, then run the linters, the type checker and every test."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from bootstrap import prepare
from preparation.common import PYTHON, ROOT, say

_GDSCRIPT = ["addons/forbocai", "benchmarks", "demo_project", "tests"]
_GUT = ROOT / "addons" / "gut" / "gut_cmdln.gd"
# The core's logic and its turns, on the real embedding model. They need no Godot.
_QUICK = ["logic", "memory", "understanding", "turn/test_deciding.py", "turn/test_requests.py"]
Command = list[str | Path]


def _tool(name: str, *arguments: str) -> Command:
    return [PYTHON.with_stem(name), *arguments]


def main() -> int:
    """Run every check, even after one has failed, and return the exit status."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vulkan", action="store_true", help="build and test that runtime too")
    parser.add_argument("--quick", action="store_true", help="run only ruff and the core's tests")
    options = parser.parse_args()
    vulkan = {"FORBOCAI_TEST_VULKAN": "1"} if options.vulkan else {}
    godot = prepare("dev", "release")
    pytest = _tool("pytest", "-q", "--numprocesses=2", "--dist=worksteal")
    checks: dict[str, Command] = {
        "ruff check": _tool("ruff", "check"),
        "ruff format": _tool("ruff", "format", "--check"),
    }
    if options.quick:
        checks["pytest"] = [*pytest, *(f"tests/{name}" for name in _QUICK)]
    else:
        checks |= {
            "mypy": _tool("mypy"),
            "import-linter": _tool("lint-imports"),
            "gdlint": _tool("gdlint", *_GDSCRIPT),
            "gdformat": _tool("gdformat", "--check", *_GDSCRIPT),
            "pytest": pytest,
        }
    if _GUT.exists() and not options.quick:
        checks["GUT"] = [godot, "--headless", "-s", _GUT, "-gdir=res://tests/gut", "-gexit"]
    # Hundreds of cores are started, and may be forbidden to keep what they compile.
    subprocess.run([PYTHON, "-m", "compileall", "-q", "forbocai_py"], cwd=ROOT, check=False)
    results = {}
    with tempfile.TemporaryDirectory() as home:
        # Godot's user folder is moved, so that tests leave the demo's saves alone.
        env = os.environ | vulkan | {"GODOT": str(godot), "XDG_DATA_HOME": home}
        for name, command in checks.items():
            say(f"\n== {name} ==")
            status = subprocess.run(command, cwd=ROOT, env=env, check=False).returncode
            results[name] = "FAILED" if status else "passed"
    if not options.quick:
        results.setdefault("GUT", "NOT RUN: install GUT 9.6 into addons/gut from the Asset Library")
    say("\n" + "\n".join(f"{name:14} {result}" for name, result in results.items()))
    return int("FAILED" in results.values())


if __name__ == "__main__":
    sys.exit(main())
