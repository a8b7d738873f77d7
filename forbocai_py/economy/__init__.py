"""Souls as assets on Solana, paid for in $FAI. Nothing imports this until it is used."""

from importlib.util import find_spec

from ..protocol.errors import ForbocError

if not find_spec("solders"):
    raise ForbocError(
        "economy_unavailable",
        "The packages for Solana are not installed.",
        "In Godot, install the release zip whose name ends in -economy. "
        'In Python, run: pip install "forbocai[economy]"',
    )
