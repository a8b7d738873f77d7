"""Find or install Godot: $GODOT, then PATH, then the official release, then Debian's."""

import hashlib
import http.client
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
import urllib.request
import zipfile
from pathlib import Path

from .common import ROOT, WINDOWS, SetupError, cache_folder, hidden_from_godot, run, say

OLDEST = (4, 6)
RELEASE = "4.6.3-stable"
_RELEASES = "https://github.com/godotengine/godot/releases/download"
_BY_HAND = "Install Godot {}.{} or later, and set GODOT to its program file.".format(*OLDEST)


def ensure() -> Path:
    """Return a Godot that is new enough, and link .tools/bin/godot to it."""
    program = _chosen() or _on_path() or _installed(cache_folder() / "godot")
    link = hidden_from_godot(ROOT / ".tools") / "bin" / "godot"
    link.parent.mkdir(exist_ok=True)
    if WINDOWS:
        link.with_suffix(".cmd").write_text(f'@"{program}" %*\n', encoding="utf-8")
    elif link.resolve() != program:
        link.unlink(missing_ok=True)
        link.symlink_to(program)
    return program


def import_project(program: Path) -> None:
    """Import the project's assets, so that its classes are known outside the editor."""
    command: list[str | Path] = [program, "--headless", "--path", ROOT, "--import"]
    run("Importing the Godot project", command, "Open it in the editor to see why.")


def version(program: Path) -> tuple[int, int] | None:
    """Return the major and minor version of a Godot program, or None if it is not one."""
    try:
        said = subprocess.check_output([program, "--version"], errors="replace", timeout=60)
    except (OSError, subprocess.SubprocessError):
        return None
    found = re.search(r"^(\d+)\.(\d+)\.", said, re.MULTILINE)
    return (int(found[1]), int(found[2])) if found else None


def _chosen() -> Path | None:
    name = os.environ.get("GODOT")
    if not name:
        return None
    program = Path(shutil.which(name) or name).resolve()
    found = version(program)
    if found is None:
        raise SetupError(f"GODOT is set to {name}, which does not run as Godot. {_BY_HAND}")
    if found < OLDEST:
        raise SetupError(f"GODOT is set to Godot {found[0]}.{found[1]}. {_BY_HAND}")
    return program


def _on_path() -> Path | None:
    programs = (Path(path) for name in ("godot", "godot4") if (path := shutil.which(name)))
    return next((p.resolve() for p in programs if (version(p) or (0, 0)) >= OLDEST), None)


def _installed(cache: Path) -> Path:
    debian = cache / "debian"
    if (debian / ".complete").exists():
        return debian / "bin" / "godot"
    try:
        return official(cache / RELEASE)
    except (OSError, http.client.HTTPException) as error:
        say(f"The official release could not be downloaded ({error}).")
    if not shutil.which("apt-get"):
        raise SetupError(f"Godot is missing. {_BY_HAND}")
    run("Installing Godot from Debian", [ROOT / "scripts" / "install-godot", debian], _BY_HAND)
    return debian / "bin" / "godot"


def release_files(system: str, machine: str) -> tuple[str, str]:
    """Return the official archive for a system, and the program inside it."""
    arm = machine.lower() in {"arm64", "aarch64"}
    if system == "darwin":
        return f"Godot_v{RELEASE}_macos.universal.zip", "Godot.app/Contents/MacOS/Godot"
    if system == "win32":
        stem = f"Godot_v{RELEASE}_{'windows_arm64' if arm else 'win64'}"
        return f"{stem}.exe.zip", f"{stem}_console.exe"
    stem = f"Godot_v{RELEASE}_linux.{'arm64' if arm else 'x86_64'}"
    return f"{stem}.zip", stem


def official(folder: Path, releases: str = _RELEASES) -> Path:
    """Download the official release into `folder`, unless it is there, and return its program."""
    return _download(folder, *release_files(sys.platform, platform.machine()), releases)


def release_template(program: Path) -> Path:
    """Return the export template for this system: Debian's beside `program`, or the official."""
    if (debian := program.with_name("godot-template-release")).exists():
        return debian
    names = {"win32": "windows_release_x86_64.exe", "darwin": "macos.zip"}
    file = f"templates/{names.get(sys.platform, 'linux_release.x86_64')}"
    folder = cache_folder() / "godot" / f"{RELEASE}-templates"
    return _download(folder, f"Godot_v{RELEASE}_export_templates.tpz", file, _RELEASES, [file])


def _download(
    folder: Path, archive: str, program: str, releases: str, members: list[str] | None = None
) -> Path:
    if (folder / program).exists():
        return folder / program
    say(f"Downloading {archive} ...")
    with urllib.request.urlopen(f"{releases}/{RELEASE}/SHA512-SUMS.txt", timeout=20) as answer:
        sums = answer.read().decode()
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as work:
        packed, unpacked = Path(work) / archive, Path(work) / "unpacked"
        with (
            urllib.request.urlopen(f"{releases}/{RELEASE}/{archive}", timeout=20) as answer,
            packed.open("wb") as file,
        ):
            while block := answer.read(10_000_000):
                file.write(block)
                say(f"  {file.tell() / 1e6:.0f} MB")
        digest = hashlib.sha512(packed.read_bytes()).hexdigest()
        if not re.search(rf"^{digest}\s+\*?{re.escape(archive)}\s*$", sums, re.MULTILINE):
            raise SetupError(f"{archive} does not match its checksum. Run this again.")
        with zipfile.ZipFile(packed) as opened:
            opened.extractall(unpacked, members)
        (unpacked / program).chmod(0o755)
        shutil.rmtree(folder, ignore_errors=True)
        unpacked.replace(folder)
    return folder / program
