"""What the economy tells its caller. Addresses are in base 58, and amounts are exact."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import PlainSerializer

from ..cloud.contract import Answer
from ..protocol.base import Model

Amount = Annotated[Decimal, PlainSerializer(lambda amount: f"{amount:f}", when_used="json")]
Kind = Literal["mint", "update", "credits", "listing", "cancel", "purchase"]


class Quote(Model):
    """A spend that has been simulated and not made. It lasts about a minute.

    `sol` is fees and rent, and is negative if more rent comes back. `transaction` is in base 64,
    for a wallet to sign, and is empty where a local key pays. If an earlier try has `paid`
    already, confirming only fetches its receipt.
    """

    id: str
    kind: Kind
    summary: str
    cluster: str
    payer: str
    fai: Amount
    sol: Amount
    asset: str = ""
    credits: int = 0
    warnings: Sequence[str] = ()
    transaction: str = ""
    paid: bool = False


class Receipt(Model):
    """A spend that the chain has taken. It is `repeated` if it had been returned before."""

    quote: str
    kind: Kind
    signature: str
    fai: Amount
    asset: str = ""
    credits: int = 0
    repeated: bool = False


class Balance(Model):
    """What an address can spend."""

    address: str
    cluster: str
    fai: Amount
    sol: Amount


class SoulAsset(Answer):
    """A Soul's asset as the chain has it. `price` is in $FAI, and None unless it is for sale."""

    address: str
    owner: str
    name: str
    cid: str
    memory_hash: str
    frozen: bool
    price: Amount | None = None
    warnings: Sequence[str] = ()


class Listings(Answer):
    """One page of the market, newest first. `next` asks for the next, and is empty on the last."""

    assets: list[SoulAsset]
    next: str = ""
