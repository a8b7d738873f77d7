"""Finding Godot, and downloading the official release."""

import functools
import hashlib
import os
import platform
import sys
import threading
import zipfile
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from preparation import godot
from preparation.common import SetupError

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="The stand-ins are shell scripts.")
ARCHIVE, PROGRAM = godot.release_files(sys.platform, platform.machine())


def script(version):
    return f"#!/bin/sh\necho {version}.stable.official\n"


def install(path, version="4.6.3"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(script(version))
    path.chmod(0o755)
    return path


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_details):
        pass


@pytest.fixture(autouse=True)
def release(tmp_path, monkeypatch):
    """A machine with no Godot, and the folder that its loopback release server gives out."""
    (folder := tmp_path / "site" / godot.RELEASE).mkdir(parents=True)
    with zipfile.ZipFile(folder / ARCHIVE, "w") as archive:
        archive.writestr(PROGRAM, script("4.6.3"))
    digest = hashlib.sha512((folder / ARCHIVE).read_bytes()).hexdigest()
    (folder / "SHA512-SUMS.txt").write_text(f"{'0' * 128}  other.zip\n{digest}  {ARCHIVE}\n")
    with HTTPServer(("127.0.0.1", 0), functools.partial(Quiet, directory=folder.parent)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        local = functools.partial(godot.official, releases=f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(godot, "official", local)
        monkeypatch.setattr(godot, "ROOT", tmp_path / "mon jeu é")
        monkeypatch.delenv("GODOT", raising=False)
        monkeypatch.setenv("PATH", str(tmp_path / "bin"))
        monkeypatch.setenv("FORBOCAI_CACHE", "cache")
        monkeypatch.chdir(tmp_path)
        yield folder
        server.shutdown()


def test_godot_comes_from_the_variable_then_path_then_the_release(tmp_path, monkeypatch):
    link = godot.ROOT / ".tools" / "bin" / "godot"
    assert godot.ensure() == link.resolve() == tmp_path / "cache/godot" / godot.RELEASE / PROGRAM
    on_path = install(tmp_path / "bin" / "godot")
    assert godot.ensure() == link.resolve() == on_path
    monkeypatch.setenv("GODOT", str(chosen := install(tmp_path / "my tools" / "engine", "5.0")))
    assert godot.ensure() == link.resolve() == chosen
    monkeypatch.setenv("GODOT", str(link))
    assert godot.ensure() == link.resolve() == chosen


def test_an_old_godot_on_path_is_passed_over(tmp_path):
    install(tmp_path / "bin" / "godot", "3.6")
    newer = install(tmp_path / "bin" / "godot4", "4.10")
    assert godot.ensure() == newer


@pytest.mark.parametrize(("version", "fault"), [("4.0.2", "Godot 4.0"), ("hello", "does not run")])
def test_a_wrong_godot_in_the_variable_is_an_error(tmp_path, monkeypatch, version, fault):
    install(tmp_path / "bin" / "godot")
    monkeypatch.setenv("GODOT", str(install(tmp_path / "engine", version)))
    with pytest.raises(SetupError, match=f"{fault}.*or later"):
        godot.ensure()


def test_the_oldest_supported_version_is_accepted(tmp_path, monkeypatch):
    oldest = install(tmp_path / "engine", "{}.{}".format(*godot.OLDEST))
    monkeypatch.setenv("GODOT", str(oldest))
    assert godot.ensure() == oldest


def test_the_release_runs_and_is_downloaded_once(release):
    program = godot.ensure()
    assert godot.version(program) == (4, 6)
    (release / ARCHIVE).unlink()
    assert godot.ensure() == program


def test_a_half_deleted_release_is_replaced():
    program = godot.ensure()
    program.rename(program.with_name("leftover"))
    assert godot.version(godot.ensure()) == (4, 6)


def test_a_damaged_release_is_not_installed(release, tmp_path):
    (release / ARCHIVE).write_bytes((release / ARCHIVE).read_bytes()[:-1])
    with pytest.raises(SetupError, match="checksum"):
        godot.ensure()
    assert list((tmp_path / "cache" / "godot").iterdir()) == []


def test_debian_is_the_last_resort(release, tmp_path):
    (release / "SHA512-SUMS.txt").unlink()
    with pytest.raises(SetupError, match="set GODOT"):
        godot.ensure()
    install(tmp_path / "bin" / "apt-get")
    install(godot.ROOT / "scripts" / "install-godot").write_text('#!/bin/sh\necho "$1" > "$0.log"')
    prefix = tmp_path / "cache" / "godot" / "debian"
    assert godot.ensure() == prefix / "bin" / "godot"
    assert (godot.ROOT / "scripts" / "install-godot.log").read_text() == f"{prefix}{os.linesep}"


@pytest.mark.parametrize(
    ("system", "machine", "ending"),
    [
        ("linux", "x86_64", "linux.x86_64.zip"),
        ("linux", "aarch64", "linux.arm64.zip"),
        ("darwin", "arm64", "macos.universal.zip"),
        ("win32", "AMD64", "win64.exe.zip"),
        ("win32", "ARM64", "windows_arm64.exe.zip"),
    ],
)
def test_each_system_gets_its_own_archive(system, machine, ending):
    assert godot.release_files(system, machine)[0] == f"Godot_v{godot.RELEASE}_{ending}"
