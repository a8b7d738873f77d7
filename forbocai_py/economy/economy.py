"""The public Economy: what can be read for free, and the spends that can be quoted."""

import os
import threading
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

import platformdirs
from solders.keypair import Keypair
from solders.message import Message
from solders.pubkey import Pubkey
from solders.signature import Signature

from ..agent import Agent
from ..cortex.cortex import Cortex
from ..protocol.errors import ForbocError
from ..soul import signing
from ..soul.terms import SoulPolicy
from . import assets, contract, market, souls
from .cashier import Cashier, Plan
from .journal import Journal
from .rpc import Rpc, address_of
from .shop import Shop
from .terms import Balance, Listings, Quote, Receipt, SoulAsset
from .token import MOST_UNITS, SOL_DECIMALS, Given, Token, decimal, require_wallet

PRIORITY_FEE = 10_000


class Economy:
    """One payer on one cluster. No `quote_` method spends: `confirm` and `submit` do.

    The payer is the keypair file `key`, by default this user's own, or else the `wallet` at an
    address, which signs for itself. `fai_mint` may be left out on mainnet only. Credits and the
    market need the game's server. `policy` says where Souls are fetched and whose are taken.
    `priority_fee` is in millionths of a lamport for each compute unit. Any thread may call it.
    """

    def __init__(
        self,
        rpc_url: str,
        *,
        fai_mint: str = "",
        key: str | os.PathLike[str] | None = None,
        wallet: str = "",
        api_url: str = "",
        api_key: str = "",
        policy: SoulPolicy | None = None,
        priority_fee: int = PRIORITY_FEE,
        journal: str | os.PathLike[str] | None = None,
    ) -> None:
        if key and wallet:
            raise ForbocError("invalid_input", "A key and a wallet cannot both pay.", "Give one.")
        self._priority_fee = _whole(priority_fee, "priority fee", 0, contract.MOST_PRIORITY_FEE)
        self._wallet = address_of(wallet, "wallet") if wallet else None
        self._key_file, self._fai_mint = key, fai_mint
        self._policy = SoulPolicy._of(policy or {})
        self._journal = Path(
            journal or platformdirs.user_data_path("forbocai", False) / "payments.db"
        )
        self._lock = threading.Lock()
        self._opened: Cashier | None = None
        self._rpc = Rpc(rpc_url)
        self._shop = Shop(api_url, api_key)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the connections and the journal."""
        self._rpc.close()
        self._shop.close()
        if self._opened:
            self._opened.journal.close()

    @property
    def address(self) -> str:
        """The payer's address."""
        return str(self._payer)

    def balance(self) -> Balance:
        """Return the payer's $FAI and SOL."""
        token = self._token
        own, holding = self._rpc.accounts([self._payer, token.holding(self._payer)])
        return Balance(
            address=self.address,
            cluster=self._rpc.cluster,
            fai=token.amount(token.held(holding)),
            sol=decimal(own.lamports if own else 0, SOL_DECIMALS),
        )

    def asset(self, address: str) -> SoulAsset:
        """Return what the chain says of a Soul's asset. The Soul itself is not fetched."""
        return market.describe(self._read(address), self._token)

    def owners(self, addresses: Iterable[str]) -> dict[str, str]:
        """Return the owner of each asset, or "" where there is no asset. A call reads 100."""
        wanted = {
            text: address_of(text, f"asset at index {number}")
            for number, text in enumerate([addresses] if isinstance(addresses, str) else addresses)
        }
        found = map(assets.decode, wanted.values(), self._rpc.accounts(list(wanted.values())))
        return {text: str(it.owner) if it else "" for text, it in zip(wanted, found, strict=True)}

    def verify(self, asset: str, owner: str = "") -> SoulAsset:
        """Check that `owner`, by default the payer, has the asset, and that its Soul is genuine."""
        return market.describe(self._verified(asset, owner)[0], self._token)

    def load_agent(
        self, asset: str, cortex: Cortex | None = None, *, owner: str = "", **definitions: Any
    ) -> Agent:
        """Verify an asset, and make an agent of its Soul as `Agent.from_soul` does."""
        document = self._verified(asset, owner)[1].arrival.document
        definitions.setdefault("policy", self._policy)
        return Agent.from_soul(document, cortex, **definitions)

    def browse(self, after: str = "", limit: int = 20) -> Listings:
        """Return a page of what is for sale in this game's market."""
        return self._shop.browse(after, limit)

    def quote_mint(self, cid: str, price: Given, treasury: str, order: str = "") -> Quote:
        """Quote making an asset of a signed, published Soul, for `price` paid to `treasury`.

        An `order` that you name is paid only once. With none, a CID is minted only once.
        """
        recipient, units = address_of(treasury, "treasury"), self._token.units(price)
        soul = souls.fetch(cid, self._policy)

        def plan() -> Plan:
            require_wallet(self._rpc, recipient)
            # This key signs once, and has no power after that.
            asset = Keypair()
            paying = self._paying(f'Mint "{soul.name}"', recipient, units)
            return replace(
                paying,
                steps=[*paying.steps, soul.mint(asset.pubkey(), self._payer)],
                asset=str(asset.pubkey()),
                warnings=soul.warnings(),
                cosign=lambda message, _quote: asset.sign_message(bytes(message)),
            )

        # Each export has a new CID, so a retry that publishes again is known by the Soul's id.
        once = order and f"{recipient} order {order}"
        return self._cashier.quote("mint", once or soul.arrival.soul.id, plan, once or soul.cid)

    def quote_update(self, asset: str, cid: str) -> Quote:
        """Quote pointing an asset to a later Soul and its memory hash."""
        soul = souls.fetch(cid, self._policy)

        def plan() -> Plan:
            held = self._read(asset)
            souls.require_control(held, self._payer)
            warnings = soul.warnings()
            if held.name != soul.name:
                warnings.append(f'The asset holds "{held.name}" now, who would be replaced.')
            summary = f'Update "{soul.name}" to {soul.cid}'
            return Plan(summary, soul.update(held), asset=str(held.address), warnings=warnings)

        return self._cashier.quote("update", f"{asset} {soul.cid}", plan)

    def quote_credits(self, credits: int, order: str = "") -> Quote:
        """Quote Cloud Brain credits for the game. An `order` that you name is paid only once."""
        tariff = self._shop.tariff(self._rpc, self._token)
        if not (tariff.treasury and tariff.credit_price):
            cause = "The server sells no credits for this game."
            raise ForbocError("not_offered", cause, "It needs a treasury, and a game with credits.")
        treasury, price = address_of(tariff.treasury, "treasury"), int(tariff.credit_price)
        most = min(contract.MOST_CREDITS, MOST_UNITS // price)
        units = _whole(credits, "number of credits", 1, most) * price

        def plan() -> Plan:
            paying = self._paying(f"Buy {credits:,} credits for {tariff.account}", treasury, units)
            return replace(paying, credits=credits, account=tariff.account)

        once = order and f"{tariff.account} order {order}"
        return self._cashier.quote("credits", once or f"{tariff.account} {credits}", plan, once)

    def quote_listing(self, asset: str, price: Given) -> Quote:
        """Quote offering an asset for `price`. It is frozen until it is sold or withdrawn."""
        token, units = self._token, self._token.units(price)

        def plan() -> Plan:
            held = self._read(asset)
            souls.require_control(held, self._payer)
            if not market.is_plain(held):
                cause = "The asset has plugins that could leave others a hold on it after a sale."
                raise ForbocError("asset_encumbered", cause, "Remove them first.")
            soul = souls.verified(held, self._policy)
            self._shop.tariff(self._rpc, token)
            delegate = self._shop.delegate(market.offer(held, token.mint, units))
            trust = "Only the game's server can sell or release the asset while it is listed."
            return Plan(
                f'List "{soul.name}" for {token.amount(units):f} $FAI',
                market.listing(held, token, units, delegate),
                asset=str(held.address),
                warnings=[trust, *soul.warnings()],
            )

        return self._cashier.quote("listing", f"{asset} {units}", plan)

    def quote_cancel(self, asset: str) -> Quote:
        """Quote withdrawing a listing."""

        def plan() -> Plan:
            held = self._read(asset)
            souls.require_owner(held, self._payer)
            return Plan(
                f'Withdraw "{held.name}" from the market',
                market.cancellation(held),
                asset=str(held.address),
                cosign=self._market_signs("cancel", held.address),
            )

        return self._cashier.quote("cancel", asset, plan)

    def quote_purchase(self, asset: str, price: Given) -> Quote:
        """Quote buying a listed asset, if it still costs `price` and its Soul is genuine."""
        token, units = self._token, self._token.units(price)

        def plan() -> Plan:
            held = self._read(asset)
            steps = market.sale(held, token, self._payer)
            if (asked := market.price(held, token) or 0) != units:
                raise market.stale(f"The price is {token.amount(asked):f} $FAI.")
            soul = souls.verified(held, self._policy)
            what = f'Buy "{soul.name}", signed by {soul.arrival.signer}'
            return replace(
                self._paying(what, held.owner, units),
                steps=steps,
                asset=str(held.address),
                cosign=self._market_signs("purchase", held.address),
            )

        return self._cashier.quote("purchase", f"{asset} {units}", plan)

    def confirm(self, quote: Quote | str) -> Receipt:
        """Consent to a quote, or its id: sign it, send it and wait. Repeating this is safe.

        With a wallet it signs nothing, and waits for the transaction that the wallet sends.
        """
        return self._cashier.confirm(quote.id if isinstance(quote, Quote) else str(quote))

    def submit(self, quote: Quote | str, signed: str | bytes) -> Receipt:
        """Send the quote's transaction as a wallet signed it, in base 64 or as bytes, and wait."""
        return self._cashier.submit(quote.id if isinstance(quote, Quote) else str(quote), signed)

    def resume(self) -> list[Receipt]:
        """Finish the spends that were signed and have had no receipt, as after a crash."""
        return self._cashier.resume(self._shop.account)

    @cached_property
    def _token(self) -> Token:
        return Token.read(self._rpc, self._fai_mint)

    @cached_property
    def _key(self) -> Keypair:
        return Keypair.from_seed(bytes(signing.read_key(self._key_file or True)))

    @property
    def _payer(self) -> Pubkey:
        return self._wallet or self._key.pubkey()

    @property
    def _cashier(self) -> Cashier:
        key = None if self._wallet else self._key
        with self._lock:
            self._opened = self._opened or Cashier(
                self._rpc,
                Journal(self._journal),
                self._payer,
                key,
                self._priority_fee,
                self._shop.claim,
            )
            return self._opened

    def _read(self, asset: str) -> assets.Asset:
        return assets.read(self._rpc, address_of(asset, "asset"))

    def _verified(self, asset: str, owner: str) -> tuple[assets.Asset, souls.Published]:
        held = self._read(asset)
        souls.require_owner(held, address_of(owner, "owner") if owner else self._payer)
        return held, souls.verified(held, self._policy)

    def _paying(self, what: str, recipient: Pubkey, units: int) -> Plan:
        fai, has = self._token.amount(units), self.balance().fai
        if has < fai:
            cause = f"This costs {fai:f} $FAI, and {self.address} has {has:f}."
            raise ForbocError("too_little_fai", cause, "Nothing was paid. Add $FAI, and try again.")
        steps = self._token.pay(self._payer, recipient, units)
        return Plan(f"{what}, paying {recipient}", steps, fai)

    def _market_signs(
        self, kind: Literal["purchase", "cancel"], asset: Pubkey
    ) -> Callable[[Message, str], Signature]:
        def cosign(message: Message, quote: str) -> Signature:
            handover = contract.Handover(
                kind=kind,
                asset=str(asset),
                payer=self.address,
                blockhash=str(message.recent_blockhash),
                priority_fee=self._priority_fee,
                quote=quote,
            )
            return self._shop.countersign(handover, message)

        return cosign


def _whole(number: object, what: str, least: int, most: int) -> int:
    if type(number) is int and least <= number <= most:
        return number
    cause = f"The {what} is not a whole number from {least} to {most:,}."
    raise ForbocError("invalid_amount", cause, "Correct it.")
