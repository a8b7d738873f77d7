"""How an asset stands for a Soul: its URI is the CID, and an attribute is the memory hash."""

import hashlib
from dataclasses import dataclass

from solders.instruction import Instruction
from solders.pubkey import Pubkey

from ..protocol.errors import ForbocError
from ..soul import blocks, signing
from ..soul.arrival import Arrival
from ..soul.terms import SoulPolicy
from . import core
from .assets import Asset
from .core import Plugin, Role

MEMORY_HASH = "memoryHash"
SCHEME = "ipfs://"
# Wallets show no more.
_NAME_BYTES = 32


@dataclass(frozen=True)
class Published:
    """A Soul that was fetched by its CID, and whose signature holds."""

    cid: str
    arrival: Arrival

    @property
    def name(self) -> str:
        whole = " ".join((self.arrival.soul.display_name or self.arrival.soul.id).split())
        return whole.encode()[:_NAME_BYTES].decode(errors="ignore")

    @property
    def memory_hash(self) -> str:
        return hashlib.sha256(signing.canonical(self.arrival.document["memories"])).hexdigest()

    def warnings(self) -> list[str]:
        """Return what to know before an asset points to this for all to see."""
        found = []
        if not (self.arrival.policy.ipfs.api or self.arrival.policy.ipfs.gateway):
            found.append("No IPFS node is set, so only this machine can fetch the Soul.")
        if talks := self.arrival.report().conversations:
            found.append(f"Anyone can read what a player typed (exchanges of talk: {talks:,}).")
        return found

    def mint(self, asset: Pubkey, payer: Pubkey) -> Instruction:
        plugin = core.attributes({MEMORY_HASH: self.memory_hash})
        return core.create(asset, payer, self.name, SCHEME + self.cid, plugin)

    def update(self, asset: Asset) -> list[Instruction]:
        owner = core.Editor(asset.address, asset.owner, asset.owner)
        plugin = core.attributes(asset.attributes | {MEMORY_HASH: self.memory_hash})
        return [owner.update(name=self.name, uri=SCHEME + self.cid), owner.set(plugin)]


def fetch(cid: str, policy: SoulPolicy) -> Published:
    if (root := blocks.cid_in(str(cid))) is None:
        cause = "An asset points to a Soul's CID, and this is not one."
        raise ForbocError("invalid_cid", cause, "Publish the Soul, and give its CID.")
    arrival = Arrival(policy.ipfs._fetch(root), policy)
    arrival.require_trust()
    if arrival.signature != "valid":
        cause = "An asset's Soul must be signed, and this one is not."
        raise ForbocError("unsigned_soul", cause, "Publish it with the sign option.")
    return Published(blocks.name(root), arrival)


def verified(asset: Asset, policy: SoulPolicy) -> Published:
    """Return the Soul that `asset` points to, if it has the memories that the asset says."""
    soul = fetch(cid_of(asset), policy)
    if soul.memory_hash != asset.attributes[MEMORY_HASH]:
        cause = f"The Soul's memories do not have the hash that {asset.address} carries."
        raise ForbocError("hash_mismatch", cause, "Its owner must update the asset.")
    return soul


def is_soul(asset: Asset) -> bool:
    return asset.uri.startswith(SCHEME) and MEMORY_HASH in asset.attributes


def cid_of(asset: Asset) -> str:
    if not is_soul(asset):
        cause = f"The asset {asset.address} has no CID and memory hash, so it is not a Soul."
        raise ForbocError("not_a_soul", cause, "Check the address.")
    return asset.uri.removeprefix(SCHEME)


def require_owner(asset: Asset, owner: Pubkey) -> None:
    if asset.owner != owner:
        cause = f"The asset belongs to {asset.owner}, not to {owner}."
        raise ForbocError("not_owner", cause, "Use the owner's key or wallet.")


def require_control(asset: Asset, owner: Pubkey) -> None:
    """Refuse an asset that `owner` cannot change by itself."""
    cid_of(asset)
    require_owner(asset, owner)
    if asset.frozen:
        cause = f"The asset {asset.address} is frozen."
        raise ForbocError("asset_frozen", cause, "Cancel its listing, or have its freezer thaw it.")
    if asset.updater != owner or asset.plugins[Plugin.ATTRIBUTES] is not Role.UPDATER:
        cause = f"{owner} owns the asset, but not the right to update it."
        raise ForbocError("not_updater", cause, "Ask its update authority to hand that over.")
