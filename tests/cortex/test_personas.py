"""Personas that are kept on disk."""

import os

import numpy as np
import pytest

from forbocai_py import Agent, Cortex
from forbocai_py.cortex import personas
from forbocai_py.cortex.engine import Message, Reading
from forbocai_py.cortex.library import cached_file
from forbocai_py.cortex.llama import LlamaEngine
from forbocai_py.cortex.threads import Governor

PERSONA = "A keeper of bees, who lives by the old mill. " * 8


@pytest.fixture
def launch(cortex, tmp_path, monkeypatch):
    """Play a turn on a new Cortex with a cache folder of its own, and return the tokens read."""
    path = cached_file("smollm2-135m")
    monkeypatch.setenv("FORBOCAI_CACHE", str(tmp_path / "cache"))

    def launch(persona=PERSONA):
        with Cortex.init(path, embedding_model=None, timeout_ms=60_000) as fresh:
            agent = Agent.create(fresh, persona)
            assert agent.process("Hello").error is None
            return fresh.usage().agents[agent.id].prompt_tokens

    return launch


def test_a_persona_is_read_once_until_it_changes_or_its_file_is_damaged(launch, tmp_path):
    first, second = launch(), launch()
    assert second < first / 3
    (file,) = (tmp_path / "cache/personas").iterdir()
    file.write_bytes(file.read_bytes()[:-9] + b"scratched")
    assert [launch() > first * 0.9, launch() < first / 3] == [True, True]
    assert launch(PERSONA.replace("mill", "pond")) > first * 0.9


def test_a_cache_that_cannot_be_written_costs_only_time(launch, tmp_path):
    (tmp_path / "cache").touch()
    assert min(launch(), launch()) > 100


def test_the_least_recently_used_go_and_models_do_not_share(tmp_path, monkeypatch):
    monkeypatch.setenv("FORBOCAI_CACHE", str(tmp_path))
    monkeypatch.setattr(personas, "MOST_BYTES", 250)
    cache = personas.PersonaCache("one")
    for token in (1, 2):
        cache.put([token], bytes(100))
        os.utime(cache._path([token]), (token, token))
    assert cache.get([1]) == bytes(100)
    cache.put([3], bytes(100))
    assert [cache.has([token]) for token in (1, 2, 3)] == [True, False, True]
    assert not personas.PersonaCache("another").has([1])


def test_a_loaded_sequence_goes_on_exactly_as_the_saved_one(cortex):
    engine = LlamaEngine(cached_file("smollm2-135m"), Governor(1, 1), 256, 1 << 30)
    tokens = engine.encode([Message("system", PERSONA), Message("user", "Hello")], "").tokens

    def logits_after(slot):
        engine.read([Reading(slot, 100, tokens[100:], True)])
        found = engine._llama.llama_get_logits_ith(engine._native.context, -1)
        return np.array(found[:40_000])

    engine.read([Reading(0, 0, tokens[:100], False)])
    assert engine.load(5, engine.save(0))
    assert logits_after(5).tolist() == logits_after(0).tolist()
    assert not engine.load(6, b"not a sequence")
    engine.close()
