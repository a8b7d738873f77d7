"""llama.cpp, built for any processor and system that the target stands for."""

import os
import shutil
import tarfile
import tempfile
from pathlib import Path

from preparation.common import PYTHON, run
from preparation.python_env import cmake_flags

from . import compilers, wheels
from .targets import LINUX, MACOS, OLDEST_MACOS, WINDOWS, Target, cached

# The low-level binding. The rest is a server, and classes that the core does not use.
_MODULES = ("llama_cpp.py", "_ctypes_extensions.py")
_OFF = ("COMMON", "TESTS", "TOOLS", "EXAMPLES", "SERVER", "APP")
_RETRY = "Run this again once that is mended."


def _flags(target: Target, source: Path) -> list[str]:
    # Messages name source files, and should not name the builder's folders.
    compiling = f"-ffile-prefix-map={source}=."
    settings = {"CMAKE_BUILD_WITH_INSTALL_RPATH": "ON", "CMAKE_PLATFORM_NO_VERSIONED_SONAME": "ON"}
    if target is LINUX:
        # In process, a graphics driver may already have loaded an older C++ library.
        linking = f"-s -static-libstdc++ -Wl,--exclude-libs,ALL {compilers.NO_BUILDER_PATH}"
        settings |= {"CMAKE_INSTALL_RPATH": "$ORIGIN", "CMAKE_SHARED_LINKER_FLAGS": linking}
    elif target is WINDOWS:
        # GCC cannot align Windows' stack for AVX.
        compiling += " -Wa,-muse-unaligned-vector-move" + compilers.mingw_aliases()
        settings |= {
            "CMAKE_SYSTEM_NAME": "Windows",
            "CMAKE_SYSTEM_PROCESSOR": "AMD64",
            "CMAKE_SHARED_LINKER_FLAGS": "-s -static -Wl,--exclude-libs,ALL",
        }
    else:
        settings |= {
            "CMAKE_INSTALL_RPATH": "@loader_path",
            "CMAKE_OSX_DEPLOYMENT_TARGET": OLDEST_MACOS,
            "GGML_METAL": "OFF",
            "GGML_BLAS": "OFF",
        }
    settings |= {f"LLAMA_BUILD_{part}": "OFF" for part in _OFF} | {
        "BUILD_SHARED_LIBS": "ON",
        "CMAKE_BUILD_TYPE": "Release",
        "CMAKE_C_FLAGS": compiling,
        "CMAKE_CXX_FLAGS": compiling,
    }
    baseline = cmake_flags("arm64" if target is MACOS else "x86_64")
    return baseline + [f"-D{name}={value}" for name, value in settings.items()]


def package(target: Target) -> Path:
    """Return a folder with the `llama_cpp` package, and its `notices`."""
    archive = wheels.llama_source()

    def build(folder: Path) -> None:
        with tempfile.TemporaryDirectory() as work:
            with tarfile.open(archive) as packed:
                packed.extractall(work, filter="data")
            (source,) = Path(work).iterdir()
            _compile(target, source, folder / "llama_cpp" / "lib")
            for module in _MODULES:
                shutil.copy(source / "llama_cpp" / module, folder / "llama_cpp")
            opening = (source / "llama_cpp" / "__init__.py").read_text(encoding="utf-8")
            opening = opening.replace("from .llama import *\n", "")
            (folder / "llama_cpp" / "__init__.py").write_text(opening, encoding="utf-8")
            vendored = source / "vendor" / "llama.cpp"
            notices = shutil.copytree(vendored / "licenses", folder / "notices" / source.name)
            shutil.copy(vendored / "LICENSE", notices / "LICENSE-llama.cpp")
            shutil.copy(source / "LICENSE.md", notices)

    inputs = (archive.name, _flags(target, Path()), _MODULES)
    return cached(f"llama-{target.name}", inputs, build)


def _compile(target: Target, source: Path, libraries: Path) -> None:
    cmake, built = PYTHON.with_name("cmake"), source / "built"
    tools = [
        f"-DCMAKE_MAKE_PROGRAM={PYTHON.with_name('ninja')}",
        f"-DCMAKE_C_COMPILER={compilers.tool(target, 'gcc')}",
        f"-DCMAKE_CXX_COMPILER={compilers.tool(target, 'g++')}",
    ]
    folders: list[str | Path] = ["-S", source / "vendor" / "llama.cpp", "-B", built]
    run(
        "Preparing llama.cpp", [cmake, "-GNinja", *folders, *tools, *_flags(target, source)], _RETRY
    )
    run(
        f"Building llama.cpp for {target.name} (once, up to 10 minutes)",
        [cmake, "--build", built, "--target", "llama", "--parallel", str(os.cpu_count())],
        _RETRY,
    )
    shutil.copytree(built / "bin", libraries)
