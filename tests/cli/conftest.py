"""Run the `forbocai` command inside the test's process."""

import io
import sys
from types import SimpleNamespace

import pytest

from forbocai_py.cli.main import main
from forbocai_py.cortex import catalogue, download


@pytest.fixture
def forbocai(monkeypatch, capsys):
    for name in ("FORCE_COLOR", "TTY_COMPATIBLE", "TTY_INTERACTIVE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("COLUMNS", "80")

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "argv", ["forbocai", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin), encoding="utf-8"))
        with pytest.raises(SystemExit) as ended:
            main()
        out, err = capsys.readouterr()
        return SimpleNamespace(status=ended.value.code, out=out, err=err)

    return run


@pytest.fixture
def cache(cortex, monkeypatch, tmp_path):
    """An empty cache, in which any download fails the test. Call it to add real models."""
    real = {name: entry.path for name, entry in catalogue.ENTRIES.items()}
    monkeypatch.setenv("FORBOCAI_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(download, "download", lambda *_: pytest.fail("A download was started."))

    def add(*names):
        catalogue.models_folder().mkdir(parents=True, exist_ok=True)
        for name in names:
            catalogue.ENTRIES[name].path.symlink_to(real[name])

    return add
