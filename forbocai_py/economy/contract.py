"""What a game and its server send each other about credits and the market."""

from typing import Annotated, Literal

from pydantic import Field

from ..cloud.contract import Answer, Count
from ..protocol.base import Model

PAGE = 100
MOST_CREDITS = 10**12
MOST_PRIORITY_FEE = 10**8
Base58 = Annotated[str, Field(pattern=r"^[1-9A-HJ-NP-Za-km-z]{32,88}$")]
Units = Annotated[str, Field(pattern=r"^[1-9][0-9]{0,19}$")]


class Tariff(Answer):
    """The server's cluster and token. A payment for credits names `account` in its memo.

    `credit_price` is in the token's smallest units, and None if this game cannot buy credits.
    """

    genesis: Base58
    fai_mint: Base58
    account: Annotated[str, Field(pattern=r"^[!-~]{1,100}$")]
    treasury: Base58 | None
    credit_price: Units | None


class Claim(Model):
    """The signature of a transaction that paid for credits."""

    signature: Base58


class Credited(Answer):
    """What a payment bought. If it is `repeated`, it had been credited before, and is not again."""

    credits: Count
    repeated: bool


class Consignment(Model):
    """The terms on which an asset is about to be listed. `price` is in smallest units."""

    asset: Base58
    seller: Base58
    uri: Annotated[str, Field(max_length=200)]
    memory_hash: Annotated[str, Field(max_length=200)]
    mint: Base58
    price: Units


class Delegate(Answer):
    """The address that is to hold a listing."""

    address: Base58


class Handover(Model):
    """A sale to `payer`, or a cancellation by the seller, that needs the market's signature."""

    kind: Literal["purchase", "cancel"]
    asset: Base58
    payer: Base58
    blockhash: Base58
    priority_fee: Annotated[int, Field(ge=0, le=MOST_PRIORITY_FEE)]
    quote: Annotated[str, Field(pattern=r"^[0-9a-f]{24}$")]


class Countersignature(Answer):
    """The delegate's signature over the message that the server built."""

    signature: Base58
