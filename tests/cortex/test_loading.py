"""Loading a model, and each way that it can fail."""

import platform
import shutil
import signal
import threading

import psutil
import pytest
from numpy._core import _multiarray_umath

from forbocai_py import Cortex, ForbocError, ScriptedModel
from forbocai_py.cortex import catalogue, native
from forbocai_py.cortex.threads import default_threads


@pytest.fixture
def model(cortex):
    return catalogue.ENTRIES["smollm2-135m"].path


def failure(model, **options):
    with pytest.raises(ForbocError) as caught:
        Cortex.init(model, **{"embedding_model": None} | options)
    assert caught.value.remedy
    return caught.value


def test_a_path_may_have_spaces_and_accents(model, tmp_path):
    path = shutil.copy(model, tmp_path / "mon modèle 剣.gguf")
    with Cortex.init(path, embedding_model=None, cache_mb=1, timeout_ms=60_000) as cortex:
        reply = cortex.complete("Say hello.", max_tokens=3, seed=1)
        assert (cortex.mode, reply.error) == ("model", None)
        assert reply.text.strip()


def test_a_missing_file_is_named(tmp_path):
    error = failure(tmp_path / "absent.gguf")
    assert (error.code, "absent.gguf" in error.cause) == ("model_not_found", True)


@pytest.mark.parametrize("size", [4, 1000, 5_000_000])
def test_a_truncated_file_is_refused(model, tmp_path, size):
    with model.open("rb") as whole:
        (path := tmp_path / "cut.gguf").write_bytes(whole.read(size))
    error = failure(path)
    assert (error.code, "truncated" in error.cause) == ("invalid_model", True)


@pytest.mark.parametrize("content", [b"", b"<html>Sign in</html>"])
def test_a_file_that_is_not_gguf_is_refused(tmp_path, content):
    (path := tmp_path / "page.gguf").write_bytes(content)
    error = failure(path)
    assert (error.code, "not a GGUF" in error.cause) == ("invalid_model", True)


def test_a_model_with_no_chat_template_is_refused(model, tmp_path):
    path = tmp_path / "base.gguf"
    path.write_bytes(model.read_bytes().replace(b".chat_template", b".some_metadata", 1))
    assert failure(path).code == "no_chat_template"


def test_the_two_kinds_of_model_cannot_swap_places(model):
    assert failure("all-minilm-l6-v2").code == "no_chat_template"
    assert "not an embedding model" in failure(None, embedding_model=str(model)).cause


def test_a_failed_load_leaves_no_thread_behind(tmp_path):
    before = set(threading.enumerate())
    error = failure(ScriptedModel(["Hi"]), embedding_model=str(tmp_path / "absent.gguf"))
    assert error.code == "model_not_found"
    assert set(threading.enumerate()) <= before


def test_ctrl_c_while_llama_cpp_logs_is_not_lost(tmp_path, monkeypatch):
    (path := tmp_path / "cut.gguf").write_bytes(b"GGUF")
    monkeypatch.setattr(native._log, "info", lambda *_: signal.raise_signal(signal.SIGINT))
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            Cortex.init(path, embedding_model=None)
    finally:
        assert signal.signal(signal.SIGINT, before) is signal.default_int_handler


def test_too_little_memory_is_refused_before_loading(model, monkeypatch):
    low = psutil.virtual_memory()._replace(available=50 << 20)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: low)
    error = failure(model)
    assert (error.code, "50 MB is free" in error.cause) == ("insufficient_resources", True)


def test_a_processor_without_avx2_gets_an_error_and_not_a_crash(model, monkeypatch):
    monkeypatch.setattr(platform, "machine", lambda: "x86_64")
    monkeypatch.setattr(platform, "system", lambda: "Linux")
    monkeypatch.setitem(_multiarray_umath.__cpu_features__, "AVX2", False)
    monkeypatch.setattr(native, "api", native.api.__wrapped__)
    error = failure(model)
    assert (error.code, "AVX2" in error.cause) == ("unsupported_cpu", True)


@pytest.mark.parametrize(("cores", "threads"), [(None, 1), (1, 1), (2, 1), (6, 5), (64, 8)])
def test_the_game_is_left_a_core(monkeypatch, cores, threads):
    monkeypatch.setattr(psutil, "cpu_count", lambda logical: cores)
    monkeypatch.setattr(psutil.Process, "cpu_affinity", lambda _self: range(64), raising=False)
    assert default_threads() == threads


@pytest.mark.parametrize("options", [{"threads": -1}, {"timeout_ms": 0}, {"context_tokens": 8}])
def test_a_bad_setting_is_refused(options):
    assert failure(None, **options).code == "invalid_input"


def test_with_no_model_the_mode_is_legacy():
    with Cortex.init(None, embedding_model=None) as cortex:
        assert cortex.mode == "legacy"
        with pytest.raises(ForbocError, match="no_model"):
            cortex.complete("Hello")


def test_with_no_vulkan_the_processor_is_used_and_the_reason_given(model, caplog):
    with Cortex.init(model, embedding_model=None, gpu_layers=99, timeout_ms=60_000) as cortex:
        assert (cortex.gpu, cortex.complete("Hello", max_tokens=2).error) == ("", None)
    assert "built without Vulkan. The model runs on the processor." in caplog.text
