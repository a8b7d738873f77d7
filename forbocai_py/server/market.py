"""The market. A listing lives on the chain: the server keeps only an index, and countersigns."""

import time
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Query
from solders.hash import Hash
from solders.pubkey import Pubkey

from ..economy import assets, envelope, market, souls
from ..economy.contract import PAGE, Consignment, Countersignature, Delegate, Handover
from ..economy.rpc import address_of
from ..economy.terms import Listings, SoulAsset
from ..protocol.errors import ForbocError
from ..soul import signing
from .access import Player
from .purchases import Chain
from .store import Game, Store

# A row is made when a listing is quoted. By now that has landed, or never will.
_GRACE_SECONDS = 3600
_MOST_READS = 5
_LAST = 2**63 - 1


def routes(store: Store, chain: Chain, key_file: Path) -> APIRouter:
    """Return the routes. Each listing's delegate is derived from the key in `key_file`."""
    router = APIRouter(prefix="/v1/market", tags=["economy"])
    stall = _Stall(store, chain, bytes(signing.read_key(key_file)))

    @router.get("")
    async def browse(
        game: Player,
        after: Annotated[int, Query(ge=0, le=_LAST)] = 0,
        limit: Annotated[int, Query(ge=1, le=PAGE)] = 20,
    ) -> Listings:
        """What is for sale, newest first. A page may be short while `next` is not empty."""
        return await chain.run(stall.browse, game, after or _LAST, limit)

    @router.post("")
    async def consign(game: Player, terms: Consignment) -> Delegate:
        """The delegate for a listing. It is shown once the chain has it."""
        return await chain.run(stall.consign, game, terms)

    @router.post("/signatures")
    async def countersign(_game: Player, handover: Handover) -> Countersignature:
        """Sign a sale or a cancellation, which is worthless without the payer's signature."""
        return await chain.run(stall.countersign, handover)

    return router


class _Stall:
    def __init__(self, store: Store, chain: Chain, secret: bytes) -> None:
        self._store = store
        self._rpc, self._token = chain.rpc, chain.token
        self._secret = secret

    def browse(self, game: Game, after: int, limit: int) -> Listings:
        shown: list[SoulAsset] = []
        query = """SELECT number, asset FROM listings
            WHERE game = ? AND number < ? ORDER BY number DESC LIMIT ?"""
        for _ in range(_MOST_READS):
            with self._store.reading() as connection:
                rows = connection.execute(query, (game.id, after, PAGE)).fetchall()
            addresses = [Pubkey.from_string(str(address)) for _, address in rows]
            found = map(assets.decode, addresses, self._rpc.accounts(addresses))
            for (number, _), asset in zip(rows, found, strict=True):
                if not (asset and self._holds(asset)):
                    self._forget(number)
                elif market.price(asset, self._token) is not None:
                    if len(shown) == limit:
                        return Listings(assets=shown, next=str(after))
                    shown.append(market.describe(asset, self._token))
                after = int(str(number))
            if len(rows) < PAGE:
                return Listings(assets=shown)
        return Listings(assets=shown, next=str(after))

    def consign(self, game: Game, terms: Consignment) -> Delegate:
        """The key comes from the terms as sent: this node's view of the asset may be behind."""
        asset = assets.read(self._rpc, address_of(terms.asset, "asset"))
        souls.require_owner(asset, address_of(terms.seller, "seller"))
        souls.cid_of(asset)
        if market.is_listed(asset):
            raise ForbocError("asset_frozen", "The asset is listed already.", "Cancel that first.")
        with self._store.transaction() as connection:
            query = "INSERT OR REPLACE INTO listings (game, asset, noted_at) VALUES (?, ?, ?)"
            connection.execute(query, (game.id, str(asset.address), time.time()))
        delegate = market.Offer(**terms.model_dump()).delegate(self._secret)
        return Delegate(address=str(delegate.pubkey()))

    def countersign(self, handover: Handover) -> Countersignature:
        asset = assets.read(self._rpc, address_of(handover.asset, "asset"))
        payer = address_of(handover.payer, "payer")
        if not self._holds(asset):
            raise market.stale(f"The asset {asset.address} is not listed on this server's market.")
        if handover.kind == "cancel":
            souls.require_owner(asset, payer)
            steps = market.cancellation(asset)
        else:
            steps = market.sale(asset, self._token, payer)
        blockhash = Hash(bytes(address_of(handover.blockhash, "blockhash")))
        memo = envelope.memo(handover.quote)
        message = envelope.message(steps, payer, blockhash, handover.priority_fee, memo)
        signature = market.offer(asset).delegate(self._secret).sign_message(bytes(message))
        return Countersignature(signature=str(signature))

    def _holds(self, asset: assets.Asset) -> bool:
        return asset.updater == market.offer(asset).delegate(self._secret).pubkey()

    def _forget(self, number: object) -> None:
        with self._store.transaction(durable=False) as connection:
            query = "DELETE FROM listings WHERE number = ? AND noted_at < ?"
            connection.execute(query, (str(number), time.time() - _GRACE_SECONDS))
