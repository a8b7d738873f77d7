"""The demo's planted faults. The stories have the sound dungeon and the invisible wall."""

import math

import pytest
from ghosting import in_this_project, planted


@pytest.mark.parametrize(
    ("fault", "kind"),
    [
        ("pit", "dead_end"),
        ("sealed_room", "unreachable"),
        ("hole", "fall"),
        ("locked_quest", "dead_end"),
    ],
)
def test_a_planted_fault_is_found_at_its_place(fault, kind):
    (run,) = in_this_project([f"demo_project/dungeon/faults/{fault}.tscn"], [7]).runs
    (finding,) = run.findings
    assert (finding.kind, math.dist(finding.position, planted(run)) < 64) == (kind, True)
