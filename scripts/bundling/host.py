"""The C extension that runs the core inside Godot."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from preparation.common import ROOT, run

from . import compilers, conda
from .targets import LINUX, MACOS, OLDEST_MACOS, PYTHON_VERSION, WINDOWS, Target

_SOURCE = ROOT / "addons" / "forbocai" / "native"
_DESCRIPTION = """[configuration]
entry_symbol = "forboc_init"
compatibility_minimum = "4.6"

[libraries]
{system} = "./{library}"
"""
_LINKING = {
    # Python's threads may outlive the extension, so it is never unloaded.
    LINUX: [
        "-s",
        "-ldl",
        compilers.NO_BUILDER_PATH,
        "-Wl,-z,nodelete,--disable-new-dtags,-rpath,$ORIGIN",
    ],
    MACOS: ["-Wl,-rpath,@loader_path", f"-mmacosx-version-min={OLDEST_MACOS}"],
    WINDOWS: ["-s", "-static-libgcc"],
}


def build(target: Target, core: Path, godot: Path) -> None:
    """Add the extension to `core`, which holds Python already."""
    headers = conda.prefix(target) / "include"
    headers /= "" if target is WINDOWS else f"python{PYTHON_VERSION}"
    library = core / target.host_library
    (python,) = library.parent.glob(f"*python{PYTHON_VERSION.replace('.', '*')}.*")
    with tempfile.TemporaryDirectory() as work:
        dump: list[str | Path] = [godot, "--headless", "--dump-gdextension-interface"]
        subprocess.run(dump, cwd=work, check=True, capture_output=True)
        built = Path(work) / library.name
        command: list[str | Path] = [compilers.tool(target, "gcc"), "-shared", "-fPIC", "-O2"]
        command += ["-Wall", "-Wextra", "-Werror", "-I", work, "-isystem", headers, "-o", built]
        command += [*sorted(_SOURCE.glob("*.c")), python, *_LINKING[target]]
        run("Building the in-process host", command, "")
        shutil.copy(built, library)
    description = _DESCRIPTION.format(system=target.system, library=target.host_library)
    (core / "forboc.gdextension").write_text(description, encoding="utf-8")
