"""Read a Metaplex Core asset from its account."""

from dataclasses import dataclass, field

from solders.pubkey import Pubkey

from ..protocol.errors import ForbocError
from .core import PROGRAM, Plugin, Role
from .rpc import Account, Rpc

_ASSET, _HEADER, _REGISTRY = 1, 3, 4
_BY_ADDRESS, _BY_COLLECTION = 1, 2
_PERMANENT_FREEZE = 5


@dataclass
class Asset:
    """`updater` is None if nobody, or a collection, may update it. `plugins` has who holds each."""

    address: Pubkey
    owner: Pubkey
    updater: Pubkey | None
    name: str
    uri: str
    plugins: dict[int, Role | Pubkey] = field(default_factory=dict)
    attributes: dict[str, str] = field(default_factory=dict)
    frozen: bool = False
    adapters: int = 0


class _Reader:
    def __init__(self, data: bytes, at: int = 0) -> None:
        self.data, self.at = data, at

    def take(self, size: int) -> bytes:
        self.at += size
        if self.at > len(self.data):
            raise ValueError("The account is cut short.")
        return self.data[self.at - size : self.at]

    def number(self, size: int) -> int:
        return int.from_bytes(self.take(size), "little")

    def text(self) -> str:
        return self.take(self.number(4)).decode()

    def address(self) -> Pubkey:
        return Pubkey(self.take(32))

    def expect(self, tag: int) -> "_Reader":
        if self.number(1) != tag:
            raise ValueError("The account is of another kind.")
        return self


def decode(address: Pubkey, account: Account | None) -> Asset | None:
    """Return the asset, or None if the account is missing, burnt or something else."""
    if account is None or account.program != PROGRAM:
        return None
    try:
        return _decode(address, account.data)
    except ValueError:
        return None


def read(rpc: Rpc, address: Pubkey) -> Asset:
    if asset := decode(address, *rpc.accounts([address])):
        return asset
    cause = f"There is no Metaplex Core asset {address} on {rpc.cluster}."
    raise ForbocError("asset_not_found", cause, "Check the address and the cluster.")


def _decode(address: Pubkey, data: bytes) -> Asset:
    base = _Reader(data).expect(_ASSET)
    owner, kind = base.address(), base.number(1)
    named = base.address() if kind in (_BY_ADDRESS, _BY_COLLECTION) else None
    asset = Asset(address, owner, named if kind == _BY_ADDRESS else None, base.text(), base.text())
    base.take(8 if base.number(1) else 0)
    if base.at == len(data):
        return asset
    registry = _Reader(data, base.expect(_HEADER).number(8)).expect(_REGISTRY)
    for _ in range(registry.number(4)):
        tag, role = registry.number(1), Role(registry.number(1))
        asset.plugins[tag] = registry.address() if role is Role.ADDRESS else role
        body = _Reader(data, registry.number(8)).expect(tag)
        if tag == Plugin.ATTRIBUTES:
            asset.attributes = {body.text(): body.text() for _ in range(body.number(4))}
        elif tag in (Plugin.FREEZE, _PERMANENT_FREEZE):
            asset.frozen |= bool(body.number(1))
    asset.adapters = registry.number(4)
    return asset
