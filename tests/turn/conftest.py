import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from forbocai_py import ActionSpec, Agent, Cortex, Parameter, Persona, ScriptedModel


@pytest.fixture
def scripted(embedder):
    """Make a Cortex on a scripted model, with the real embeddings."""
    made = []

    def make(*replies, delay_ms=0, context_tokens=8192, timeout_ms=60_000, **settings):
        model = ScriptedModel(replies or ["Aye."], delay_ms=delay_ms, context_tokens=context_tokens)
        made.append(Cortex.init(model, embedding_model=None, timeout_ms=timeout_ms, **settings))
        made[-1]._runtime.embedder = embedder
        return made[-1], model

    yield make
    for cortex in made:
        cortex._runtime.embedder = None
        cortex.close()


@pytest.fixture
def merchant(scripted):
    def make(cortex=None, **options):
        trade = ActionSpec(
            type="TRADE",
            description="Buy an item",
            examples=["Sell me the {item}", "I want to buy a {item}", "I'll take two {item}s"],
            parameters=[
                Parameter(name="item", choices_from="wares"),
                Parameter(name="amount", type="integer", default=1),
            ],
            when="purse >= item.price * amount",
            effects=["gold += item.price * amount"],
            line="That is {item.price * amount} gold.",
            refusal_line="You cannot pay.",
        )
        defaults = {
            "persona": Persona(display_name="Borin", description="A gruff merchant."),
            "initial_state": {"gold": 0},
            "actions": [trade],
        }
        agent = Agent.create(cortex or scripted()[0], **defaults | options)
        wares = [{"id": "rope", "price": 5, "stock": 3}, {"id": "sword", "price": 30, "stock": 0}]
        agent.context_provider = lambda: {"wares": wares, "purse": 12}
        return agent

    return make


@pytest.fixture
def mid_line():
    """Start a turn on another thread, and return its future once it has said a word."""
    with ThreadPoolExecutor() as pool:

        def start(agent, line):
            speaking = threading.Event()
            agent.on("dialogue_chunk", lambda _text: speaking.set())
            turn = pool.submit(agent.process, line)
            assert speaking.wait(60)
            return turn

        yield start
