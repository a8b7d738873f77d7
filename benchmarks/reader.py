"""Compare the time to an action, and the memory, of this checkout with those of another."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tomllib
from pathlib import Path

import psutil

from forbocai_py import ActionSpec, Agent, Cortex, Feeling, Persona

_ROOT = Path(__file__).parents[1]
_CASES = _ROOT / "benchmarks" / "cases" / "dialogues" / "shops_report"
_ROUNDS = 2


def _play() -> None:
    """Print each line's milliseconds to its action, and then the megabytes in use."""
    times, agents = [], []
    with Cortex.init(None, threads=1) as cortex:
        for path in sorted(_CASES.glob("*.toml")):
            script = tomllib.loads(path.read_text("utf-8"))
            persona, actions = Persona(**script["persona"]), script["actions"]
            specs = [ActionSpec(**each) for each in actions]
            agents.append(Agent.create(cortex, persona, {}, specs, feelings=Feeling.preset()))
            for turn in (turn for talk in script["conversations"] for turn in talk["turns"]):
                reply = agents[-1].process(turn["say"], script["context"])
                times.append(reply.thought.timings["action"])
                agents[-1].override({"dialogue": turn["reply"]})
        print(json.dumps([times, psutil.Process().memory_info().rss / 1e6]))


def main() -> None:
    """Run the command."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, nargs="?", help="with none, print this one's raw data")
    if (other := parser.parse_args().other) is None:
        _play()
        return
    times: dict[Path, list[float]] = {other: [], _ROOT: []}
    sizes = {}
    for checkout in [other, _ROOT] * _ROUNDS:
        environment = os.environ | {"PYTHONPATH": str(checkout.resolve())}
        output = subprocess.check_output([sys.executable, __file__], env=environment)
        found, sizes[checkout] = json.loads(output)
        times[checkout] += found
    theirs, ours = (statistics.median(each) for each in times.values())
    print(f"Median time to the action: {ours:.0f} ms, {ours / theirs:.2f} of {theirs:.0f} ms")
    print(f"Memory: {sizes[_ROOT]:.0f} MB, {sizes[_ROOT] - sizes[other]:+.0f} MB")


if __name__ == "__main__":
    main()
