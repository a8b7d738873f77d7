"""The real models and runtimes that the tests share."""

import os
import platform
import sys
import threading
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings
from kubo import running
from providing import PROVIDER_KEY, Provider
from serving import serving

from forbocai_py.cortex import llama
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


@pytest.fixture(autouse=True)
def seeded_replies():
    llama._seeds.seed(0)


@pytest.fixture(scope="session")
def cortex():
    """The 135M model with real embeddings, and a timeout that a busy machine still meets."""
    with Cortex.init("smollm2-135m", timeout_ms=60_000) as shared:
        yield shared


@pytest.fixture(scope="session")
def embedder():
    with Cortex.init(None) as shared:
        yield shared._runtime.embedder


@pytest.fixture(scope="session")
def kubo(tmp_path_factory):
    with running(tmp_path_factory.mktemp("kubo")) as node:
        yield node


@pytest.fixture(scope="session")
def levels(tmp_path_factory):
    from ghosting import Levels

    return Levels(tmp_path_factory.mktemp("ghost") / "mon jeu à 2 €")


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    """Return a function that builds a target's runtime `folder` and zip `archive`, once."""
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        pytest.skip("Runtimes are tested on x86-64 Linux.")
    from bundling import archive, runtime
    from filelock import FileLock
    from preparation import godot

    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    def build(target):
        folder = shared / f"release-{target.name}" / target.name
        with FileLock(shared / f"{target.name}.lock"):
            if not any(folder.parent.glob("*.sha256")):
                runtime.build(target, folder, godot.ensure())
                archive.write(target, folder, folder.parent)
        return SimpleNamespace(folder=folder, archive=next(folder.parent.glob("*.zip")))

    return build


@pytest.fixture(scope="session")
def _provider():
    with Provider() as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def provider(_provider):
    _provider.reset()
    return _provider


@pytest.fixture(scope="session")
def brain(tmp_path_factory, _provider):
    """A real Cloud Brain, whose speech comes from the `provider`."""
    options = ["--speech-url", _provider.url, "--speech-model", "wise", "--speech-rate", 9999]
    options += ["--rate", 99999, "--speech-body", '{"temperature": null, "top_p": 0.9}']
    with serving(
        tmp_path_factory.mktemp("brain"), *options, FORBOCAI_SPEECH_KEY=PROVIDER_KEY
    ) as it:
        yield it
