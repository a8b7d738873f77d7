"""The release zip, and the runtime in it."""

import hashlib
import json
import re
import subprocess
import zipfile
from pathlib import Path

import pytest
from bundling import conda
from bundling.targets import LINUX, OLDEST_GLIBC, WINDOWS

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("target", [LINUX, WINDOWS], ids=lambda target: target.name)
def test_the_zip_matches_its_hashes_and_is_small(release, target):
    archive = release(target).archive
    digest = hashlib.sha256(archive.read_bytes()).hexdigest()
    assert Path(f"{archive}.sha256").read_text().split() == [digest, archive.name]
    start = f"addons/forbocai/runtime/{target.name}/"
    with zipfile.ZipFile(archive) as packed:
        files = {n.removeprefix(start): packed.read(n) for n in packed.namelist() if start in n}
    manifest = json.loads(files.pop("core/manifest.json"))
    assert manifest["files"] == {n: hashlib.sha256(data).hexdigest() for n, data in files.items()}
    assert archive.stat().st_size < 70e6
    assert sum(map(len, files.values())) < 170e6
    assert max(len(start + name) for name in files) < 150
    for private in (str(ROOT), str(Path.home() / ".cache"), str(archive.parent)):
        assert [name for name, data in files.items() if private.encode() in data] == []


@pytest.mark.parametrize("target", [LINUX, WINDOWS], ids=lambda target: target.name)
def test_each_package_comes_with_its_licence(release, target):
    folder = release(target).folder
    assert len(list(folder.glob("*/licences/*/about.txt"))) == len(
        list(folder.glob("*/packages/*.dist-info"))
    )
    notices = [notice for notice in folder.glob("*/licences/*") if notice.is_dir()]
    words = re.compile(rb"(?i)licen[cs]e|copyright|public domain")
    for notice in notices:
        texts = [file.read_bytes() for file in notice.rglob("*") if file.is_file()]
        assert any(map(words.search, texts)), notice


def test_no_library_needs_a_newer_glibc_than_is_stated(release):
    folder = release(LINUX).folder
    binaries = [folder / "core" / LINUX.python, *folder.rglob("*.so*")]
    needed = subprocess.check_output(["objdump", "-p", *binaries], text=True)
    newest = max(map(int, re.findall(r" GLIBC_2\.(\d+)", needed)))
    assert 17 <= newest <= int(OLDEST_GLIBC.split(".")[1])


def test_the_command_line_and_all_parts_load_on_a_bare_machine(release, sandbox, home):
    python = sandbox(release(LINUX).folder, home, "core/bin/python")
    modules = ("host.studio.studio", "cortex.download", "cortex.convert", "cortex.schema", "cards")
    code = "; ".join(f"import forbocai_py.{name}" for name in modules) + "; import ssl, bz2, lzma"
    subprocess.run([*python, "-c", code], check=True)
    listed = subprocess.check_output([*python, "-m", "forbocai_py", "models"], text=True)
    assert "smollm2-360m" in listed


def test_the_addon_and_the_package_have_one_version(release):
    version = json.loads((release(LINUX).folder / "core/manifest.json").read_text())["version"]
    assert f'version="{version}"' in (ROOT / "addons/forbocai/plugin.cfg").read_text()


def test_the_release_workflow_passes_actionlint(release):
    actionlint = conda.linux_programs("linter", ["actionlint>=1.7"]) / "actionlint"
    subprocess.run([actionlint, ROOT / ".github/workflows/release.yml"], check=True)
