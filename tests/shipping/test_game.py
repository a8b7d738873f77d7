"""What a player gets."""

import shutil

import pytest
from exporting import Play, check_it_talks_and_remembers
from hub_server import serving

from forbocai_py.cortex.library import cached_file

HOSTS = ["child_process", "in_process"]
RUNTIME = "forboc/linux-x86_64"


@pytest.mark.parametrize("host", HOSTS)
def test_a_game_talks_and_remembers_on_a_bare_machine(exported, sandbox, home, host):
    check_it_talks_and_remembers(sandbox(exported, home), home, host)


def test_lore_files_ship(exported, sandbox, home):
    found = Play(sandbox(exported, home), home, "Who is the mayor?", model="").result()
    assert found["replies"][0][1] == "The mayor is Odile Fenn."


def test_the_demo_talks_and_remembers_there_too(new_project, sandbox, home, tmp_path):
    demo = new_project(demo=True)
    assert demo.export(tmp_path / "out").returncode == 0
    shutil.rmtree(demo.folder)
    folder = (tmp_path / "out").rename(tmp_path / "게임 é x")
    check_it_talks_and_remembers(sandbox(folder, home), home, "child_process")


def test_a_lost_executable_bit_is_reported_or_else_mended(copied, sandbox, home):
    (copied / RUNTIME / "core/bin/python").chmod(0o644)
    found = Play(sandbox(copied, home), home, "Hello").result()
    assert "python is not executable" in found["failures"][0][1]
    assert (found["modes"], found["replies"][0][1]) == (["unavailable"], "Hmm.")
    assert Play([copied / "game.x86_64"], home).result()["modes"] == ["model"]


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize(
    ("lost", "mode"),
    [
        ("packages/llama_cpp/lib/libggml-cpu.so", "legacy"),
        ("packages/numpy.libs/libscipy_openblas*", "unavailable"),
        ("packages/sqlite_vec/vec0.so", "unavailable"),
        ("standard.zip", "unavailable"),
        ("lib/libpython3*", "unavailable"),
    ],
)
def test_a_deleted_library_is_named(copied, sandbox, home, host, lost, mode):
    (file,) = (copied / RUNTIME / "core").glob(lost)
    file.unlink()
    found = Play(sandbox(copied, home), home, "Open the gate", **{"runtime/host": host}).result()
    if lost.startswith("lib/libpython") and host == "child_process":
        assert found["failures"] == []
        return
    code, message = found["failures"][0]
    assert (code, file.name in message, found["modes"]) == ("runtime_missing", True, [mode])
    assert found["replies"][0][1]
    assert (found["replies"][0][0] == "OPEN") == (mode == "legacy")


def test_a_truncated_model_leaves_legacy_rules(copied, sandbox, home):
    (model,) = copied.rglob("smollm2*.gguf")
    model.write_bytes(model.read_bytes()[:40_000_000])
    found = Play(sandbox(copied, home), home, "Open the gate").result()
    assert "is truncated" in found["failures"][0][1]
    assert (found["modes"], found["replies"][0][0]) == (["legacy"], "OPEN")


def test_a_model_that_was_not_exported_is_not_fetched(exported, sandbox, home):
    found = Play(sandbox(exported, home), home, model="smollm2-360m").result()
    assert (found["failures"][0][0], found["modes"]) == ("model_not_cached", ["legacy"])


def test_two_copies_at_once_both_start_from_the_save_and_leave_it_whole(exported, sandbox, home):
    command = sandbox(exported, home)
    Play(command, home, "My name is Ottoline", model="").result()
    for names in (["Ann", "Bob"], ["Cyd", "Dee"]):
        plays = [Play(command, home, *[f"I am {name}"] * 5, model="") for name in names]
        for found, name in zip(map(Play.result, plays), names, strict=True):
            remembered = " ".join(found["memories"])
            assert (found["failures"], "Ottoline" in remembered) == ([], True)
            assert remembered.count(name) == 5
    found = Play(command, home, model="").result()
    remembered = " ".join(found["memories"])
    assert (found["failures"], "Ottoline" in remembered) == ([], True)
    assert 5 in (remembered.count("Cyd"), remembered.count("Dee"))


def test_the_model_can_be_downloaded_while_the_game_plays(own_project, sandbox, home, tmp_path):
    own_project.configure('model="acme/tiny/model.gguf"')
    assert own_project.export(tmp_path / "out", download=True).returncode == 0
    assert [file.name[:10] for file in tmp_path.glob("out/**/models/*.gguf")] == ["all-minilm"]
    offline = sandbox(tmp_path / "out", home, HF_HUB_OFFLINE="1")
    found = Play(offline, home, "Hello", "WAIT").result()
    assert (found["failures"][0][0], found["modes"]) == ("download_failed", ["legacy"])
    with serving({"model.gguf": cached_file("smollm2-135m").read_bytes()}, 0.05) as hub:
        online = sandbox(tmp_path / "out", home, network=True, **hub.environment)
        found = Play(online, home, "Hello", "WAIT", "Hello").result()
    assert (found["failures"], found["modes"]) == ([], ["legacy", "model"])
    assert found["stages"].count("download") > 2
    assert (found["replies"][0][1], bool(found["replies"][1][3])) == ("Move along.", True)
    assert Play(offline, home).result()["modes"] == ["model"]
