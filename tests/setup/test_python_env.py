"""Building llama.cpp for a baseline processor, once, and running slow commands."""

import platform
import sys
from pathlib import Path

import pytest
from preparation import common, python_env

from forbocai_py.cortex import native


@pytest.mark.parametrize("machine", ["x86_64", "AMD64"])
def test_an_x86_build_stops_at_avx2(machine):
    flags = python_env.cmake_flags(machine)
    assert {"-DGGML_NATIVE=OFF", "-DGGML_AVX2=ON"} <= set(flags)
    assert "AVX512" not in " ".join(flags)


def test_an_arm_build_is_not_tied_to_its_builder_either():
    flags = python_env.cmake_flags("arm64")
    assert "-DGGML_NATIVE=OFF" in flags
    assert "AVX" not in " ".join(flags)


@pytest.mark.skipif(
    (sys.platform, platform.machine()) != ("linux", "x86_64"), reason="The baseline is for x86."
)
def test_the_installed_build_has_the_baseline_and_no_more():
    features = native.api().llama_print_system_info().decode()
    assert "AVX2 = 1" in features
    assert "AVX512" not in features


@pytest.fixture
def commands(tmp_path, monkeypatch):
    """The commands that set-up runs, each replaced by the file that it would leave."""
    ran, venv = [], tmp_path / "venv"

    def run(_title, command, _remedy, env=None):
        ran.append((" ".join(map(str, command)), env))
        if "wheel" in command:
            (Path(command[command.index("-w") + 1]) / "llama.whl").touch()
        elif "venv" in command:
            venv.mkdir()
            (venv / "python").touch()

    monkeypatch.setattr(python_env, "run", run)
    monkeypatch.setattr(python_env, "VENV", venv)
    monkeypatch.setattr(python_env, "PYTHON", venv / "python")
    monkeypatch.setenv("FORBOCAI_CACHE", str(tmp_path / "cache"))
    return ran


def test_llama_cpp_is_built_once_and_a_later_run_needs_no_network(commands):
    python_env.ensure(set())
    python_env.ensure({"dev"})
    builds = [env for command, env in commands if " wheel " in command]
    assert builds == [{"CMAKE_ARGS": " ".join(python_env.cmake_flags(platform.machine()))}]
    assert commands[-1][0].endswith("llama.whl -e .[dev]")
    commands.clear()
    python_env.ensure({"dev"})
    python_env.ensure(set())
    assert commands == []


def test_a_failed_command_shows_its_output_and_the_remedy():
    command = [sys.executable, "-c", "raise SystemExit('no compiler')"]
    with pytest.raises(common.SetupError, match=r"no compiler\s+Building failed. Install one."):
        common.run("Building", command, "Install one.")
