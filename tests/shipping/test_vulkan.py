"""The Vulkan runtime, on Mesa's software driver. `scripts/test.py --vulkan` runs these."""

import json
import os
import subprocess

import pytest
from bundling import runtime
from bundling.targets import LINUX
from preparation import godot, system

pytestmark = pytest.mark.skipif(
    not os.environ.get("FORBOCAI_TEST_VULKAN"), reason="Needs --vulkan: its first build is long."
)
PROGRAM = """
import json, sys
from forbocai_py import Agent, Cortex
with Cortex.init("smollm2-135m", gpu_layers=int(sys.argv[1]), timeout_ms=600_000) as cortex:
    asked = ["What is the capital of France?", "Count from 1 to 10."]
    replies = [cortex.complete(each, max_tokens=8, temperature=0) for each in asked]
    texts = [reply.text for reply in replies]
    errors = [Agent.create(cortex, "A guard.").process("Hello").error for _ in range(2)]
    print(json.dumps({"gpu": cortex.gpu, "texts": texts, "errors": errors}))
"""
# llama.cpp passes over a software driver unless it is named.
SOFTWARE = {"GGML_VK_VISIBLE_DEVICES": "0", "VK_LOADER_DRIVERS_SELECT": "lvp*"}


@pytest.fixture(scope="module")
def play(cortex, tmp_path_factory):
    system.program("vulkaninfo", "vulkan-tools", "mesa-vulkan-drivers")
    folder = tmp_path_factory.mktemp("vulkan") / "게임 é x"
    runtime.build(LINUX, folder, godot.ensure(), vulkan=True)

    def play(layers, **env):
        command = [folder / "core" / LINUX.python, "-c", PROGRAM, str(layers)]
        done = subprocess.run(
            command, env=os.environ | env, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout) | {"log": done.stderr}

    return play


@pytest.mark.parametrize("layers", [10, 999])
def test_the_card_says_what_the_processor_says(play, layers):
    card, processor = play(layers, **SOFTWARE), play(0)
    assert ("llvmpipe" in card["gpu"], processor["gpu"]) == (True, "")
    assert "Paris" in card["texts"][0]
    assert (card["texts"][0], card["errors"]) == (processor["texts"][0], [None, None])


def test_with_no_driver_the_processor_is_used_and_the_reason_given(play):
    found = play(999, VK_LOADER_DRIVERS_SELECT="none")
    assert (found["gpu"], found["errors"]) == ("", [None, None])
    assert "Vulkan finds no graphics card" in found["log"]
