"""`forbocai doctor`."""

import re
import shutil

import pytest
from preparation import godot

from forbocai_py.cortex import catalogue, machine
from forbocai_py.memory import database
from forbocai_py.tooling.godot import OLDEST_GODOT


@pytest.fixture(autouse=True)
def bare_machine(cache, monkeypatch, tmp_path):
    """No Godot, and a disk with room."""
    monkeypatch.delenv("GODOT", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    set_free_disk(monkeypatch, tmp_path, 10**11)


def set_free_disk(monkeypatch, folder, free):
    usage = shutil.disk_usage(folder)._replace(free=free)
    monkeypatch.setattr(shutil, "disk_usage", lambda _path: usage)


def statuses(result):
    return {name: status for status, name in re.findall(r"^(\w+) +(\S+)", result.out, re.MULTILINE)}


def install_godot(path, version):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\necho {version}.stable\n")
    path.chmod(0o755)


def test_a_healthy_machine_passes_with_a_real_generation(forbocai, cache, tmp_path):
    cache("smollm2-135m", "all-minilm-l6-v2")
    install_godot(tmp_path / "cache/godot/debian/bin/godot", "4.6.3")
    result = forbocai("doctor")
    assert result.status == 0
    assert [name for name, status in statuses(result).items() if status != "ok"] == ["Models"]
    assert re.search(r'smollm2-135m said ".*\w', result.out)


def test_a_fresh_machine_gets_advice_and_no_download(forbocai, tmp_path):
    result = forbocai("doctor")
    found = statuses(result)
    assert result.status == 0
    assert (found["Models"], found["Godot"], found["Generation"]) == ("warning",) * 2 + ("skipped",)
    assert "forbocai models --download smollm2-360m --download all-minilm-l6-v2" in result.out
    assert not (tmp_path / "cache").exists()


def test_it_judges_godot_as_the_set_up_does(forbocai, monkeypatch, tmp_path):
    install_godot(tmp_path / "godot", "4.6.3")
    install_godot(tmp_path / "old", "3.6")
    assert statuses(forbocai("doctor"))["Godot"] == "ok"
    monkeypatch.setenv("GODOT", str(tmp_path / "old"))
    assert "old, which is not Godot" in forbocai("doctor").out
    assert OLDEST_GODOT == godot.OLDEST


def test_each_failure_gives_its_remedy_and_later_checks_still_run(forbocai, monkeypatch, tmp_path):
    monkeypatch.setattr(machine, "available_memory", lambda: 1 << 20)
    monkeypatch.setattr(database, "_vector_extension", lambda: str(tmp_path / "absent"))
    set_free_disk(monkeypatch, tmp_path, 1000)
    result = forbocai("doctor")
    failed = [name for name, status in statuses(result).items() if status == "FAILED"]
    assert (result.status, failed) == (1, ["Memory", "SQLite", "Cache"])
    assert all(
        hint in result.out for hint in ("Close other", "Install ForbocAI again", "FORBOCAI_CACHE")
    )


def test_a_cache_that_is_not_a_folder_fails(forbocai, tmp_path):
    (tmp_path / "cache").touch()
    assert statuses(forbocai("doctor"))["Cache"] == "FAILED"


def test_a_damaged_cached_model_fails(forbocai, cache):
    cache()
    catalogue.ENTRIES["smollm2-135m"].path.write_bytes(b"GGUF")
    result = forbocai("doctor")
    assert (result.status, statuses(result)["Generation"]) == (1, "FAILED")
    assert "download it again" in result.out
