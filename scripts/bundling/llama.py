"""llama.cpp, built for any processor and system that the target stands for."""

import os
import shutil
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from preparation.common import PYTHON, run
from preparation.python_env import cmake_flags

from . import compilers, conda, wheels
from .targets import LINUX, MACOS, OLDEST_MACOS, WINDOWS, Target, cached

# The low-level binding. The rest is a server, and classes that the core does not use.
_MODULES = ("llama_cpp.py", "_ctypes_extensions.py")
_OFF = ("COMMON", "TESTS", "TOOLS", "EXAMPLES", "SERVER", "APP")
_RETRY = "Run this again once that is mended."
# A later shader compiler adds variants for large models on new cards, and much size.
_VULKAN_TOOLS = ["shaderc=2023.7", "libvulkan-headers=1.4", "libvulkan-loader", "spirv-headers=1.4"]


def _linking(target: Target) -> str:
    if target is WINDOWS:
        return "-s -static -Wl,--exclude-libs,ALL"
    # In process, a graphics driver may already have loaded an older C++ library.
    return f"-s -static-libstdc++ -Wl,--exclude-libs,ALL {compilers.NO_BUILDER_PATH}"


def _flags(target: Target, source: Path) -> list[str]:
    # Messages name source files, and should not name the builder's folders.
    compiling = f"-ffile-prefix-map={source}=."
    settings = {"CMAKE_BUILD_WITH_INSTALL_RPATH": "ON", "CMAKE_PLATFORM_NO_VERSIONED_SONAME": "ON"}
    if target is LINUX:
        settings |= {
            "CMAKE_INSTALL_RPATH": "$ORIGIN",
            "CMAKE_SHARED_LINKER_FLAGS": _linking(target),
        }
    elif target is WINDOWS:
        # GCC cannot align Windows' stack for AVX.
        compiling += " -Wa,-muse-unaligned-vector-move" + compilers.mingw_aliases()
        settings |= {
            "CMAKE_SYSTEM_NAME": "Windows",
            "CMAKE_SYSTEM_PROCESSOR": "AMD64",
            "CMAKE_SHARED_LINKER_FLAGS": _linking(target),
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

    def build(folder: Path) -> None:
        with _unpacked() as source:
            shutil.copytree(_compile(target, source, "llama", []), folder / "llama_cpp" / "lib")
            for module in _MODULES:
                shutil.copy(source / "llama_cpp" / module, folder / "llama_cpp")
            opening = (source / "llama_cpp" / "__init__.py").read_text(encoding="utf-8")
            opening = opening.replace("from .llama import *\n", "")
            (folder / "llama_cpp" / "__init__.py").write_text(opening, encoding="utf-8")
            vendored = source / "vendor" / "llama.cpp"
            notices = shutil.copytree(vendored / "licenses", folder / "notices" / source.name)
            shutil.copy(vendored / "LICENSE", notices / "LICENSE-llama.cpp")
            shutil.copy(source / "LICENSE.md", notices)

    inputs = (wheels.llama_source().name, _flags(target, Path()), _MODULES)
    return cached(f"llama-{target.name}", inputs, build)


def vulkan(target: Target) -> Path:
    """Return the library that runs layers on a graphics card."""
    tools = conda.linux_programs("vulkan-tools", _VULKAN_TOOLS).parent
    if target is LINUX:
        loader = tools / "lib" / "libvulkan.so"
    else:
        loader = conda.unpacked(target, "libvulkan-loader") / "Library" / "bin" / "vulkan-1.dll"
    settings = {
        "GGML_VULKAN": "ON",
        "GGML_BACKEND_DL": "ON",
        "Vulkan_INCLUDE_DIR": tools / "include",
        "Vulkan_LIBRARY": loader,
        "Vulkan_GLSLC_EXECUTABLE": tools / "bin" / "glslc",
        "SPIRV-Headers_DIR": tools / "share" / "cmake" / "SPIRV-Headers",
        "CMAKE_MODULE_LINKER_FLAGS": _linking(target),
    }
    flags = [f"-D{name}={value}" for name, value in settings.items()]

    def build(folder: Path) -> None:
        with _unpacked() as source:
            built = _compile(target, source, "ggml-vulkan", flags)
            shutil.copy(next(built.glob("*ggml-vulkan.*")), folder)

    inputs = (wheels.llama_source().name, _flags(target, Path()), flags)
    return next(cached(f"vulkan-{target.name}", inputs, build).iterdir())


@contextmanager
def _unpacked() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as work:
        with tarfile.open(wheels.llama_source()) as packed:
            packed.extractall(work, filter="data")
        yield next(Path(work).iterdir())


def _compile(target: Target, source: Path, library: str, flags: list[str]) -> Path:
    """Build `library` with what it needs, and return their folder."""
    cmake, built = PYTHON.with_name("cmake"), source / "built"
    tools = [
        f"-DCMAKE_MAKE_PROGRAM={PYTHON.with_name('ninja')}",
        f"-DCMAKE_C_COMPILER={compilers.tool(target, 'gcc')}",
        f"-DCMAKE_CXX_COMPILER={compilers.tool(target, 'g++')}",
    ]
    folders: list[str | Path] = ["-S", source / "vendor" / "llama.cpp", "-B", built]
    # The shader generator is a project of its own, which looks for Ninja by itself.
    path = {"PATH": f"{PYTHON.parent}{os.pathsep}{os.environ['PATH']}"}
    settings = [*tools, *_flags(target, source), *flags]
    run(f"Preparing {library}", [cmake, "-GNinja", *folders, *settings], _RETRY, path)
    run(
        f"Building {library} for {target.name} (once, and it may take many minutes)",
        [cmake, "--build", built, "--target", library, "--parallel", str(os.cpu_count())],
        _RETRY,
        path,
    )
    return built / "bin"
