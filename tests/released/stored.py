"""The files that commit bb84e6b wrote, and what it read back from them."""

import json
from pathlib import Path

STORED = Path(__file__).parent / "bb84e6b"
EXPECTED = json.loads((STORED / "expected.json").read_bytes())


def within(found, expected):
    """Return `found` without the keys that a later release has added."""
    if isinstance(found, dict) and isinstance(expected, dict):
        return {key: within(found[key], expected[key]) for key in expected if key in found}
    if isinstance(found, list) and isinstance(expected, list) and len(found) == len(expected):
        return list(map(within, found, expected))
    return found


def assert_whole(found, expected):
    found = within(found, expected)
    assert found == expected, f"{found}\nis not\n{expected}"
    # This also tells 1 from 1.0.
    assert json.dumps(found) == json.dumps(expected)
