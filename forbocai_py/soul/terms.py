"""What a game asks of a Soul, and what it is told about one."""

from collections.abc import Sequence
from typing import Any, Literal

from ..protocol.base import Model
from .ipfs import Ipfs

MergeRule = Literal["keep", "take", "average", "max", "union"]


class SoulPolicy(Model):
    """Whose Souls a game takes, and what of their state.

    With `trusted_signers`, a Soul needs the valid signature of one. A Soul sets only the
    state keys that `accept_state` lists or, with no list, those that `rules` name and the inventory
    if there are `accept_items`. With no list, a trusted Soul's import also takes every key, and its
    merge those that the agent has. A merge takes only the listed items. "*" stands for all.
    """

    trusted_signers: Sequence[str] = ()
    accept_state: Sequence[str] | None = None
    accept_items: Sequence[str] | None = None
    rules: dict[str, MergeRule] = {}
    ipfs: Ipfs = Ipfs()


class SoulReport(Model):
    """What a Soul holds, and what came of it. `state` is the Soul's, and `changes` the agent's."""

    id: str
    display_name: str
    persona: str
    state: dict[str, Any]
    memories: int
    conversations: int
    signature: Literal["valid", "unsigned", "tampered"]
    signer: str
    cid: str = ""
    added: int = 0
    embedded: int = 0
    changes: dict[str, Any] = {}
    refused_keys: list[str] = []
    refused_items: list[str] = []
    notes: list[str] = []
