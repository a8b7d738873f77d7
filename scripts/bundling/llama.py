"""llama.cpp, built for any processor and system that the target stands for."""

import os
import re
import shutil
import tarfile
import tempfile
from collections.abc import Iterator, Mapping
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
    loader = tools / "lib" / "libvulkan.so" if target is LINUX else _windows_loader(tools)
    settings = {
        "GGML_VULKAN": "ON",
        "GGML_BACKEND_DL": "ON",
        "Vulkan_INCLUDE_DIR": tools / "include",
        "Vulkan_LIBRARY": loader,
        "Vulkan_GLSLC_EXECUTABLE": tools / "bin" / "glslc",
        "SPIRV-Headers_DIR": tools / "share" / "cmake" / "SPIRV-Headers",
        "CMAKE_MODULE_LINKER_FLAGS": _linking(target),
    }
    return _single(target, "vulkan", "ggml-vulkan", "*ggml-vulkan.*", settings)


def bench() -> Path:
    """Return llama.cpp's own benchmark for Linux, from the same source and flags as the runtime."""
    settings = {
        "LLAMA_BUILD_COMMON": "ON",
        "LLAMA_BUILD_TOOLS": "ON",
        "LLAMA_OPENSSL": "OFF",
        "BUILD_SHARED_LIBS": "OFF",
        "CMAKE_EXE_LINKER_FLAGS": _linking(LINUX),
    }
    return _single(LINUX, "bench", "llama-bench", "llama-bench", settings)


def _single(
    target: Target, name: str, product: str, file: str, settings: Mapping[str, object]
) -> Path:
    """Return the one `file` that is wanted of building `product`."""
    flags = [f"-D{key}={value}" for key, value in settings.items()]

    def build(folder: Path) -> None:
        with _unpacked() as source:
            shutil.copy(next(_compile(target, source, product, flags).glob(file)), folder)

    inputs = (wheels.llama_source().name, _flags(target, Path()), flags)
    return next(cached(f"{name}-{target.name}", inputs, build).iterdir())


def _windows_loader(tools: Path) -> Path:
    """Return an import library for vulkan-1.dll, which comes with the player's driver."""
    header = (tools / "include" / "vulkan" / "vulkan_core.h").read_text(encoding="utf-8")
    lines = ["LIBRARY vulkan-1.dll", "EXPORTS", *re.findall(r"VKAPI_CALL (vk\w+)", header)]

    def make(folder: Path) -> None:
        (folder / "vulkan.def").write_text("\n".join(lines), encoding="utf-8")
        dlltool = compilers.tool(WINDOWS, "gcc").with_name("x86_64-w64-mingw32-dlltool")
        files: list[str | Path] = ["-d", folder / "vulkan.def", "-l", folder / "libvulkan-1.a"]
        run("Listing Vulkan's functions", [dlltool, *files], _RETRY)

    return cached("vulkan-imports", lines, make) / "libvulkan-1.a"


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
