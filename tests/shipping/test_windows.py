"""The Windows runtime, under Wine."""

import json
import os
import re
import shutil
import subprocess
from importlib.metadata import version
from pathlib import Path, PureWindowsPath

import pytest
from bundling import compilers, wheels
from bundling.targets import WINDOWS, cached
from exporting import ROOT
from piping import starting

from forbocai_py.cortex.library import cached_file

# Those that use files, threads, pipes or native code.
CORE_TESTS = ["cards/test_files.py", "cortex", "memory", "turn/test_life.py", "turn/test_pipe.py"]
CORE_TESTS += ["turn/test_studio.py", "turn/test_world.py", "soul/test_signing.py"]
# What every Windows 10 has. The C runtime is not among them.
SYSTEM = re.compile(
    r"(advapi32|bcrypt|bcryptprimitives|crypt32|gdi32|iphlpapi|kernel32|msvcrt|ntdll|ole32|oleaut32"
    r"|pdh|powrprof|propsys|psapi|rpcrt4|shell32|user32|userenv|version|ws2_32|api-ms-win-core-.*)\.dll"
)


def windows(path):
    return str(PureWindowsPath("Z:", path))


def compile_c(source, to, option):
    gcc = compilers.tool(WINDOWS, "gcc")
    subprocess.run([gcc, option, "-o", to, Path(__file__).with_name(source)], check=True)
    return to


@pytest.fixture(scope="module")
def runtime(release, tmp_path_factory):
    return shutil.copytree(release(WINDOWS).folder, tmp_path_factory.mktemp("wine") / "게임 é x")


@pytest.fixture(scope="module")
def wine(runtime, cortex):
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(runtime.parent),
        "LANG": "C.UTF-8",
        "WINEDEBUG": "-all",
        # The C runtime that is shipped, and no offer to download Mono or Gecko.
        "WINEDLLOVERRIDES": "ucrtbase,vcruntime140,vcruntime140_1,msvcp140=n,b;mscoree,mshtml=",
        "FORBOCAI_CACHE": windows(cached_file("smollm2-135m").parents[1]),
        "HF_HUB_OFFLINE": "1",
        "PYTHONHOME": "C:\\nowhere",
    }

    def run(*command):
        done = subprocess.run(
            ["wine", *command],
            env=environment,
            cwd=ROOT,
            input="",
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    run("winecfg", "-v", "win10")
    # Wine 8 lacks this part of Windows 10, which Rust's libraries take random numbers from.
    random = runtime.parent / ".wine/drive_c/windows/system32/bcryptprimitives.dll"
    if not random.exists():
        compile_c("random.c", random, "-shared")
    yield run
    subprocess.run(["wineserver", "-k"], env=environment, check=False)


def test_each_library_that_is_needed_is_shipped_or_part_of_windows(release):
    binaries = [
        f for f in release(WINDOWS).folder.rglob("*") if f.suffix in (".dll", ".pyd", ".exe")
    ]
    listed = subprocess.check_output(["x86_64-w64-mingw32-objdump", "-p", *binaries], text=True)
    needed = set(re.findall(r"dll name: (\S+)", listed.lower()))
    assert {"vcruntime140.dll", "ggml-cpu.dll"} <= needed
    absent = needed - {file.name.lower() for file in binaries}
    assert [name for name in absent if not SYSTEM.fullmatch(name)] == []


@pytest.mark.timeout(2400)
def test_the_cores_own_tests_pass(runtime, wine):
    """They include a real turn through the pipe."""
    tools = [f"{name}=={version(name)}" for name in ("pytest", "hypothesis")]
    packages = cached("windows-tests", tools, lambda made: wheels.install(WINDOWS, made, *tools))
    with (runtime / "core/python._pth").open("a", encoding="utf-8") as paths:
        print(windows(packages), file=paths)
    options = ["-q", "--tb=short", "-p", "no:cacheprovider"]
    folders = [f"tests/{part}" for part in CORE_TESTS]
    output = wine(runtime / "core/python.exe", "-B", "-m", "pytest", *options, *folders)
    print(output)
    assert int(re.search(r"(\d+) passed", output)[1]) > 150


def test_the_in_process_host_loads_a_real_model_twice(runtime, wine, tmp_path):
    harness = compile_c("host.c", tmp_path / "host.exe", "-municode")
    start = json.dumps({"id": 1, "method": "start", "params": starting(windows(tmp_path))})
    core = runtime / "core"
    output = wine(harness, windows(core / "forboc.dll"), windows(core / "python.exe"), start)
    assert output.count('"mode": "model"') == 2, output


def test_an_export_takes_the_windows_runtime(own_project, release, tmp_path):
    """With no Windows template here, the runtime's own program stands in for one."""
    own_project.unpack(release(WINDOWS).archive)
    built = release(WINDOWS).folder
    result = own_project.export(
        tmp_path / "out", system="win32", template=built / "core/python.exe"
    )
    assert result.returncode == 0, result.stdout
    (shipped,) = (tmp_path / "out/forboc").iterdir()
    listed = json.loads((shipped / "core/manifest.json").read_text())["files"]
    assert all((shipped / file).is_file() for file in listed if file.startswith("core/"))
    assert (shipped.name, len(list(shipped.glob("models/*.gguf")))) == (WINDOWS.name, 2)
