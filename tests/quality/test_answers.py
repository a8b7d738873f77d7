"""The share of questions whose reply has the game's answer may not fall."""

import json
import re
from pathlib import Path

import pytest

from forbocai_py import ActionSpec, Agent, Cortex, Lore, Persona, World

CASES = Path(__file__).parents[2] / "benchmarks" / "cases" / "talk"
DAY = 1000


def has(said, options):
    options = [options] if isinstance(options, str) else options
    return any(re.search(rf"(?<!\w){re.escape(each)}", said, re.IGNORECASE) for each in options)


def passes(cortex, npc, turns):
    with World(day_length=DAY) as world:
        agent = Agent.create(
            cortex,
            Persona(**npc["persona"]),
            actions=[ActionSpec(**each) for each in npc["actions"]],
            lore=[Lore(**each) for each in npc["lore"]],
            world=world,
        )
        for turn in turns:
            world.game_time += 5 + DAY * turn.get("wait_days", 0)
            if "observe" in turn:
                agent.observe(turn["observe"], 0.8)
            if "remember" in turn:
                agent.memory.store(turn["remember"], importance=0.8)
            if "say" not in turn:
                continue
            context = npc["context"] | turn.get("context", {})
            reply = agent.process(turn["say"], context)
            if turn.get("acts") and getattr(reply.rejection, "reason", "") == "UNSURE":
                reply = agent.process("Yes", context)
            if not all(has(reply.dialogue, each) for each in turn.get("says", [])):
                return False
            if any(has(reply.dialogue, each) for each in turn.get("never_says", [])):
                return False
        return True


@pytest.mark.parametrize(("model", "floor"), [(None, 0.75), ("smollm2-360m", 0.74)])
def test_questions_of_a_fresh_writer(model, floor):
    npcs = json.loads((CASES / "answers_report" / "npcs.json").read_text("utf-8"))
    lines = (CASES / "answers_report" / "cases.jsonl").read_text("utf-8").splitlines()
    cases = [case for case in map(json.loads, lines) if case["kind"] != "voice"]
    with Cortex.init(model, timeout_ms=60_000) as cortex:
        passed = [passes(cortex, npcs[case["npc"]], case["turns"]) for case in cases]
    print(f"Passed {sum(passed)} of {len(passed)}")
    assert sum(passed) / len(passed) >= floor
