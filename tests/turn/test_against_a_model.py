"""Turns, events, changes, departures, saves and kills in any order, against plain dictionaries.

FORBOCAI_STEPS sets roughly how many steps are played.
"""

import copy
import os
import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from forbocai_py import ActionSpec, Agent, Feeling, Law, World

IDS = st.sampled_from(["ann", "bob", "cy"])
NUMBERS = st.integers(-3, 3)
KEYS = st.sampled_from(["mill", "well"])
STEPS = 50
DEFINITIONS = {
    "initial_state": {"gold": 0, "grudge": 0, "fled": 0, "rewarded": False, "quests": {}},
    "actions": [
        ActionSpec(type="REWARD", when="not rewarded", effects=["rewarded = true", "gold += 10"]),
        ActionSpec(type="FLEE", effects=["fled += 1"]),
    ],
    "laws": [Law(when='event.eventType == "BLOW" and grudge == 0', action="FLEE")],
    "feelings": [Feeling(when='event.eventType == "BLOW"', effects=["grudge += 1"])],
}


def newborn():
    return {"state": copy.deepcopy(DEFINITIONS["initial_state"]), "notes": []}


class Playthrough(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.cleanup = ExitStack()
        self.folder = Path(self.cleanup.enter_context(tempfile.TemporaryDirectory()))
        self.path = self.folder / "0.db"
        self.world = self.cleanup.enter_context(World(self.path))
        self.agents, self.minds, self.saves, self.read, self.count = {}, {}, [], {}, 0

    def teardown(self):
        self.cleanup.close()

    def present(self, name):
        if name not in self.agents:
            self.agents[name] = Agent.create(id=name, world=self.world, **DEFINITIONS)
        return self.agents[name], self.minds.setdefault(name, newborn())

    def note(self, mind):
        self.count += 1
        mind["notes"].append(f"Crate {self.count} came in")
        return mind["notes"][-1]

    def replaced(self, minds):
        self.minds, self.read = {name: newborn() for name in self.agents} | minds, {}

    @rule(name=IDS)
    def reward(self, name):
        agent, mind = self.present(name)
        due = not mind["state"]["rewarded"]
        assert (agent.choose("REWARD").action.type == "REWARD") == due
        mind["state"] |= {"rewarded": True, "gold": mind["state"]["gold"] + 10 * due}

    @rule(name=IDS, ending=st.sampled_from(["none", "cancel", "override"]))
    def strike(self, name, ending):
        """The turn may be ended as soon as its feeling shows, which is before its action."""
        agent, mind = self.present(name)
        ends = {"cancel": agent.cancel, "override": lambda: agent.override({"dialogue": "Ow"})}
        disconnect = agent.on("state_changed", lambda _state: ends.pop(ending, lambda: None)())
        agent.observe({"eventType": "BLOW", "description": self.note(mind)})
        disconnect()
        mind["state"]["fled"] += ending == "none" and mind["state"]["grudge"] == 0
        mind["state"]["grudge"] += 1

    @rule(name=IDS)
    def remember(self, name):
        agent, mind = self.present(name)
        agent.memory.store(self.note(mind))

    @rule(name=IDS, key=KEYS, value=NUMBERS)
    def set_entry(self, name, key, value):
        agent, mind = self.present(name)
        agent.set_state({"quests": {key: value}})
        mind["state"]["quests"][key] = value

    @rule(name=IDS)
    def read_state(self, name):
        self.read[name] = self.present(name)[0].get_state()

    @precondition(lambda self: self.read)
    @rule(key=KEYS)
    def write_back(self, key):
        name, state = self.read.popitem()
        agent, mind = self.present(name)
        state["gold"] = mind["state"]["gold"] = state["gold"] + 1
        if state["quests"].pop(key, None) is not None:
            mind["state"]["quests"].pop(key, None)
        agent.set_state(state)

    @rule(name=IDS)
    def leave(self, name):
        self.read.pop(name, None)
        if name in self.agents:
            self.agents.pop(name).close()

    @rule(name=IDS)
    def delete(self, name):
        self.world.delete_agent(name)
        self.read.pop(name, None)
        self.minds[name] = newborn()

    @rule()
    def save(self):
        self.saves.append((self.world.snapshot(), copy.deepcopy(self.minds)))

    @precondition(lambda self: self.saves)
    @rule(number=st.integers(0, 9))
    def load(self, number):
        snapshot, minds = self.saves[number % len(self.saves)]
        self.world.restore(snapshot)
        self.replaced(copy.deepcopy(minds))

    @rule()
    def new_game(self):
        self.world.new_game()
        self.replaced({})

    @rule()
    def kill(self):
        """Play on from the files as they are, which is what a killed process leaves."""
        self.count += 1
        before, self.path = self.path, self.folder / f"{self.count}.db"
        for suffix in ("", "-wal"):
            shutil.copy(f"{before}{suffix}", f"{self.path}{suffix}")
        self.world.close()
        self.world = self.cleanup.enter_context(World(self.path))
        self.agents, self.read = {}, {}

    @invariant()
    def agents_match(self):
        for name, agent in self.agents.items():
            state, mind = agent.get_state(), self.minds[name]
            notes = [each.text for each in agent.memory.all() if each.type != "conversation"]
            assert {"state": {key: state[key] for key in mind["state"]}, "notes": notes} == mind


TestPlaythrough = Playthrough.TestCase
TestPlaythrough.settings = settings(
    max_examples=int(os.environ.get("FORBOCAI_STEPS", "1000")) // STEPS, stateful_step_count=STEPS
)
