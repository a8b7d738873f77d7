"""The game's server, as the economy uses it. Each answer is checked before it is used."""

from typing import TypeVar

from solders.message import Message
from solders.pubkey import Pubkey
from solders.signature import Signature

from ..cloud.link import Link
from ..protocol.base import Model
from ..protocol.errors import ForbocError
from . import contract, market
from .rpc import Rpc, address_of
from .terms import Listings
from .token import Token

_SECONDS = 30.0
_Answer = TypeVar("_Answer", bound=Model)


class Shop:
    def __init__(self, api_url: str, api_key: str) -> None:
        self._link = Link(api_url, api_key) if api_url.strip() else None

    def close(self) -> None:
        if self._link:
            self._link.close()

    def account(self) -> str:
        """Return the name that payments for this game's credits carry, if there is a server."""
        return self._ask(contract.Tariff, "/v1/economy").account if self._link else ""

    def tariff(self, rpc: Rpc, token: Token) -> contract.Tariff:
        """Return the server's terms, if it takes this token on this cluster."""
        tariff = self._ask(contract.Tariff, "/v1/economy")
        if tariff.genesis != rpc.genesis:
            cause = f"The server uses another Solana cluster than {rpc.cluster}."
            raise ForbocError("wrong_cluster", cause, "Give both an RPC URL of the same cluster.")
        if tariff.fai_mint != str(token.mint):
            cause = f"The server takes the token {tariff.fai_mint}, not {token.mint}."
            raise ForbocError("wrong_mint", cause, "Give both the same mint.")
        return tariff

    def claim(self, signature: str) -> int:
        claim = contract.Claim(signature=signature)
        return self._ask(contract.Credited, "/v1/credits", claim).credits

    def browse(self, after: str, limit: int) -> Listings:
        if not (str(after or 0).isdecimal() and 0 < limit <= contract.PAGE):
            remedy = f"Ask for 1 to {contract.PAGE} assets, after the `next` of an earlier page."
            raise ForbocError("invalid_input", "That is no page of the market.", remedy)
        return self._ask(Listings, f"/v1/market?limit={limit}&after={after or 0}")

    def delegate(self, offer: market.Offer) -> Pubkey:
        terms = contract.Consignment(**offer._asdict())
        return address_of(self._ask(contract.Delegate, "/v1/market", terms).address, "delegate")

    def countersign(self, handover: contract.Handover, message: Message) -> Signature:
        """The server builds the message for itself, so a signature that fits shows they agree."""
        answer = self._ask(contract.Countersignature, "/v1/market/signatures", handover)
        signature = Signature.from_string(answer.signature)
        if not signature.verify(message.account_keys[1], bytes(message)):
            raise market.stale("The listing changed while it was being quoted.")
        return signature

    def _ask(self, answer: type[_Answer], path: str, body: Model | None = None) -> _Answer:
        if self._link is None:
            cause = "Credits and the market need the game's server, and none is set."
            raise ForbocError("no_server", cause, "Set the Cloud Brain's API URL and play key.")
        try:
            found = self._link.ask(
                "POST" if body else "GET", path, body and body.to_dict(), _SECONDS
            )
        except ForbocError as error:
            if error.code != "no_route":
                raise
            cause = "The server does not offer this."
            raise ForbocError("not_offered", cause, "Start it with its economy options.") from None
        return answer._of(found)
