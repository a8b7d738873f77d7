"""The work of scripts/benchmark.py, which runs this inside .venv."""

import argparse
from pathlib import Path

from bundling import llama

from . import chart, cloud, core, ghosts, in_godot, race
from .samples import Samples

_PARTS = ("peers", "frames", "crowds", "commotion", "overload", "soaks", "souls", "ghosts", "cloud")


def _peers(models: list[str], rounds: int, picture: Path | None) -> None:
    llama.bench()
    results = {model: Samples() for model in models}
    for model, samples in results.items():
        path = core.file_of(model)
        for _ in range(rounds):
            for measure in (race.conversations, race.throughput, race.launches, race.launches):
                measure(path, samples)
        print(f"\n== {model} ==\n{samples.table()}\n\n{'Ratio of medians':30} measured  target")
        for figure, (ours, theirs, target) in race.FIGURES.items():
            ratio = samples.median(ours) / samples.median(theirs)
            print(f"{figure:30} {ratio:8.2f} {target:7.2f}", flush=True)
    if picture:
        chart.draw(results, picture)


def main() -> None:
    """Run the command."""
    parser = argparse.ArgumentParser(prog="benchmark.py", description="Measure speed and memory.")
    parser.add_argument("part", nargs="*", help=f"{', '.join(_PARTS)}; all by default")
    parser.add_argument("--models", nargs="+", default=["smollm2-135m", "smollm2-360m"])
    parser.add_argument("--rounds", type=int, default=2, help="for peers")
    parser.add_argument("--chart", type=Path, help="the PNG file to draw the peers in")
    parser.add_argument("--agents", nargs="+", type=int, default=[10, 100, 1000], help="for crowds")
    given = parser.parse_args()
    if unknown := set(given.part) - set(_PARTS):
        parser.error(f"There is no part '{min(unknown)}'.")
    parts = given.part or _PARTS
    if "peers" in parts:
        _peers(given.models, given.rounds, given.chart)
    for model in given.models if "frames" in parts else []:
        in_godot.play("frames", f"--model={core.file_of(model)}")
    if "crowds" in parts:
        in_godot.crowds(given.agents)
    if "commotion" in parts:
        in_godot.play("commotion", f"--agents={max(given.agents)}")
    if "overload" in parts:
        in_godot.play("overload")
    if "souls" in parts:
        in_godot.crowds([2], "souls")
    if "ghosts" in parts:
        ghosts.dungeons()
    if "cloud" in parts:
        cloud.measure()
    if "soaks" in parts:
        in_godot.play("soak", "--turns=5000")
        in_godot.play("soak", "--turns=500", f"--model={core.file_of(given.models[0])}")


if __name__ == "__main__":
    main()
