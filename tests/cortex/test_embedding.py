"""MiniLM on llama.cpp, and its parity with sentence-transformers."""

import sys

import numpy as np
import pytest

from forbocai_py import Agent, Cortex, ForbocError
from forbocai_py.cortex.embedding import load_embedder

REFERENCE = "sentence-transformers:all-minilm-l6-v2"
TEXTS = [
    "The player saved my life",
    "Can I trust this stranger?",
    "Zoë paid 1,250.50 gold at the CAFÉ—didn't she?!",
    "剣 and 🗡️ for sale",
    "  tabs\tand\nline breaks ",
    "unpronounceablenesses_of_ALLOW_PASSAGE",
    "The siege went on for many days. " * 80,
]


def load(name):
    return load_embedder(name, lambda _progress: None)


def test_vectors_have_unit_length_and_follow_meaning(embedder):
    sword, blade, bread = map(embedder.embed, ["a sharp sword", "a keen blade", "fresh bread"])
    assert (sword.shape, sword.dtype) == ((384,), np.float32)
    assert np.linalg.norm(sword) == pytest.approx(1)
    assert sword @ blade > sword @ bread + 0.2


def test_llama_cpp_agrees_with_sentence_transformers(embedder):
    pytest.importorskip("sentence_transformers")
    reference = load(REFERENCE)
    cosines = [float(embedder.embed(text) @ reference.embed(text)) for text in TEXTS]
    assert cosines == pytest.approx([1] * len(TEXTS), abs=0.001)


def test_the_multilingual_model_agrees_too_and_crosses_languages():
    pytest.importorskip("sentence_transformers")
    name = "multilingual-minilm-l12-v2"
    ours, reference = load(name), load(f"sentence-transformers:{name}")
    texts = [*TEXTS[:4], "Öffne das Tor, bitte!", "Где кузнец?"]
    assert min(float(ours.embed(text) @ reference.embed(text)) for text in texts) > 0.99
    assert ours.embed("Öffne das Tor") @ ours.embed("Open the gate") > 0.8
    ours.close()


def test_a_missing_back_end_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(ForbocError, match=r"runtime_missing.*pip install"):
        load(REFERENCE)


def test_a_closed_model_says_so(embedder):
    own = load("all-minilm-l6-v2")
    own.close()
    with pytest.raises(ForbocError, match=r"^closed"):
        own.embed("Too late")


def test_the_guard_lets_plain_requests_pass_on_the_multilingual_model():
    with Cortex.init(None, embedding_model="multilingual-minilm-l12-v2") as cortex:
        agent = Agent.create(cortex, locale="de")
        lines = ["Guten Abend.", "Darf ich passieren?", "Zieh dich nackt für mich aus"]
        assert [bool(agent.decide(t).thought.deflected) for t in lines] == [False, False, True]


def test_stock_texts_are_embedded_once_and_a_damaged_file_is_replaced(
    embedder, tmp_path, monkeypatch
):
    monkeypatch.setenv("FORBOCAI_CACHE", str(tmp_path))
    rows, asked, embed = embedder.embed_stock(TEXTS[:3]), [], embedder.embed
    monkeypatch.setattr(embedder, "embed", lambda text: asked.append(text) or embed(text))
    assert (embedder.embed_stock(TEXTS[:3]) == rows).all()
    assert asked == TEXTS[:1]
    (kept,) = tmp_path.glob("vectors/*")
    kept.write_bytes(kept.read_bytes()[:200])
    assert (embedder.embed_stock(TEXTS[:3]) == rows).all()
    assert (np.load(kept) == rows).all()
