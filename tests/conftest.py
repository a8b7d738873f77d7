"""The real models that the tests share."""

import pytest
from hypothesis import HealthCheck, settings

from forbocai_py.cortex.cortex import Cortex

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def cortex():
    """The 135M model with real embeddings, and a timeout that a busy machine still meets."""
    with Cortex.init("smollm2-135m", timeout_ms=60_000) as shared:
        yield shared


@pytest.fixture(scope="session")
def embedder(cortex):
    return cortex._runtime.embedder
