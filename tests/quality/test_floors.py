"""The figures of benchmarks/quality.md may not fall. Each floor is a little under its figure."""

import json
from pathlib import Path

import pytest

from forbocai_py import ActionSpec, Agent, Cortex, Feeling, Persona
from forbocai_py.evaluation import dialogues

CASES = Path(__file__).parents[2] / "benchmarks" / "cases"


@pytest.fixture(scope="module")
def legacy():
    with Cortex.init(None) as cortex:
        yield cortex


@pytest.mark.parametrize(
    ("folder", "right", "none", "asks"), [("floor", 74, 94, 10), ("shops_report", 74, 98, 7)]
)
def test_conversations_of_fresh_writers(legacy, folder, right, none, asks):
    scripts = map(dialogues.read_script, sorted((CASES / "dialogues" / folder).glob("*.toml")))
    outcomes = [outcome for script in scripts for outcome in dialogues.play(legacy, script)]
    found = {figure.name: figure.value for figure in dialogues.figures(outcomes)}
    assert found["Right action and item, directly or after one yes"] >= right
    assert found["No action on a line that asks for none"] >= none
    assert found["Lines on which it asks first"] <= asks


def play(agent, npc, turn):
    """Return how many of a turn's actions were missed, and how many were wrong."""
    agent.context_provider = lambda: npc["context"] | turn.get("context", {})
    replies, wanted = [agent.process(turn["say"])], list(turn.get("acts", []))
    if (wanted or "refused" in turn) and getattr(replies[0].rejection, "reason", "") == "UNSURE":
        replies.append(agent.process("Yes"))
    if "npc_says" in turn:
        agent.override({"dialogue": turn["npc_says"]})
    wrong = 0
    for action in (each for reply in replies for each in reply.actions):
        done = {"type": action.type, "target": action.target} | action.payload
        if match := next((each for each in wanted if each.items() <= done.items()), None):
            wanted.remove(match)
        elif action.type not in ("SPEAK", "IDLE", *npc.get("harmless", ())):
            wrong += "acts" in turn or "refused" in turn
    refused = getattr(replies[-1].rejection, "action", None)
    unrefused = "refused" in turn and getattr(refused, "type", None) != turn["refused"]
    return len(wanted) + unrefused, wrong


@pytest.mark.parametrize(("folder", "passed", "wrong"), [("tuning", 0.93, 1), ("report", 0.95, 2)])
def test_the_kinds_of_request(legacy, folder, passed, wrong):
    npcs = json.loads((CASES / "talk" / folder / "npcs.json").read_text("utf-8"))
    results = []
    for line in (CASES / "talk" / folder / "cases.jsonl").read_text("utf-8").splitlines():
        case = json.loads(line)
        npc = npcs[case["npc"]]
        persona, actions = Persona(**npc["persona"]), [ActionSpec(**a) for a in npc["actions"]]
        agent = Agent.create(legacy, persona, {}, actions, feelings=Feeling.preset())
        results.append([play(agent, npc, turn) for turn in case["turns"]])
    assert sum(not any(map(any, turns)) for turns in results) / len(results) >= passed
    assert sum(count for turns in results for _, count in turns) <= wrong
