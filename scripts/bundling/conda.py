"""CPython and the Linux compiler, from conda-forge."""

import asyncio
import shutil
from pathlib import Path

import rattler
from preparation.common import say
from rattler.package_streaming import download_and_extract

from .targets import LINUX, OLDEST_GLIBC, OLDEST_MACOS, PINS, PYTHON_VERSION, Target, cached

_CHANNEL = rattler.Channel("conda-forge")
# Of all that Python depends on, what the modules that are kept need.
_WANTED = {
    *("python", "libpython", "openssl", "libffi", "libzlib", "bzip2", "liblzma", "libexpat"),
    *("libgcc", "libstdcxx", "libuuid", "ucrt", "vc14_runtime"),
}
_COMPILER = ["gxx_impl_linux-64=14.3", "sysroot_linux-64=2.28"]


def _solve(target: Target, specs: list[str]) -> list[rattler.RepoDataRecord]:
    systems = {
        "linux": {"__unix": "0", "__linux": "4.18", "__glibc": OLDEST_GLIBC},
        "windows": {"__win": "10"},
        "macos": {"__unix": "0", "__osx": OLDEST_MACOS},
    }
    offered = [
        rattler.GenericVirtualPackage(
            rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0")
        )
        for name, version in systems[target.system].items()
    ]
    platforms = [rattler.Subdir(target.conda), rattler.Subdir("noarch")]
    return asyncio.run(
        rattler.solve([_CHANNEL], specs, platforms=platforms, virtual_packages=offered)
    )


def pin(target: Target) -> None:
    """Write down the newest packages for `target`, each with its hash."""
    specs = [f"python={PYTHON_VERSION}", *(["libstdcxx"] if target is LINUX else [])]
    records = sorted(_solve(target, specs), key=lambda record: record.file_name)
    lines = [
        f"{record.sha256.hex()}  {record.file_name}\n"
        for record in records
        if record.sha256 and record.name.normalized in _WANTED
    ]
    (PINS / f"{target.name}.txt").write_text("".join(lines), encoding="utf-8")


def prefix(target: Target) -> Path:
    """Return the pinned packages unpacked together. Each one's notices are in `notices/`.

    They are not installed, which would write this machine's paths into them.
    """
    pins = (PINS / f"{target.name}.txt").read_text(encoding="utf-8")

    async def unpack(folder: Path) -> None:
        say(f"Downloading Python for {target.name} ...")
        client = rattler.Client.default_client()
        for digest, file in map(str.split, pins.splitlines()):
            url = f"{_CHANNEL.base_url}{target.conda}/{file}"
            await download_and_extract(client, url, folder, bytes.fromhex(digest))
            notices = folder / "notices" / file.rsplit("-", 1)[0]
            notices.mkdir(parents=True)
            if (folder / "info" / "licenses").exists():
                (folder / "info" / "licenses").replace(notices)
            about = rattler.IndexJson.from_package_directory(folder)
            (notices / "package.txt").write_text(f"{file}\nLicense: {about.license}\n", "utf-8")
            shutil.rmtree(folder / "info")

    inputs = (pins, Path(__file__).read_bytes())
    return cached(f"python-{target.name}", inputs, lambda folder: asyncio.run(unpack(folder)))


def linux_programs(title: str, specs: list[str]) -> Path:
    """Return the folder of programs that these packages install."""

    def install(folder: Path) -> None:
        say(f"Downloading the {title} ...")
        asyncio.run(rattler.install(_solve(LINUX, specs), folder, show_progress=False))

    return cached(title, specs, install) / "bin"


def linux_tool(name: str) -> Path:
    """Return gcc, g++ or strip. What they build runs on a glibc older than this machine's."""
    return linux_programs("compiler", _COMPILER) / f"x86_64-conda-linux-gnu-{name}"
