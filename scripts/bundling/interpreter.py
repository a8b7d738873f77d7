"""CPython, cut down to what the core runs on."""

import shutil
from pathlib import Path

from preparation.common import run

from . import conda
from .targets import LINUX, MACOS, PYTHON_VERSION, WINDOWS, Target

_UNUSED_PACKAGES = (
    *("__pycache__", "config-*", "curses", "dbm", "ensurepip", "idlelib", "lib-dynload", "lib2to3"),
    *("pydoc_data", "site-packages", "sqlite3", "test", "tkinter", "turtle*", "venv", "wsgiref"),
    *("xmlrpc", "*.txt", "*.orig", "*.rst", "*.bat"),
)
_UNUSED_MODULES = (
    *("_crypt*", "_ctypes_test*", "_curses*", "_dbm*", "_msi*", "_sqlite3*", "_test*", "_tkinter*"),
    *("_xx*", "audioop*", "nis*", "ossaudiodev*", "readline*", "winsound*", "xx*", "*.ico"),
    # `platform` does without it. Its queries can stall on Windows, and they crash Wine 8.
    "_wmi*",
)
_SHARED = ("bz2", "crypto", "expat", "ffi", "lzma", "ssl", "z")
# Each is taken under the name that programs ask for. Zip files and Windows cannot keep links.
_LIBRARIES = {
    LINUX: [
        *(f"lib/lib{name}.so.[0-9]" for name in (*_SHARED, "gcc_s", "stdc++", "uuid")),
        *("lib/libbz2.so.1.0", f"lib/libpython{PYTHON_VERSION}.so.1.0"),
    ],
    MACOS: [
        *(f"lib/lib{name}.[0-9].dylib" for name in _SHARED),
        *("lib/libbz2.dylib", f"lib/libpython{PYTHON_VERSION}.dylib"),
    ],
    WINDOWS: [
        *("python3*.dll", "zlib.dll", "vcruntime140.dll", "vcruntime140_1.dll", "msvcp140.dll"),
        *("ucrtbase.dll", "api-ms-win-*.dll"),
    ],
}
_BESIDE_WINDOWS_MODULES = ("ffi-*.dll", "lib*.dll")
_COMPILE = "import compileall, sys; sys.exit(not compileall.compile_dir(sys.argv[1], {}))".format(
    "stripdir=sys.argv[1], legacy=True, quiet=1"
)


def copy(target: Target, core: Path, builder: Path) -> None:
    """Put Python in `core`. `builder` is a Python of the same version that runs here."""
    prefix = conda.prefix(target)
    library = "Lib" if target is WINDOWS else f"lib/python{PYTHON_VERSION}"
    modules = "DLLs" if target is WINDOWS else f"{library}/lib-dynload"
    shutil.copytree(
        prefix / modules, core / modules, ignore=shutil.ignore_patterns(*_UNUSED_MODULES)
    )
    for pattern in (target.python, *_LIBRARIES[target]):
        for file in prefix.glob(pattern):
            (core / file.relative_to(prefix)).parent.mkdir(exist_ok=True)
            shutil.copy(file, core / file.relative_to(prefix))
    for pattern in _BESIDE_WINDOWS_MODULES:
        for file in prefix.glob(f"Library/bin/{pattern}"):
            shutil.copy(file, core / modules)
    if target is LINUX:
        binaries = [file for file in core.rglob("*") if file.is_file()]
        run("Trimming Python", [conda.linux_tool("strip"), *binaries], "")
    standard = core / "standard"
    shutil.copytree(prefix / library, standard, ignore=shutil.ignore_patterns(*_UNUSED_PACKAGES))
    compile_sources(standard, builder)
    shutil.make_archive(str(standard), "zip", standard)
    shutil.rmtree(standard)
    # With this file, Python takes nothing from the environment, the registry or the user's site.
    up = "" if target is WINDOWS else "../"
    others = ("editor", "download", "network", "cloud", "economy")
    paths = ["standard.zip", modules, *(f"../{part}/packages" for part in others), "packages"]
    listing = "".join(f"{up}{path}\n" for path in paths)
    (core / target.python).with_suffix("._pth").write_text(listing, encoding="utf-8")


def compile_sources(folder: Path, builder: Path) -> None:
    """Replace each source file with its bytecode, which a read-only game could not cache."""
    run(
        f"Compiling {folder.parent.name}/{folder.name}",
        [builder, "-IB", "-c", _COMPILE, folder],
        "",
    )
    for source in list(folder.rglob("*.py")):
        source.unlink()
