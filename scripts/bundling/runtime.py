"""Put a runtime together. Each of its parts is a folder that an export takes or leaves whole.

`core` plays turns, `network` speaks HTTP, `download` fetches and converts models, `cloud` and
`economy` are the two extras, and `editor` serves the editor and the terminal. Each has its
`packages`, and the `licences` of those that are not ours.
"""

import fnmatch
import hashlib
import json
import shutil
from importlib.metadata import Distribution
from pathlib import Path

from preparation.common import ROOT
from preparation.python_env import declared

from forbocai_py.protocol import PROTOCOL

from . import compilers, conda, host, interpreter, llama, wheels
from .targets import PINS, WINDOWS, Target, buildable, cached

_UNUSED = (
    *("*/tests/*", "*/testing/*", "*/include/*", "*.pyi", "*.pxd", "*.a", "*.lib", "*.c", "*.h"),
    *("bin/*", "*/py.typed", "*.dist-info/*", "numpy/f2py/*", "numpy/*_tests.*", "*/_examples/*"),
    *("apsw/sqlite_extra*", "apsw/_unicode*", "apsw/fts*", "apsw/shell.py", "jsonschema/bench*"),
    # Cards need PNG alone.
    *("PIL/_avif*", "PIL/_imagingft*", "PIL/_imagingcms*", "PIL/_webp*"),
    *(f"*/lib{name}*" for name in ("avif", "brotli", "freetype", "harfbuzz", "lcms")),
)
_NOTICES = ("*licen[cs]e*", "*copying*", "*notice*", "*authors*")
_NOT_IN_GAMES = (
    *("__main__.pyc", "cards", "cases", "cli", "evaluation", "ghost", "server", "tooling"),
    "host/studio",
)


def build(
    target: Target, folder: Path, godot: Path, *, vulkan: bool = False, economy: bool = False
) -> None:
    """Make `folder` the runtime for `target`, with the core as it is in this checkout."""
    own = buildable()[0]
    builder = conda.prefix(own) / own.python
    recipe = [
        file.read_bytes() for file in sorted(PINS.parent.glob("*.py")) + sorted(PINS.glob("*"))
    ]
    base = cached(f"base-{target.name}", recipe, lambda made: _base(target, made, builder))
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(base, folder)
    whole = folder / "editor" / "packages" / "forbocai_py"
    shutil.copytree(ROOT / whole.name, whole, ignore=shutil.ignore_patterns("__pycache__", ".*"))
    interpreter.compile_sources(whole, builder)
    played = shutil.copytree(whole, folder / "core" / "packages" / whole.name)
    shutil.rmtree(whole / "weights")
    for part in _NOT_IN_GAMES:
        (shutil.rmtree if (played / part).is_dir() else Path.unlink)(played / part)
    for extra in ("cloud", "economy"):
        apart = folder / extra / "packages" / whole.name
        apart.mkdir(parents=True, exist_ok=True)
        (played / extra).rename(apart / extra)
    shutil.copy(ROOT / "LICENSE", folder / "core" / "licences" / "ForbocAI.txt")
    if not economy:
        shutil.rmtree(folder / "economy")
    if vulkan:
        shutil.copy(llama.vulkan(target), folder / "core" / "packages" / "llama_cpp" / "lib")
    host.build(target, folder / "core", godot)
    _write_manifest(target, folder)


def _base(target: Target, folder: Path, builder: Path) -> None:
    """Everything that is not ours."""
    core, native, python = folder / "core", llama.package(target), conda.prefix(target)
    interpreter.copy(target, core, builder)
    shutil.copytree(native / "llama_cpp", core / "packages" / "llama_cpp")
    for part, packages in wheels.parts(target).items():
        for package in packages:
            _copy_package(package, folder / part)
        interpreter.compile_sources(folder / part / "packages", builder)
    for notices in (native / "notices", python / "notices", *python.glob("share/licenses")):
        shutil.copytree(notices, core / "licences", dirs_exist_ok=True)
    if target is WINDOWS:
        shutil.copy(compilers.MINGW_NOTICES, core / "licences" / "mingw-w64.txt")
    # The catalogue's models are under the same licence as OpenSSL.
    (apache,) = core.glob("licences/openssl-*/LICENSE.txt")
    shutil.copy(apache, core / "licences" / "Apache-2.0.txt")


def _copy_package(package: Distribution, part: Path) -> None:
    notices = part / "licences" / f"{package.name}-{package.version}"
    notices.mkdir(parents=True)
    keys = (
        "Name",
        "Version",
        "Author",
        "License-Expression",
        "License",
        "Home-page",
        "Project-URL",
    )
    about = [f"{key}: {value}\n" for key in keys for value in package.metadata.get_all(key) or []]
    (notices / "about.txt").write_text("".join(about), encoding="utf-8")
    for file in package.files or []:
        if file.parts[0].endswith(".dist-info") and _matches(str(file).lower(), _NOTICES):
            # Flat, to keep within Windows' limit on paths.
            to = notices / "-".join(file.parts[1:][-3:]).removeprefix("licenses-")
        elif file.name == "METADATA" or not _matches(str(file), _UNUSED):
            to = part / "packages" / file
        else:
            continue
        to.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file.locate(), to)


def _matches(path: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatch.fnmatchcase(path, pattern) for pattern in patterns)


def _write_manifest(target: Target, folder: Path) -> None:
    files = {
        file.relative_to(folder).as_posix(): hashlib.sha256(file.read_bytes()).hexdigest()
        for file in sorted(folder.rglob("*"))
        if file.is_file()
    }
    about = {"version": declared()["version"], "protocol": PROTOCOL, "platform": target.name}
    manifest = json.dumps(about | {"files": files}, indent=1)
    (folder / "core" / "manifest.json").write_text(manifest, encoding="utf-8")
