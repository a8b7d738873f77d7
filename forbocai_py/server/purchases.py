"""Credits for $FAI. The server believes nothing of a payment but what the chain has finalised."""

from collections.abc import Callable
from typing import NamedTuple, Self, TypeVar

import anyio
from fastapi import APIRouter
from solders.pubkey import Pubkey
from solders.signature import Signature

from ..economy import envelope
from ..economy.contract import Claim, Credited, Tariff
from ..economy.rpc import Rpc, address_of
from ..economy.token import Token, require_wallet
from ..protocol.errors import ForbocError
from .access import Player
from .store import Game, Store

_T = TypeVar("_T")
_THREADS = 8


class Chain:
    """The cluster and its $FAI. A slow node holds only these threads, so laws are still served."""

    def __init__(self, rpc_url: str, fai_mint: str) -> None:
        self.rpc = Rpc(rpc_url)
        self.genesis = self.rpc.genesis
        self.token = Token.read(self.rpc, fai_mint)
        self._threads = anyio.CapacityLimiter(_THREADS)

    async def run(self, work: Callable[..., _T], *arguments: object) -> _T:
        return await anyio.to_thread.run_sync(work, *arguments, limiter=self._threads)


class Till(NamedTuple):
    """Who is paid for credits, and what one costs in the token's smallest units."""

    treasury: Pubkey
    price: int

    @classmethod
    def of(cls, chain: Chain, treasury: str, price: str) -> Self:
        require_wallet(chain.rpc, address := address_of(treasury, "treasury"))
        return cls(address, chain.token.units(price))


def routes(store: Store, chain: Chain, till: Till | None) -> APIRouter:
    """Return the routes. With no `till`, credits are not sold."""
    router = APIRouter(prefix="/v1", tags=["economy"])

    @router.get("/economy")
    async def tariff(game: Player) -> Tariff:
        """The cluster, the token, and how to pay for this game's credits."""
        selling = till if game.metered else None
        return Tariff(
            genesis=chain.genesis,
            fai_mint=str(chain.token.mint),
            account=_account(store, game),
            treasury=str(selling.treasury) if selling else None,
            credit_price=str(selling.price) if selling else None,
        )

    if till:

        @router.post("/credits")
        async def claim(game: Player, payment: Claim) -> Credited:
            """Credit a finalised payment whose memo is `forbocai:ANY:credits:ACCOUNT`, once."""
            return await chain.run(_credit, store, chain, till, game, payment.signature)

    return router


def _account(store: Store, game: Game) -> str:
    """The salt tells apart games of one name on servers that share a treasury."""
    with store.reading() as connection:
        salt = connection.execute("SELECT salt FROM games WHERE id = ?", (game.id,)).get
    return f"{game.name}/{salt}"


def _credit(store: Store, chain: Chain, till: Till, game: Game, text: str) -> Credited:
    try:
        signature = Signature.from_string(text)
    except ValueError:
        raise _refused("invalid_input", "That is not a transaction's signature.") from None
    reference = f"solana {signature}"
    with store.reading() as connection:
        query = "SELECT credits FROM payments WHERE reference = ? AND game = ?"
        if earlier := connection.execute(query, (reference, game.id)).get:
            return Credited(credits=earlier, repeated=True)
    credits = _received(chain, till, signature, _account(store, game)) // till.price
    if not credits:
        raise _refused("payment_too_small", "The payment is less than the price of one credit.")
    return Credited(credits=credits, repeated=not store.pay(game, reference, credits))


def _received(chain: Chain, till: Till, signature: Signature, account: str) -> int:
    landed = chain.rpc.transaction(signature, "finalized")
    if landed is None or landed.transaction.signatures[0] != signature:
        cause = "The server finds no such finalised transaction."
        raise ForbocError("payment_not_final", cause, "Try again in a few seconds.")
    if landed.error is not None:
        raise _refused("payment_failed", "The transaction failed, so it paid nothing.")
    if envelope.accounts_named(landed.transaction) != {account}:
        raise _refused("wrong_account", f"The payment's memo does not name {account} alone.")
    treasury, mint = str(till.treasury), str(chain.token.mint)
    gains = {held: gain for (owner, held), gain in landed.gains.items() if owner == treasury}
    if gains.get(mint, 0) > 0:
        return gains[mint]
    if any(gain > 0 for gain in gains.values()):
        raise _refused("wrong_mint", f"The payment is not in the token {mint}.")
    raise _refused("wrong_recipient", f"The transaction paid nothing to {treasury}.")


def _refused(code: str, cause: str) -> ForbocError:
    return ForbocError(code, cause, "It buys no credits. The server's operator can add them.")
