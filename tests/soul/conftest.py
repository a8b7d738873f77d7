import pytest

from forbocai_py import ActionSpec, Agent, Cortex, Persona, ScriptedModel, World

FOLLOW = ActionSpec(type="FOLLOW", examples=["Follow me", "Come along"], when="hp > 20")


@pytest.fixture(autouse=True)
def own_folders(monkeypatch, tmp_path):
    """The user's key and store are left alone."""
    for kind in ("config", "data"):
        monkeypatch.setattr(f"platformdirs.user_{kind}_path", lambda *_, k=kind: tmp_path / k)


@pytest.fixture
def mind(embedder):
    """A scripted model, with the real embeddings."""
    with Cortex.init(ScriptedModel(["Aye."]), embedding_model=None) as made:
        made._runtime.embedder = embedder
        yield made
        made._runtime.embedder = None


@pytest.fixture
def wren(mind):
    world = World(day_length=100)
    world.game_time = 1000
    persona = Persona(display_name="Wren", description="A ranger.", sample_lines=["Lead on!"])
    state = {"hp": 40, "speed": 1.0, "inventory": ["bow"], "relationships": {"player": 50}}
    agent = Agent.create(mind, persona, state, [FOLLOW], id="wren", world=world)
    agent.memory.store("My bow was a gift from my grandmother", "knowledge", 0.7, 0, pinned=True)
    agent.memory.store("The player pulled me out of the river", importance=0.9, timestamp=800)
    agent.memory.store({"eventType": "THEFT", "apples": 3})
    agent.process("My name is Kit, and I fear spiders")
    return agent


@pytest.fixture
def plain():
    """A Soul with the specification's fields alone."""
    return {
        "id": "odo",
        "version": "1.0.0",
        "createdAt": "2026-03-11T00:00:00Z",
        "persona": "A chandler.",
        "memories": [
            {
                "text": "The player betrayed me",
                "embedding": [0.1, 0.2, 0.3],
                "timestamp": "2026-03-01T00:00:00Z",
                "type": "experience",
            },
            {"text": "It was a sunny day", "timestamp": "2026-03-10T00:00:00Z", "type": "weather"},
        ],
        "state": {"mood": "suspicious", "inventory": ["net"]},
    }
