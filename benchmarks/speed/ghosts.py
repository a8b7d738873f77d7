"""Ghosts on the demo's dungeon: ten sound levels, and ten with a planted fault."""

import math
import re

from preparation import godot
from preparation.common import ROOT

from forbocai_py.ghost import GhostAgent, Run

_FAULTS = {
    "invisible_wall": "dead_end",
    "pit": "dead_end",
    "sealed_room": "unreachable",
    "hole": "fall",
    "locked_quest": "dead_end",
}
_TILE = 32


def dungeons() -> None:
    """Print a line for each level. One plays at a time, and its time includes starting Godot."""
    print(f"\n{'Level':15} seed  coverage  game s  times real  tiles off  findings")
    for seed in range(101, 111):
        _play("dungeon", seed)
    for seed, fault in enumerate([*_FAULTS, *_FAULTS], 111):
        _play(fault, seed)


def _play(level: str, seed: int) -> None:
    path = f"demo_project/dungeon/{'faults/' * (level in _FAULTS)}{level}.tscn"
    run = GhostAgent.run(
        path, seed=seed, project=ROOT, godot=str(godot.ensure()), screenshots=False
    )
    off = f"{_tiles_off(run, _FAULTS[level]):.1f}" if level in _FAULTS else ""
    found = run.error_message or ", ".join(finding.kind for finding in run.findings)
    print(
        f"{level:15} {seed:4} {run.exploration_coverage:9.1%} {run.game_seconds:7.0f}"
        f" {run.game_seconds / run.wall_seconds:11.0f} {off:>10}  {found}",
        flush=True,
    )


def _tiles_off(run: Run, kind: str) -> float:
    """Return how far the nearest finding of a kind is from where the log says the fault is."""
    place = [float(x) for x in re.findall(r"Planted \w+ at \((.+), (.+)\)", run.log)[0]]
    apart = (math.dist(place, each.position) for each in run.findings if each.kind == kind)
    return min(apart, default=math.inf) / _TILE
