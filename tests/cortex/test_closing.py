"""The model may be switched off while other threads use it."""

import threading
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from forbocai_py import Cortex, ForbocError
from forbocai_py.cortex.engine import Sampling


@pytest.mark.parametrize("work", ["tokenize", "constrain"])
def test_it_is_freed_only_after_the_work_under_way_and_then_refuses_more(cortex, monkeypatch, work):
    began, may_end, order = threading.Event(), threading.Event(), []
    with Cortex.init("smollm2-135m", embedding_model=None, threads=1) as own:
        language = own._runtime.language
        engine, llama = language.engine, language.engine._llama
        free = llama.llama_model_free

        def held(*_arguments):
            began.set()
            assert may_end.wait(60)
            order.append("used")
            return 0

        def use():
            if work == "tokenize":
                return engine.encode_text("Who goes there?")
            return engine.sampler(Sampling(schema={"type": "boolean"}))

        if work == "tokenize":
            monkeypatch.setattr(llama, "llama_tokenize", held)
        else:
            monkeypatch.setattr("forbocai_py.cortex.schema.Constraint", held)
        monkeypatch.setattr(llama, "llama_model_free", lambda it: (order.append("freed"), free(it)))
        with ThreadPoolExecutor(2) as pool:
            pool.submit(use)
            assert began.wait(60)
            wait([pool.submit(language.close)], timeout=0.5)
            may_end.set()
        assert order == ["used", "freed"]
        with pytest.raises(ForbocError, match="closed"):
            engine.sampler(Sampling(schema={"type": "boolean"}))
