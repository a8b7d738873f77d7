"""The project's virtual environment, with llama.cpp built once for each user."""

import hashlib
import platform
import sys
import tempfile
import tomllib
from pathlib import Path
from typing import Any

from .common import PYTHON, ROOT, VENV, cache_folder, hidden_from_godot, run

_PIP: list[str | Path] = [PYTHON, "-m", "pip", "--disable-pip-version-check"]
_ONLINE = "Check the internet connection and run this again."
_COMPILER = (
    "It needs a C++ compiler: build-essential on Debian and Ubuntu, the Xcode command line tools "
    "on macOS, or the Visual Studio Build Tools on Windows."
)


def declared() -> dict[str, Any]:
    """Return the project table of pyproject.toml."""
    return dict(tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"])


def ensure(extras: set[str]) -> None:
    """Make .venv hold the core and `extras`. Uses the network only if something is missing."""
    project = declared()
    wanted = repr([str(ROOT), project["dependencies"], project["optional-dependencies"]])
    stamp = VENV / f"ready-{hashlib.sha256(wanted.encode()).hexdigest()[:16]}"
    if not PYTHON.exists():
        remedy = "On Debian and Ubuntu, install python3-venv."
        run("Creating .venv", [sys.executable, "-m", "venv", "--clear", VENV], remedy)
    hidden_from_godot(VENV)
    if stamp.exists() and extras <= set(stamp.read_text(encoding="utf-8").split()):
        return
    run("Preparing pip", [*_PIP, "install", "platformdirs"], _ONLINE)
    core = f".[{','.join(sorted(extras))}]" if extras else "."
    run("Installing Python packages", [*_PIP, "install", llama_wheel(), "-e", core], _ONLINE)
    with stamp.open("a", encoding="utf-8") as file:
        print(*extras, file=file)


def cmake_flags(machine: str) -> list[str]:
    """Return build flags that tie llama.cpp to a baseline CPU, not to the one that builds it."""
    # Without OpenMP: its threads spin, and slow to a crawl beside a game that keeps a core busy.
    off = ["LLAVA_BUILD", "GGML_NATIVE", "GGML_OPENMP", "LLAMA_OPENSSL"]
    on = ["SSE42", "AVX", "AVX2", "BMI2", "FMA", "F16C"] if machine in {"x86_64", "AMD64"} else []
    return [f"-D{name}=OFF" for name in off] + [f"-DGGML_{name}=ON" for name in on]


def llama_wheel() -> Path:
    """Return llama-cpp-python, built for this machine's system."""
    requirement = next(name for name in declared()["dependencies"] if name.startswith("llama-cpp"))
    flags = " ".join(cmake_flags(platform.machine()))
    key = f"{requirement} {flags} {sys.platform} {platform.machine()}"
    folder = cache_folder() / "wheels" / hashlib.sha256(key.encode()).hexdigest()[:16]
    if not any(folder.glob("*.whl")):
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as work:
            # pip's own cache does not tell builds with different flags apart.
            options = ["--no-deps", "--no-cache-dir", "--no-binary=llama-cpp-python", "-w", work]
            run(
                "Building llama.cpp (once, up to 10 minutes)",
                [*_PIP, "wheel", *options, requirement],
                _COMPILER,
                {"CMAKE_ARGS": flags},
            )
            built = next(Path(work).glob("*.whl"))
            built.replace(folder / built.name)
    return next(folder.glob("*.whl"))
