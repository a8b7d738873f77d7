"""Compare the times to the action and the first word, and the memory, with another checkout."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
import tomllib
from pathlib import Path

import psutil

from forbocai_py import ActionSpec, Agent, Cortex, Feeling, Lore, Persona

_ROOT = Path(__file__).parents[1]
_CASES = _ROOT / "benchmarks" / "cases" / "speech" / "report"
# The seconds in which a player reads a reply, and a model reads ahead.
_PAUSE = 0.5


def _play(model: str | None) -> None:
    """Print each line's timings, and then the megabytes in use. A model gets fewer lines."""
    timings, agents = [], []
    with Cortex.init(model, threads=1, timeout_ms=60_000) as cortex:
        for path in sorted(_CASES.glob("*.toml"))[: 4 if model else None]:
            script = tomllib.loads(path.read_text("utf-8"))
            specs = [ActionSpec(**each) for each in script["actions"]]
            known = {"feelings": Feeling.preset(), "lore": [Lore(**e) for e in script["lore"]]}
            agents.append(Agent.create(cortex, Persona(**script["persona"]), {}, specs, **known))
            talks = script["conversations"][: 1 if model else None]
            for turn in (turn for talk in talks for turn in talk["turns"]):
                time.sleep(_PAUSE * bool(model))
                timings.append(agents[-1].process(turn["say"], script["context"]).thought.timings)
                agents[-1].override({"dialogue": turn["reply"]})
        print(json.dumps([timings, psutil.Process().memory_info().rss / 1e6]))


def main() -> None:
    """Run the command."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, nargs="?", help="with none, print this one's raw data")
    parser.add_argument("--model", help="a language model; the default is none")
    options = parser.parse_args()
    if options.other is None:
        _play(options.model)
        return
    command = [sys.executable, __file__, *(["--model", options.model] if options.model else [])]
    (theirs, their_size), (ours, size) = (
        json.loads(subprocess.check_output(command, env=os.environ | {"PYTHONPATH": str(checkout)}))
        for checkout in (options.other.resolve(), _ROOT)
    )
    for step in ("action", "firstWord"):
        before, now = (
            statistics.median(each.get(step, each["total"]) for each in run)
            for run in (theirs, ours)
        )
        print(f"Median time to {step}: {now:.0f} ms, {now / before:.2f} of {before:.0f} ms")
    print(f"Memory: {size:.0f} MB, {size - their_size:+.0f} MB")


if __name__ == "__main__":
    main()
