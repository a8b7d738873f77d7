"""A real game's calls in any order, mostly not awaited, with kills, against plain dictionaries.

FORBOCAI_STEPS sets roughly how many steps are played.
"""

import copy
import itertools
import json
import os
import subprocess
import sys
from contextlib import closing, suppress

import psutil
import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)

STEPS = 80
WHO = st.sampled_from(["ann", "bob", "passer", "copy"])
NEWBORN = {"gold": 0, "grudge": 0, "paid": 0, "rewarded": False, "quests": {}, "notes": []}
# Hypothesis leaves some rules out of each run, and there are few runs. So each begins with these.
OPENING = [
    *[("strike", "ann"), ("strike", "bob"), ("read_or_write_back", "ann")] * 2,
    ("begin_a_turn", "ann", "REWARD"),
    ("interrupt", "ann", "override"),
    ("set_entry", "bob", 1, 1),
    ("leave", "bob", True),
    ("wait", 2),
    ("save",),
    ("kill_the_core",),
]


class Puppet:
    """A game that runs cases/puppet.gd. It is started when it is first given a step."""

    def __init__(self, game):
        self.game, self.process = game, None

    def do(self, *step):
        if self.process is None:
            self.process = self.game.start("--", "puppet", "obey", "{}", stdin=subprocess.PIPE)
        print(json.dumps(step), file=self.process.stdin, flush=True)
        for line in self.process.stdout:
            assert "ERROR" not in line, line
            if line.startswith("DONE "):
                return json.loads(line[5:])
        pytest.fail("The game ended.")

    def finish(self):
        """Wait for a game that is quitting."""
        with self.process as game:
            output = game.stdout.read()
        self.process = None
        assert (game.returncode, "ERROR" in output) == (0, False), output

    def close(self):
        """Kill the game and its core."""
        if self.process:
            with self.process as game:
                cores = psutil.Process(game.pid).children()
                game.kill()
                for core in cores:
                    with suppress(psutil.NoSuchProcess):
                        core.kill()
            self.process = None


class Playthrough(RuleBasedStateMachine):
    """An action is in the model from the moment that the game hears of it."""

    numbers, endings = itertools.count(1), itertools.cycle([False, True])

    def __init__(self, puppet):
        super().__init__()
        self.puppet, self.minds, self.present, self.read = puppet, {}, {}, set()
        self.saves, self.loadable, self.saved = {}, [], set()
        # Since every call was last answered: was the core killed, or the agents' data replaced?
        self.killed = self.replacing = self.killable = False
        # A restart takes seconds.
        self.restarts = {"core": 2, "game": 1}

    def teardown(self):
        with closing(self.puppet):
            if self.puppet.process and sys.exception() is None:
                if self.killed:
                    self.look()
                self.restart_the_game(killed=next(self.endings))

    def do(self, *step):
        news = self.puppet.do(*step)
        assert set(news["failures"]) <= ({"busy", "core_died"} if self.killed else {"busy"})
        self.saved.update(news["saved"])
        for name, action in news["actions"]:
            mind = self.minds[name]
            assert not (action == "REWARD" and mind["rewarded"])
            mind["rewarded"] |= action == "REWARD"
            mind["paid"] += action == "PAY"
        return news["result"]

    def here(self, who):
        if who not in self.present:
            self.present[who] = name = f"copy{next(self.numbers)}" if who == "copy" else who
            self.minds.setdefault(name, copy.deepcopy(NEWBORN))
            self.do("spawn", name)
        return self.present[who]

    def note(self, name):
        self.minds[name]["notes"].append(f"Crate {next(self.numbers):06} came in")
        return self.minds[name]["notes"][-1]

    def replaced(self, minds):
        self.minds = {name: copy.deepcopy(NEWBORN) for name in self.present.values()} | minds
        self.read, self.replacing = set(), True

    @initialize(opening=st.permutations(OPENING))
    def begin(self, opening):
        self.new_game()
        self.look()
        for name, *arguments in opening:
            getattr(self, name)(*arguments)

    @rule(who=WHO)
    def spawn(self, who):
        self.here(who)

    @rule(who=WHO, last_words=st.booleans())
    def leave(self, who, last_words):
        name = self.here(who)
        self.do("leave", name, self.note(name) if last_words and who != "copy" else "")
        self.read.discard(self.present.pop(who))
        if who in ("passer", "copy"):
            del self.minds[name]

    @rule(who=WHO, action=st.sampled_from(["PAY", "REWARD"]))
    def begin_a_turn(self, who, action):
        self.do("choose", self.here(who), action, False)

    @precondition(lambda self: not self.killed)
    @rule(who=WHO)
    def await_a_reward(self, who):
        self.do("choose", name := self.here(who), "REWARD", True)
        assert self.minds[name]["rewarded"]

    @rule(who=WHO)
    def strike(self, who):
        self.do("strike", name := self.here(who), self.note(name))
        self.minds[name]["grudge"] += 1

    @rule(who=WHO, how=st.sampled_from(["cancel", "override"]))
    def interrupt(self, who, how):
        self.do("interrupt", self.here(who), how)

    @rule(who=WHO)
    def remember(self, who):
        self.do("remember", name := self.here(who), self.note(name))

    @rule(who=WHO, key=st.integers(1, 2), value=st.integers(-3, 3))
    def set_entry(self, who, key, value):
        self.do("set_entry", name := self.here(who), key, value)
        self.minds[name]["quests"][str(key)] = f"Vector2i({value}, 1)"

    @precondition(lambda self: not self.replacing)
    @rule(who=WHO)
    def read_or_write_back(self, who):
        if (name := self.here(who)) in self.read:
            self.minds[name]["gold"] = gold = next(self.numbers)
            self.do("write_back", name, gold)
        else:
            self.do("read_state", name)
        self.read ^= {name}

    @rule(who=WHO)
    def delete(self, who):
        self.do("delete", name := self.present.get(who, who))
        self.replaced({each: mind for each, mind in self.minds.items() if each != name})

    @rule()
    def save(self):
        self.do("save", slot := f"slot{next(self.numbers)}")
        self.saves[slot] = copy.deepcopy(self.minds)
        self.saves[slot].pop("passer", None)
        self.loadable.append(slot)

    @precondition(lambda self: self.loadable)
    @rule(age=st.integers(0, 3))
    def load(self, age):
        slot = self.loadable[-1 - age % len(self.loadable)]
        # A kill may fail a save that is under way, and then this load.
        self.killable &= slot in self.saved
        self.do("load", slot)
        self.replaced(copy.deepcopy(self.saves[slot]))

    @rule()
    def new_game(self):
        self.do("new_game")
        self.replaced({})

    @rule(frames=st.integers(1, 4))
    def wait(self, frames):
        self.do("wait", frames)

    @rule()
    def look(self):
        found = self.do("look")
        assert {name: {key: mind[key] for key in NEWBORN} for name, mind in found.items()} == {
            name: self.minds[name] for name in self.present.values()
        }
        assert self.killed or self.saved >= set(self.loadable)
        self.loadable = [slot for slot in self.saves if slot in self.saved]
        self.killed, self.killable, self.replacing = False, True, False

    @precondition(lambda self: self.restarts["core"] and self.killable)
    @rule()
    def kill_the_core(self):
        self.killed, self.killable = True, False
        self.restarts["core"] -= 1
        self.do("kill_core")
        self.loadable = [slot for slot in self.loadable if slot in self.saved]

    @precondition(lambda self: self.restarts["game"] and not self.killed)
    @rule(killed=st.booleans())
    def restart_the_game(self, killed):
        """Quitting keeps every call, and a kill those that were answered."""
        self.restarts["game"] -= 1
        if killed:
            self.look()
            self.puppet.close()
        else:
            self.do("quit")
            self.puppet.finish()
            self.saved.update(self.loadable)
        self.present = {}
        self.replaced({name: self.minds[name] for name in ("ann", "bob") if name in self.minds})
        self.here("ann")
        self.here("bob")
        self.look()


@pytest.mark.parametrize("game", ["child_process"], indirect=True)
def test_a_game_agrees_with_the_model(game):
    runs = int(os.environ.get("FORBOCAI_STEPS", "320")) // STEPS
    # Each try at shrinking a failure would start Godot again.
    chosen = settings(
        max_examples=runs,
        stateful_step_count=STEPS,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(lambda: Playthrough(Puppet(game)), settings=chosen)
