"""A project with no addon, whose levels are drawn in characters."""

import hashlib
import json
import math
import os
import re
import shutil
from pathlib import Path

from forbocai_py.ghost.body import Site
from forbocai_py.ghost.ghost import play_all
from forbocai_py.ghost.results import Plan

ROOT = Path(__file__).parents[1]
GODOT = os.environ.get("GODOT") or str(ROOT / ".tools" / "bin" / "godot")
ROOMS = """
#############
#@....#.....#
#.....{}.....#
#.....#.....#
#############
"""


class Levels:
    def __init__(self, folder):
        self.folder = shutil.copytree(ROOT / "tests" / "ghost" / "levels", folder)
        (folder / "project.godot").write_text('config_version=5\n[application]\nconfig/name="G"\n')
        (folder / "next.tscn").write_text('[gd_scene format=3]\n[node name="Next" type="Node"]\n')

    def scene(self, plan, **fields):
        """Write a scene, and return its path."""
        lines = [f"rows = PackedStringArray({json.dumps(plan.strip().splitlines())[1:-1]})"]
        lines += [f"{key} = {json.dumps(value)}" for key, value in fields.items()]
        name = hashlib.sha256(repr(lines).encode()).hexdigest()[:8] + ".tscn"
        head = '[gd_scene format=3]\n[ext_resource type="Script" path="res://level.gd" id="1"]\n'
        head += '[node name="Level" type="Node"]\nscript = ExtResource("1")\n'
        (self.folder / name).write_text(head + "\n".join(lines) + "\n")
        return f"res://{name}"

    def play(self, plan, options=None, screenshots=False, **fields):
        """Play a level. These need no import."""
        given = {"player": "Hero", "timeout": 200} | (options or {})
        plans = [Plan(level=self.scene(plan, **fields), **given)]
        return play_all(plans, Site(GODOT, self.folder), screenshots).runs[0]


def tiles_from(finding, plan, sign):
    """Return how far a finding is from the nearest `sign` of a plan."""
    tile = 2 if len(finding.position) == 3 else 48
    spot = (finding.position[0] / tile - 0.5, finding.position[-1] / tile - 0.5)
    rows = enumerate(plan.strip().splitlines())
    return min(math.dist(spot, (x, y)) for y, row in rows for x, s in enumerate(row) if s == sign)


def kinds(run):
    return sorted(finding.kind for finding in run.findings)


def in_this_project(levels, seeds=(1,), screenshots=False, **options):
    """Play scenes of the checkout, which other tests are using, and which is imported."""
    plans = [Plan(level=f"res://{each}", seed=seed, **options) for each in levels for seed in seeds]
    return play_all(plans, Site(GODOT, ROOT), screenshots)


def planted(run):
    """Return where the demo's dungeon says that it put its fault."""
    return [float(part) for part in re.search(r"Planted \w+ at \((.+), (.+)\)", run.log).groups()]
