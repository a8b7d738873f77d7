"""The catalogue, and getting a model from the hub."""

import json
import random
import shutil
from concurrent.futures import ThreadPoolExecutor

import gguf
import numpy as np
import pytest
import safetensors.numpy

from forbocai_py import Cortex, ForbocError
from forbocai_py.cortex import catalogue
from forbocai_py.cortex.library import model_file

WEIGHTS = random.Random(0).randbytes(300_000)


def fetch(name="acme/tiny/model.gguf"):
    return model_file(name, lambda _progress: None)


def cached_models():
    return list(catalogue.models_folder().glob("*.gguf"))


def test_the_catalogue_describes_its_models_without_the_network(hub):
    models = Cortex.list_models()
    assert [model.name for model in models] == ["smollm2-135m", "smollm2-360m", "smollm2-1.7b"]
    assert [model.name for model in models if model.default] == ["smollm2-360m"]
    assert all(m.size and m.licence and "chat" in m.capabilities and not m.cached for m in models)
    assert hub.requests == []


def test_a_catalogue_model_is_cached_at_its_stated_size(cortex):
    info = Cortex.list_models()[0]
    assert info.cached
    assert fetch(" SmolLM2-135M ").stat().st_size == pytest.approx(info.size, rel=0.02)


def test_a_download_reports_progress_and_then_works_offline(hub):
    hub.files["model.gguf"], seen = WEIGHTS, []
    path = model_file("acme/tiny/model.gguf", seen.append)
    assert path.read_bytes() == WEIGHTS
    assert [step.done for step in seen] == sorted(step.done for step in seen)
    assert (seen[-1].stage, seen[-1].done, seen[-1].total) == ("download", 300_000, 300_000)
    hub.stop()
    assert fetch() == path


@pytest.mark.parametrize("gives_length", [True, False])
def test_a_cut_download_goes_on_where_it_stopped(hub, gives_length):
    hub.files["model.gguf"], hub.cut_at, hub.gives_length = WEIGHTS, 100_000, gives_length
    with pytest.raises(ForbocError, match="download_failed"):
        fetch()
    assert cached_models() == []
    assert fetch().read_bytes() == WEIGHTS
    assert hub.starts == [0, 100_000]


def test_a_server_that_ignores_ranges_still_gives_a_whole_file(hub):
    hub.files["model.gguf"], hub.cut_at, hub.honours_ranges = WEIGHTS, 100_000, False
    with pytest.raises(ForbocError, match="download_failed"):
        fetch()
    assert fetch().read_bytes() == WEIGHTS


def test_a_part_of_an_older_version_is_discarded(hub):
    hub.files["model.gguf"], hub.cut_at = WEIGHTS[::-1], 100_000
    with pytest.raises(ForbocError, match="download_failed"):
        fetch()
    hub.files["model.gguf"] = WEIGHTS
    assert fetch().read_bytes() == WEIGHTS
    assert list(catalogue.models_folder().glob("*.part")) == []


def test_a_damaged_download_is_discarded(hub):
    hub.files["model.gguf"], hub.corrupts = WEIGHTS, True
    with pytest.raises(ForbocError, match="checksum_mismatch"):
        fetch()
    assert cached_models() == []
    hub.corrupts = False
    assert fetch().read_bytes() == WEIGHTS


def test_callers_at_once_share_one_download(hub):
    hub.files["model.gguf"] = WEIGHTS
    with ThreadPoolExecutor(3) as pool:
        assert len(set(pool.map(fetch, ["acme/tiny"] * 3))) == 1
    assert hub.starts == [0]


def test_a_repository_gives_its_fastest_whole_model(hub):
    for name in ["mmproj-Q4_0.gguf", "m-Q4_0-00001-of-00002.gguf", "m-Q8_0.gguf", "m-Q4_0.gguf"]:
        hub.files[name] = name.encode()
    assert fetch("acme/tiny").read_bytes() == b"m-Q4_0.gguf"


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("acme/absent", "model_not_found"),
        ("acme/tiny/absent.gguf", "model_not_found"),
        ("acme/ti--ny", "model_not_found"),
        ("acme/tiny", "unsupported_model"),
    ],
)
def test_a_hub_name_with_no_model_is_refused(hub, name, code):
    with pytest.raises(ForbocError, match=code):
        fetch(name)


@pytest.mark.parametrize("name", ["smollm9", "models/a.gguf", "~nobody9/a.gguf", "x" * 5000, ""])
def test_an_unknown_name_lists_the_known_ones_and_asks_no_server(hub, name):
    with pytest.raises(ForbocError, match=r"model_not_found.*smollm2-360m"):
        fetch(name)
    assert hub.requests == []


def test_a_full_disk_is_noticed_before_the_transfer(hub, monkeypatch, tmp_path):
    hub.files["model.gguf"] = WEIGHTS
    nearly_full = shutil.disk_usage(tmp_path)._replace(free=1000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _path: nearly_full)
    with pytest.raises(ForbocError, match="disk_full"):
        fetch()
    assert hub.starts == []


def publish_encoder(hub, **changes):
    sizes = "num_hidden_layers max_position_embeddings hidden_size intermediate_size"
    config = dict.fromkeys([*sizes.split(), "num_attention_heads", "type_vocab_size"], 2)
    config |= {"model_type": "bert", "vocab_size": 6, "layer_norm_eps": 1e-12} | changes
    names = ["[PAD]", "[UNK]", "[CLS]", "[SEP]"]
    tokenizer = {
        "model": {"type": "WordPiece", "vocab": {"rope": 4, "##s": 5}},
        "normalizer": {"lowercase": True},
        "added_tokens": [{"content": name, "id": index} for index, name in enumerate(names)],
    }
    table = np.arange(12, dtype=np.float32).reshape(6, 2)
    hub.files = {
        "config.json": json.dumps({k: v for k, v in config.items() if v is not None}).encode(),
        "tokenizer.json": json.dumps(tokenizer).encode(),
        "tokenizer_config.json": b"{}",
        "model.safetensors": safetensors.numpy.save({"embeddings.word_embeddings.weight": table}),
    }


def test_safetensors_become_gguf_and_leave_nothing_behind(hub):
    publish_encoder(hub)
    made = gguf.GGUFReader(fetch("acme/tiny"))
    assert made.tensors[0].data.ravel().tolist() == list(range(12))
    assert made.fields["tokenizer.ggml.tokens"].contents()[4:] == ["\u2581rope", "s"]
    assert {path.suffix for path in catalogue.models_folder().iterdir()} <= {".gguf", ".lock"}


@pytest.mark.parametrize("changes", [{"model_type": "gpt2"}, {"hidden_size": None}])
def test_a_model_that_cannot_be_converted_is_refused(hub, changes):
    publish_encoder(hub, **changes)
    with pytest.raises(ForbocError, match="unsupported_model"):
        fetch("acme/tiny")
    assert cached_models() == []
