"""Souls as assets on Solana, paid for in $FAI. Nothing imports this until it is used."""

from importlib.util import find_spec

from ..protocol.errors import ForbocError

if not find_spec("solders"):
    raise ForbocError(
        "economy_unavailable",
        "The packages for Solana are not installed.",
        'Run: pip install "forbocai[economy]". For a game, set forboc/economy/rpc_url and export.',
    )
