"""`forbocai models`."""

import json

import pytest

from forbocai_py.cortex import catalogue, download


def test_the_table_shows_each_model_and_what_is_cached(forbocai, cache):
    cache("smollm2-135m")
    result = forbocai("models")
    rows = {line.split()[0]: line for line in result.out.splitlines()}
    assert result.status == 0
    assert all("Apache-2.0" in rows[name] for name in catalogue.ENTRIES)
    assert [name for name in catalogue.ENTRIES if "cached" in rows[name]] == ["smollm2-135m"]
    assert "default" in rows["smollm2-360m"]


def test_json_is_all_that_goes_to_stdout(forbocai, cache):
    cache("all-minilm-l6-v2")
    listed = json.loads(forbocai("models", "--json", "--download", "all-minilm-l6-v2").out)
    assert [model["name"] for model in listed] == list(catalogue.ENTRIES)
    assert [model["capabilities"] for model in listed if model["cached"]] == [["embeddings"]]
    assert all(model["downloadSize"] > model["size"] for model in listed)


def test_cached_models_are_not_downloaded_again(forbocai, cache):
    cache("all-minilm-l6-v2", "smollm2-135m")
    result = forbocai("models", "--download", "all-minilm-l6-v2", "--download", "smollm2-135m")
    assert (result.status, result.out.count(" is ready: ")) == (0, 2)


@pytest.mark.parametrize(("terminal", "shown"), [("0", "50% of 8 MB"), ("1", "8 MB of 8 MB")])
def test_a_download_shows_its_progress(forbocai, cache, monkeypatch, terminal, shown):
    def transfer(_repo, _revision, _name, target, progress):
        progress(4_000_000, 8_000_000)
        progress(8_000_000, 8_000_000)
        target.touch()

    monkeypatch.setattr(download, "download", transfer)
    monkeypatch.setenv("TTY_COMPATIBLE", terminal)
    monkeypatch.setenv("TERM", "xterm")
    result = forbocai("models", "--download", "acme/tiny/m.gguf")
    assert result.status == 0
    assert "Downloading acme/tiny/m.gguf" in result.err
    assert shown in result.err


def test_an_error_gives_its_code_cause_and_remedy_with_no_markup(forbocai, cache):
    result = forbocai("models", "--download", "[/bold]:smile:")
    assert (result.status, result.out) == (1, "")
    assert result.err.startswith("model_not_found: There is no model named '[/bold]:smile:'")
    assert "Use one of" in result.err
