"""A real llama-server, and agents that have a Cloud Brain."""

import platform
import queue
import re
import subprocess
import sys
import threading
import time
from contextlib import ExitStack

import pytest
from providing import PROVIDER_KEY

from forbocai_py import ActionSpec, Agent, Cloud, Cortex, Persona, ScriptedModel
from forbocai_py.cortex.library import cached_file


@pytest.fixture(scope="session")
def llama_server(cortex):
    """Return the address of one that runs the 135M model, and wants the provider's key."""
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        pytest.skip("llama-server is tested on x86-64 Linux.")
    from bundling import conda

    program = conda.linux_programs("llama-server", ["llama.cpp * cpu*"]) / "llama-server"
    command = [program, "--model", cached_file("smollm2-135m"), "--host", "127.0.0.1"]
    command += ["--port", "0", "--threads", "1", "--ctx-size", "2048", "--parallel", "1"]
    command += ["--seed", "1", "--offline", "--api-key", PROVIDER_KEY]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, errors="replace") as process:
        try:
            lines = (re.search(r"listening on (http\S+)", line) for line in process.stderr)
            url = next(filter(None, lines))[1]
            threading.Thread(target=process.stderr.buffer.read, daemon=True).start()
            yield url
        finally:
            process.kill()


@pytest.fixture
def eventually():
    def wait(holds):
        deadline = time.monotonic() + 60
        while not (found := holds()):
            assert time.monotonic() < deadline
            time.sleep(0.01)
        return found

    return wait


@pytest.fixture
def guard():
    """Make an agent of a game. It has its `cloud`, its `cortex` and the `changes` of status."""
    with ExitStack() as stack:

        def make(game, *, speech="off", wait_ms=60_000, local=("Local words.",), **options):
            changes = queue.Queue()
            cloud = Cloud(
                game.url,
                game.play,
                timeout_ms=wait_ms,
                speech=speech,
                on_change=lambda *change: changes.put(change),
                _at_once=True,
            )
            limits = {"timeout_ms": 120_000} | options.pop("limits", {})
            model = ScriptedModel(local, context_tokens=8192) if local else None
            cortex = stack.enter_context(Cortex.init(model, embedding_model=None, **limits))
            gate = ActionSpec(type="OPEN", examples=["Open the gate"], when="playerHasPass")
            defaults = {"id": "hale", "actions": [gate], "cloud": stack.enter_context(cloud)}
            persona = Persona(display_name="Hale", description="A stern guard at the city gate.")
            agent = Agent.create(cortex, persona, **defaults | options)
            agent.cloud, agent.cortex, agent.changes = cloud, cortex, changes
            return agent

        yield make
