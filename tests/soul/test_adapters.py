"""A LoRA adapter of random numbers, on the real model."""

import gguf
import numpy as np
import pytest

from forbocai_py import Agent, Cortex, Ipfs, SoulPolicy
from forbocai_py.cortex.engine import Message, Sampling
from forbocai_py.cortex.job import Timeouts
from forbocai_py.soul import signing


def write_adapter(path, width=576):
    writer, numbers = gguf.GGUFWriter(path, "llama"), np.random.default_rng(0)
    writer.add_type("adapter")
    writer.add_string("adapter.type", "lora")
    writer.add_float32("adapter.lora.alpha", 4)
    for layer in range(30):
        for part, shape in (("a", (4, width)), ("b", (width, 4))):
            values = numbers.normal(0, 0.3, shape).astype(np.float32)
            writer.add_tensor(f"blk.{layer}.attn_output.weight.lora_{part}", values)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@pytest.fixture(scope="module")
def opted_in(tmp_path_factory):
    folder = tmp_path_factory.mktemp("adapters")
    write_adapter(folder / "pirate.gguf")
    write_adapter(folder / "wide.gguf", 960)
    write_adapter(folder.parent / "outside.gguf")
    with Cortex.init("smollm2-135m", embedding_model=None, adapter_folder=folder) as made:
        yield made


def words(cortex, *agents):
    """Have the agents all begin the same greedy reply at once."""
    language = cortex._runtime.language
    prompt = language.engine.encode([Message("user", "Name three fruits.")], "")
    rest = (prompt, Sampling(8, temperature=0), Timeouts(timeout_ms=120_000))
    jobs = [language.generate(agent._mind.client, *rest) for agent in agents]
    return ["".join(job.chunks()) for job in jobs]


def test_it_changes_that_agents_words_alone_until_a_new_game(opted_in, plain):
    other = Agent.create(opted_in)
    (usual,) = words(opted_in, other)
    soul = plain | {"baseModelWeights": "pirate", "baseModel": "smollm2-135m"}
    agent = Agent.from_soul(soul, opted_in)
    (changed,) = words(opted_in, agent)
    assert (agent.soul_report.notes, changed != usual) == ([], True)
    assert words(opted_in, other, agent) == [usual, changed]
    assert words(opted_in, agent, other) == [changed, usual]
    assert agent.export_soul()["baseModelWeights"] == "pirate"
    agent._world.new_game()
    assert words(opted_in, agent) == [usual]


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"baseModelWeights": "pirate", "baseModel": "smollm2-360m"}, "was made for"),
        ({"baseModelWeights": "wide"}, "does not fit"),
        ({"baseModelWeights": "../outside"}, "There is no adapter"),
    ],
)
def test_one_that_does_not_match_is_left_off(opted_in, plain, fields, said):
    agent = Agent.from_soul(plain | fields, opted_in)
    assert said in agent.soul_report.notes[0]
    assert words(opted_in, agent) == words(opted_in, Agent.create(opted_in))


def test_a_game_has_to_opt_in(cortex, plain):
    agent = Agent.from_soul(plain | {"baseModelWeights": "pirate"}, cortex)
    assert ("not opted in" in agent.soul_report.notes[0], agent._mind.client.adapter) == (
        True,
        None,
    )


def test_only_a_trusted_signers_adapter_is_fetched(opted_in, plain, tmp_path):
    write_adapter(tmp_path / "new.gguf")
    cid = Ipfs()._add((tmp_path / "new.gguf").read_bytes())
    soul = signing.signed(plain | {"baseModelWeights": cid}, signing.read_key(True))
    assert "There is no adapter" in Agent.from_soul(soul, opted_in).soul_report.notes[0]
    agent = Agent.from_soul(soul, opted_in, policy=SoulPolicy(trusted_signers=[soul["signer"]]))
    assert (agent.soul_report.notes, agent._mind.client.adapter.path.stem) == ([], cid)
