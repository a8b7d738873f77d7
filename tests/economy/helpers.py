"""A wallet, assets that need no program to exist, and a way to expect an error."""

from base64 import b64decode, b64encode
from contextlib import contextmanager

import pytest
from solders.keypair import Keypair
from solders.transaction import Transaction

from forbocai_py import ForbocError, SoulPolicy
from forbocai_py.economy import core, market, souls


@contextmanager
def refused(code, saying=""):
    with pytest.raises(ForbocError) as caught:
        yield caught
    assert caught.value.code == code, caught.value
    assert saying in caught.value.message


def signed(encoded, keys):
    transaction = Transaction.from_bytes(b64decode(encoded))
    transaction.partial_sign([keys], transaction.message.recent_blockhash)
    return transaction


def base64(transaction):
    return b64encode(bytes(transaction)).decode()


def asset_bytes(owner, updater, uri, plugins, name="Wren"):
    """`plugins` are pairs of a body and its holder, where None is the update authority."""
    texts = b"".join(len(t.encode()).to_bytes(4, "little") + t.encode() for t in (name, uri))
    base = b"\1" + bytes(owner) + b"\1" + bytes(updater) + texts + b"\0"
    at, registry = len(base) + 9, b"\4" + len(plugins).to_bytes(4, "little")
    for body, holder in plugins:
        registry += body[:1] + (b"\3" + bytes(holder) if holder else b"\2")
        registry += at.to_bytes(8, "little")
        at += len(body)
    bodies = b"".join(body for body, _ in plugins)
    return base + b"\3" + at.to_bytes(8, "little") + bodies + registry + bytes(4)


def plant(cluster, owner, cid, ipfs, *, memory_hash=None, updater=None, more=()):
    """Write a Soul's asset straight into the cluster, and return its address."""
    address = Keypair().pubkey()
    memory_hash = memory_hash or souls.fetch(cid, SoulPolicy(ipfs=ipfs)).memory_hash
    plugins = [(core.attributes({"memoryHash": memory_hash}), None), *more]
    cluster.put(address, asset_bytes(owner, updater or owner, f"ipfs://{cid}", plugins))
    return str(address)


def plant_listing(network, seller, address, units, *, more=()):
    """Ask the server for a delegate, and leave the asset as Core would after the listing."""
    held, mint = seller.economy._read(address), network.fai.mint
    delegate = seller.economy._shop.delegate(market.offer(held, mint, units))
    values = held.attributes | {"price": str(units), "priceMint": str(mint)}
    delegated = [(core.TRANSFER_DELEGATE, delegate), (core.freeze(True), delegate)]
    plugins = [(core.attributes(values), None), *delegated, *more]
    network.cluster.put(held.address, asset_bytes(held.owner, delegate, held.uri, plugins))
    return delegate
