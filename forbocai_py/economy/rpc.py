"""Solana's JSON-RPC. The URL often holds an API key, so it enters no message and no log."""

import logging
import re
import time
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import httpx2
from solders.hash import Hash
from solders.pubkey import Pubkey
from solders.signature import Signature
from solders.transaction import Transaction, VersionedTransaction

from ..protocol.errors import ForbocError, network_settings

MAINNET = "5eykt4UsFv8P8NJdTREpY1vzqKqZKvdpKuc147dw2N9d"
_CLUSTERS = {
    MAINNET: "mainnet",
    "EtWTRABZaYq6iMfeYKouRu166VU2xqa1wcaWoxPkrZBG": "devnet",
    "4uhcVJyU9pJkvQyS88uRDiswHXSCkY3zQawwpjk2NsNY": "testnet",
}
_BATCH = 100
_PAUSES = (0.5, 1.0, 2.0)
_LONGEST_PAUSE = 10
# An internal error, a node that is behind in two ways, and a rate limit.
_PASSING = (-32603, -32005, -32016, 429)
_TOO_MANY = (-32602, -32615, 413)
_PREFLIGHT_FAILED = -32002
_CONFIRMED = {"commitment": "confirmed"}
_BASE64 = {"encoding": "base64"}

_T = TypeVar("_T")
_asking = ContextVar("asking", default=False)
logging.getLogger(httpx2.__name__).addFilter(lambda _record: not _asking.get())


class Account(NamedTuple):
    """An account's program, balance and bytes."""

    program: Pubkey
    lamports: int
    data: bytes


class Outcome(NamedTuple):
    """What came of running a transaction. `error` is as Solana gives it, or None."""

    error: Any
    logs: Sequence[str] = ()
    payer_lamports: int = 0


class Status(NamedTuple):
    """A transaction that is in a block. `level` is processed, confirmed or finalized."""

    level: str
    error: Any


class Landed(NamedTuple):
    """A transaction from a block, with what each (owner, mint) gained by it."""

    transaction: VersionedTransaction
    error: Any
    gains: dict[tuple[str, str], int]


class _Refusal(ForbocError):
    number: object = None
    data: Any = None


class Rpc:
    """A client that tries again after a passing fault. Every call here is safe to repeat."""

    def __init__(self, url: str) -> None:
        if not re.fullmatch(r"https?://\S+", url := url.strip()):
            cause = "The RPC URL is not an http(s) address." if url else "No cluster is chosen."
            raise ForbocError("no_cluster", cause, "Give the RPC URL of the one that you mean.")
        self._url = url
        with network_settings("rpc_unavailable"):
            self._client = httpx2.Client(timeout=15)
        self._batch = _BATCH

    def close(self) -> None:
        self._client.close()

    @cached_property
    def genesis(self) -> str:
        """The hash that tells one cluster from another."""
        return self._call("getGenesisHash", [], lambda found: str(Hash.from_string(found)))

    @property
    def cluster(self) -> str:
        return _CLUSTERS.get(self.genesis, f"private ({self.genesis[:8]})")

    def accounts(self, addresses: Sequence[Pubkey]) -> list[Account | None]:
        """Read accounts a hundred at a time, or fewer if the node takes fewer."""
        found: list[Account | None] = []
        while batch := [str(each) for each in addresses[len(found) :][: self._batch]]:
            try:
                page = self._call("getMultipleAccounts", [batch, _CONFIRMED | _BASE64], _accounts)
            except _Refusal as refusal:
                if refusal.number not in _TOO_MANY or len(batch) == 1:
                    raise
                self._batch = len(batch) // 2
                continue
            if not 0 < len(page) <= len(batch):
                raise _unavailable("gave the wrong number of accounts")
            found += page
        return found

    def blockhash(self) -> tuple[Hash, int, int]:
        """Return a fresh blockhash, the last block height that takes it, and the slot now."""

        def read(found: Any) -> tuple[Hash, int, int]:
            value, slot = found["value"], int(found["context"]["slot"])
            return Hash.from_string(value["blockhash"]), int(value["lastValidBlockHeight"]), slot

        return self._call("getLatestBlockhash", [_CONFIRMED], read)

    def final_block(self) -> tuple[int, int]:
        """Return the height and slot of the newest block that can never be undone."""
        return self._call(
            "getEpochInfo",
            [{"commitment": "finalized"}],
            lambda found: (int(found["blockHeight"]), int(found["absoluteSlot"])),
        )

    def first_slot(self) -> int:
        """Return how far back the node's history goes."""
        return self._call("getFirstAvailableBlock", [], int)

    def simulate(self, transaction: Transaction) -> Outcome:
        """Run a transaction, which need not be signed, without keeping its effects."""

        def read(found: Any) -> Outcome:
            if (value := found["value"])["err"] is not None:
                return Outcome(value["err"], value.get("logs") or ())
            return Outcome(None, (), int((value["accounts"][0] or {"lamports": 0})["lamports"]))

        payer = {"addresses": [str(transaction.message.account_keys[0])]} | _BASE64
        options = _CONFIRMED | _BASE64 | {"sigVerify": False, "accounts": payer}
        return self._call("simulateTransaction", [encoded(transaction), options], read)

    def send(self, transaction: Transaction) -> Outcome:
        """Pass a transaction on. An error in the outcome is from the node's own trial of it."""
        options = _BASE64 | {"preflightCommitment": "confirmed"}
        try:
            self._call("sendTransaction", [encoded(transaction), options], str)
        except _Refusal as refusal:
            if refusal.number != _PREFLIGHT_FAILED or not isinstance(refusal.data, dict):
                raise
            return Outcome(refusal.data.get("err"), refusal.data.get("logs") or ())
        return Outcome(None)

    def status(self, signature: Signature) -> tuple[Status | None, int]:
        """Return how far a transaction has come, and the slot that the answering node is at."""

        def read(found: Any) -> tuple[Status | None, int]:
            value, slot = found["value"][0], int(found["context"]["slot"])
            return value and Status(value["confirmationStatus"], value["err"]), slot

        options = {"searchTransactionHistory": True}
        return self._call("getSignatureStatuses", [[str(signature)], options], read)

    def transaction(self, signature: Signature, level: str) -> Landed | None:
        """Return a transaction, if it has come as far as `level`."""
        options = _BASE64 | {"commitment": level, "maxSupportedTransactionVersion": 0}
        return self._call("getTransaction", [str(signature), options], _landed)

    def history(self, address: Pubkey, first: int, last: int) -> Iterator[tuple[Signature, str]]:
        """Yield the signatures and memos of an address, back to slot `first`, page by page.

        The node must have reached slot `last`.
        """

        def read(found: Any) -> list[tuple[Signature, int, str]]:
            return [
                (Signature.from_string(row["signature"]), int(row["slot"]), row["memo"] or "")
                for row in found
            ]

        options: dict[str, Any] = _CONFIRMED | {"minContextSlot": last}
        while page := self._call("getSignaturesForAddress", [str(address), options], read):
            if str(page[-1][0]) == options.get("before"):
                raise _unavailable("gave the same page twice")
            for signature, slot, memo in page:
                if slot < first:
                    return
                yield signature, memo
            options["before"] = str(page[-1][0])

    def _call(self, method: str, params: list[Any], read: Callable[[Any], _T]) -> _T:
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        pauses = iter(_PAUSES)
        while True:
            try:
                return read(self._post(request))
            except _Refusal as refusal:
                if refusal.number not in _PASSING or (pause := next(pauses, None)) is None:
                    raise
                time.sleep(max(pause, refusal.data if isinstance(refusal.data, int) else 0))
            except (LookupError, TypeError, ValueError, AttributeError):
                raise _unavailable(f"gave an answer to {method} that makes no sense") from None

    def _post(self, request: dict[str, Any]) -> Any:
        quiet = _asking.set(True)
        try:
            reply = self._client.post(self._url, json=request)
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            what = f"could not be reached ({type(error).__name__})"
            raise _unavailable(what, _PASSING[0]) from None
        finally:
            _asking.reset(quiet)
        if not reply.is_success:
            wait = reply.headers.get("Retry-After", "")
            number = _PASSING[0] if reply.is_server_error else reply.status_code
            seconds = min(int(wait), _LONGEST_PAUSE) if wait.isdecimal() else 0
            raise _unavailable(f"answered {reply.status_code}", number, seconds)
        answer = reply.json()
        if fault := answer.get("error"):
            said = " ".join(str(fault.get("message")).split())
            for part in re.findall(r"[\w-]{8,}", self._url):
                said = said.replace(part, "...")
            what = f"refused {request['method']} ({said[:200]})"
            raise _unavailable(what, fault.get("code"), fault.get("data"))
        return answer["result"]


def encoded(transaction: Transaction) -> str:
    """Return a transaction as nodes and wallets take it."""
    return b64encode(bytes(transaction)).decode()


def address_of(text: object, what: str) -> Pubkey:
    """Parse an address. What was given is not repeated, as it could be a secret key."""
    try:
        return Pubkey.from_string(str(text).strip())
    except ValueError:
        cause = f"The {what} is not a Solana address."
        raise ForbocError("invalid_address", cause, "Check that all of it was copied.") from None


def _accounts(found: Any) -> list[Account | None]:
    return [
        row
        and Account(Pubkey.from_string(row["owner"]), row["lamports"], b64decode(row["data"][0]))
        for row in found["value"]
    ]


def _landed(found: Any) -> Landed | None:
    if found is None:
        return None
    gains: dict[tuple[str, str], int] = {}
    for sign, side in ((-1, "preTokenBalances"), (1, "postTokenBalances")):
        for row in found["meta"].get(side) or ():
            held = (row.get("owner", ""), row["mint"])
            gains[held] = gains.get(held, 0) + sign * int(row["uiTokenAmount"]["amount"])
    transaction = VersionedTransaction.from_bytes(b64decode(found["transaction"][0]))
    return Landed(transaction, found["meta"]["err"], gains)


def _unavailable(what: str, number: object = None, data: object = None) -> _Refusal:
    remedy = "Check its URL, and try again."
    refusal = _Refusal("rpc_unavailable", f"The Solana RPC node {what}.", remedy)
    refusal.number, refusal.data = number, data
    return refusal
