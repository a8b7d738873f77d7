"""A listing, which lives in the asset, and the instructions that make, cancel and sell one.

The buyer's core and the server each build a sale from the chain, so neither signs the other's work.
"""

import hmac
import json
from typing import NamedTuple

from solders.instruction import Instruction
from solders.keypair import Keypair
from solders.pubkey import Pubkey

from ..protocol.errors import ForbocError
from . import core, souls
from .assets import Asset
from .core import Plugin, Role
from .terms import SoulAsset
from .token import MOST_UNITS, Token

_PRICE, _MINT = "price", "priceMint"
_DELEGATED = (Plugin.FREEZE, Plugin.TRANSFER)


class Offer(NamedTuple):
    """All that a buyer and a seller agree on. The price is in the mint's smallest units."""

    asset: str
    seller: str
    uri: str
    memory_hash: str
    mint: str
    price: str

    def delegate(self, secret: bytes) -> Keypair:
        """Return the market's key for these terms and no others.

        With one key for all, a sale that was signed and held back could take the asset from its
        next seller, or at its old price.
        """
        terms = json.dumps(["forbocai listing 1", *self]).encode()
        return Keypair.from_seed(hmac.digest(secret, terms, "sha256"))


def offer(asset: Asset, mint: object = None, price: object = None) -> Offer:
    """Return the terms that `asset` carries, or would with this `mint` and `price`."""
    held = asset.attributes
    pay = str(mint or held.get(_MINT, "")), str(price or held.get(_PRICE, ""))
    soul = asset.uri, held.get(souls.MEMORY_HASH, "")
    return Offer(str(asset.address), str(asset.owner), *soul, *pay)


def is_listed(asset: Asset) -> bool:
    """Whether a market holds it. It may still be unfit to buy."""
    return _PRICE in asset.attributes and asset.updater not in (None, asset.owner)


def price(asset: Asset, token: Token) -> int | None:
    """Return what it costs, if a buyer would get the asset whole."""
    terms = offer(asset)
    held = all(asset.plugins.get(plugin) == asset.updater for plugin in _DELEGATED)
    if not (is_listed(asset) and held and asset.frozen and is_plain(asset)):
        return None
    if terms.mint != str(token.mint) or not (terms.price.isdecimal() and len(terms.price) <= 20):
        return None
    return int(terms.price) if 0 < int(terms.price) <= MOST_UNITS else None


def is_plain(asset: Asset) -> bool:
    """Whether it has no plugin that could leave somebody else a hold on it after a sale."""
    known = asset.plugins.keys() <= set(Plugin) and not asset.adapters
    return known and souls.is_soul(asset) and asset.plugins[Plugin.ATTRIBUTES] is Role.UPDATER


def describe(asset: Asset, token: Token) -> SoulAsset:
    cid, units, warnings = souls.cid_of(asset), price(asset, token), []
    if not is_plain(asset):
        warnings.append("It has plugins that may let others move, burn or change it.")
    if units is None and is_listed(asset):
        warnings.append("It is listed, but cannot be bought. Its owner can cancel the listing.")
    elif units is None and asset.updater != asset.owner:
        warnings.append("Its owner does not have the right to update it.")
    return SoulAsset(
        address=str(asset.address),
        owner=str(asset.owner),
        name=asset.name,
        cid=cid,
        memory_hash=asset.attributes[souls.MEMORY_HASH],
        frozen=asset.frozen,
        price=None if units is None else token.amount(units),
        warnings=warnings,
    )


def stale(why: str) -> ForbocError:
    return ForbocError("stale_listing", why, "No $FAI was paid. Browse the market again.")


def listing(asset: Asset, token: Token, units: int, delegate: Pubkey) -> list[Instruction]:
    seller = core.Editor(asset.address, asset.owner, asset.owner)
    priced = asset.attributes | {_PRICE: str(units), _MINT: str(token.mint)}
    return [
        token.open(asset.owner, asset.owner),
        *(seller.remove(plugin) for plugin in _DELEGATED if plugin in asset.plugins),
        seller.set(core.attributes(priced)),
        seller.delegate(core.TRANSFER_DELEGATE, delegate),
        seller.delegate(core.freeze(True), delegate),
        # The URI is written again so that the terms stay those of the delegate's key, even if an
        # update lands first.
        seller.update(uri=asset.uri, updater=delegate),
    ]


def cancellation(asset: Asset) -> list[Instruction]:
    if not is_listed(asset):
        raise stale(f"The asset {asset.address} is not listed.")
    return _release(asset, asset.owner)


def sale(asset: Asset, token: Token, buyer: Pubkey) -> list[Instruction]:
    if (units := price(asset, token)) is None:
        raise stale(f"The asset {asset.address} is not for sale. It was sold or withdrawn.")
    if buyer == asset.owner:
        raise ForbocError("own_listing", "The asset is yours.", "Cancel the listing instead.")
    return [*token.pay(buyer, asset.owner, units), *_release(asset, buyer)]


def _release(asset: Asset, to: Pubkey) -> list[Instruction]:
    """Leave `to` with the asset as it was before the listing, and the right to update it."""
    assert asset.updater is not None
    market, owner = (core.Editor(asset.address, to, signer) for signer in (asset.updater, to))
    rest = {key: value for key, value in asset.attributes.items() if key not in (_PRICE, _MINT)}
    return [
        market.set(core.freeze(False)),
        market.set(core.attributes(rest)),
        # Whoever holds the delegate's key could point it elsewhere after the quote.
        market.update(uri=asset.uri, updater=to),
        *([market.transfer(to)] if to != asset.owner else []),
        *(owner.remove(plugin) for plugin in _DELEGATED if plugin in asset.plugins),
    ]
