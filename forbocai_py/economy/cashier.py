"""Takes a spend from its quote to its receipt.

A quote is one message with one blockhash, and Solana runs a message at most once. So a retry sends
that same message, and another is made only when the chain shows that the first can never land.
"""

import secrets
import time
from base64 import b64decode
from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import Decimal

from solders.instruction import Instruction
from solders.keypair import Keypair
from solders.message import Message
from solders.pubkey import Pubkey
from solders.signature import Signature
from solders.transaction import Transaction

from ..protocol.errors import ForbocError
from . import envelope, failures
from .journal import Entry, Journal
from .rpc import MAINNET, Outcome, Rpc, Status, encoded
from .terms import Kind, Quote, Receipt
from .token import SOL_DECIMALS, decimal

_TRANSACTION_BYTES = 1232
_POLL_SECONDS = 1.0
_WAIT_SECONDS = 150.0
_IN_A_BLOCK = ("confirmed", "finalized")


@dataclass
class Plan:
    """A spend to quote. `cosign` gives the second signature, of a message and its quote's id."""

    summary: str
    steps: list[Instruction]
    fai: Decimal = Decimal(0)
    asset: str = ""
    credits: int = 0
    account: str = ""
    warnings: list[str] = field(default_factory=list)
    cosign: Callable[[Message, str], Signature] | None = None


@dataclass
class Cashier:
    """With no `key`, a wallet signs. `claim` has a payment credited, and returns the credits."""

    rpc: Rpc
    journal: Journal
    payer: Pubkey
    key: Keypair | None
    priority_fee: int
    claim: Callable[[str], int]

    @property
    def purse(self) -> str:
        return f"{self.rpc.genesis} {self.payer}"

    def quote(self, kind: Kind, aim: str, plan: Callable[[], Plan], once: str = "") -> Quote:
        """Return a new quote, or the earlier one that it would repeat. See `Entry`."""
        aim, once = f"{kind} {aim}", once and f"{kind} {once}"
        while True:
            entry = self.journal.rival(self.purse, aim, once)
            if entry is None:
                fresh = self._draft(kind, aim, once, plan())
                if (entry := self.journal.add(fresh)) is fresh:
                    return fresh.quote
            entry, status = self._look(entry) if entry.state == "out" else (entry, None)
            if entry.state != "void":
                return self._again(entry, paid=entry.state == "done" or status is not None)

    def confirm(self, quote: str) -> Receipt:
        entry = self._entry(quote)
        if self.key and entry.state in ("draft", "out") and not entry.signature:
            transaction = _transaction(entry)
            signature = self.key.sign_message(transaction.message_data())
            entry = self._signed(entry, signature)
        return self._settle(entry)

    def submit(self, quote: str, signed: str | bytes) -> Receipt:
        entry = self._entry(quote)
        signature = _wallet_signature(entry, signed)
        return self._settle(entry if entry.signature else self._signed(entry, signature))

    def resume(self, account: Callable[[], str]) -> list[Receipt]:
        """Settle what an earlier run left, but for credits that are not for `account`."""
        receipts: list[Receipt] = []
        faults: list[ForbocError] = []
        for left in self.journal.out(self.purse):
            try:
                if left.account and left.account != account():
                    continue
                if (entry := self._look(left)[0]).signature:
                    receipts.append(self._settle(entry))
            except ForbocError as error:
                if self._entry(left.quote.id).state != "void":
                    faults.append(error)
        # A receipt is returned once, and a fault comes again at the next call.
        if faults and not receipts:
            raise faults[0]
        return receipts

    def _draft(self, kind: Kind, aim: str, once: str, plan: Plan) -> Entry:
        quote_id = secrets.token_hex(12)
        blockhash, last_height, slot = self.rpc.blockhash()
        memo = envelope.memo(quote_id, plan.account)
        message = envelope.message(plan.steps, self.payer, blockhash, self.priority_fee, memo)
        others = [plan.cosign(message, quote_id)] if plan.cosign else []
        transaction = Transaction.populate(message, [Signature.default(), *others])
        if len(bytes(transaction)) > _TRANSACTION_BYTES:
            cause = "The asset's attributes do not fit in one transaction."
            raise ForbocError("input_too_long", cause, "Remove those that other programs added.")
        (before,) = self.rpc.accounts([self.payer])
        after = self._try(transaction, kind).payer_lamports
        real = ["This is mainnet: the money is real."] if self.rpc.genesis == MAINNET else []
        quote = Quote(
            id=quote_id,
            kind=kind,
            summary=plan.summary,
            cluster=self.rpc.cluster,
            payer=str(self.payer),
            fai=plan.fai,
            sol=decimal((before.lamports if before else 0) - after, SOL_DECIMALS),
            asset=plan.asset,
            credits=plan.credits,
            warnings=real + plan.warnings,
            transaction="" if self.key else encoded(transaction),
        )
        return Entry(
            quote=quote,
            purse=self.purse,
            aim=aim,
            once=once,
            account=plan.account,
            transaction=encoded(transaction),
            last_height=last_height,
            first_slot=slot,
            state="draft" if self.key else "out",
        )

    def _again(self, entry: Entry, *, paid: bool) -> Quote:
        note = (
            "This was paid earlier. Confirming it pays nothing more."
            if paid
            else "This is an earlier quote that is still open. It can be paid only once."
        )
        signable = not (paid or self.key)
        return entry.quote.model_copy(
            update={
                "paid": paid,
                "warnings": [note, *entry.quote.warnings],
                "transaction": encoded(_with(entry, Signature.default())) if signable else "",
            }
        )

    def _entry(self, quote: str) -> Entry:
        entry = self.journal.get(quote)
        if entry is None or entry.purse != self.purse:
            cause = f"{self.payer} has no such quote on {self.rpc.cluster}."
            raise ForbocError("unknown_quote", cause, "Get a quote first, on this machine.")
        return entry

    def _try(self, transaction: Transaction, kind: Kind) -> Outcome:
        outcome = self.rpc.simulate(transaction)
        if outcome.error is not None:
            raise failures.explained(outcome, transaction.message, kind)
        return outcome

    def _signed(self, entry: Entry, signature: Signature) -> Entry:
        """Note the signature before anything is sent. A draft that would fail is not sent."""
        if entry.state == "draft":
            try:
                self._try(_transaction(entry), entry.quote.kind)
            except ForbocError:
                # The trial also fails if another caller has just paid it.
                if (entry := self._entry(entry.quote.id)).state == "draft":
                    raise
        if entry.state not in ("draft", "out"):
            return entry
        whole = encoded(_with(entry, signature))
        return self.journal.advance(entry, "out", transaction=whole, signature=str(signature))

    def _settle(self, entry: Entry) -> Receipt:
        deadline = time.monotonic() + _WAIT_SECONDS
        while entry.state == "out":
            try:
                entry, landed = self._step(entry)
            except ForbocError as error:
                if error.code == "rpc_unavailable":
                    raise failures.pending(entry.quote.id, error.cause) from None
                raise
            if landed and (receipt := self._receipt(entry)):
                entry = self.journal.advance(entry, "done", receipt=receipt)
                if entry.receipt is receipt:
                    return receipt
            elif entry.state == "out":
                if time.monotonic() > deadline:
                    raise failures.pending(entry.quote.id)
                time.sleep(_POLL_SECONDS)
        if entry.receipt:
            return entry.receipt.model_copy(update={"repeated": True})
        raise failures.expired() if entry.state == "void" else _unsigned()

    def _step(self, entry: Entry) -> tuple[Entry, bool]:
        """Return whether it has landed. If the chain has not seen it, send it again."""
        entry, status = self._look(entry)
        kind, transaction = entry.quote.kind, _transaction(entry)
        if status and status.error is not None:
            raise failures.explained(Outcome(status.error), transaction.message, kind)
        if status:
            return entry, status.level == "finalized" or not entry.account
        if entry.state == "out" and transaction.is_signed():
            sent = self.rpc.send(transaction)
            # A node that lags does not know the blockhash yet, so only the height shows expiry.
            refused = sent.error not in (None, "AlreadyProcessed", "BlockhashNotFound")
            if refused and self.rpc.status(transaction.signatures[0])[0] is None:
                raise failures.explained(sent, transaction.message, kind)
        return entry, False

    def _receipt(self, entry: Entry) -> Receipt | None:
        """Return None while the server's node has yet to see a payment for credits."""
        try:
            credits = self.claim(entry.signature) if entry.account else 0
        except ForbocError as error:
            if error.code == "payment_not_final":
                return None
            why = f"Transaction {entry.signature} has paid, and is not credited. {error.cause}"
            raise failures.pending(entry.quote.id, why) from None
        fields = entry.quote.model_dump(include={"kind", "fai", "asset"})
        return Receipt(quote=entry.quote.id, signature=entry.signature, credits=credits, **fields)

    def _look(self, entry: Entry) -> tuple[Entry, Status | None]:
        """Return its status, if it is in a confirmed block. Void it if it can never pay."""
        # In this order: what is not found after the last block that could hold it is in none.
        height, slot = self.rpc.final_block()
        status, seen = None, slot
        if entry.signature:
            status, seen = self.rpc.status(Signature.from_string(entry.signature))
        if status is None and (sent := self._sent_by_wallet(entry, slot)):
            entry = self.journal.advance(entry, "out", signature=str(sent))
            status, seen = self.rpc.status(sent)[0], -1
        if status is None:
            lost = height > entry.last_height and seen >= slot
            if lost and self.rpc.first_slot() > entry.first_slot:
                raise failures.forgotten(entry.quote.id)
            return self.journal.advance(entry, "void") if lost else entry, None
        if status.level not in _IN_A_BLOCK:
            return entry, None
        return entry if status.error is None else self.journal.advance(entry, "void"), status

    def _sent_by_wallet(self, entry: Entry, slot: int) -> Signature | None:
        """Find a quote that its wallet sent, perhaps with changes. Anyone can copy its memo."""
        if not entry.quote.transaction:
            return None
        memo = envelope.memo(entry.quote.id, entry.account)
        for signature, noted in self.rpc.history(self.payer, entry.first_slot, slot):
            if memo in noted:
                if (landed := self.rpc.transaction(signature, "confirmed")) is None:
                    raise failures.pending(entry.quote.id, "The RPC node is behind.")
                if landed.transaction.message.account_keys[0] == self.payer:
                    return signature
        return None


def _transaction(entry: Entry) -> Transaction:
    return Transaction.from_bytes(b64decode(entry.transaction))


def _with(entry: Entry, signature: Signature) -> Transaction:
    transaction = _transaction(entry)
    return Transaction.populate(transaction.message, [signature, *transaction.signatures[1:]])


def _wallet_signature(entry: Entry, signed: str | bytes) -> Signature:
    """Return the payer's signature, if it is over the message that was quoted."""
    try:
        content = signed if isinstance(signed, bytes) else b64decode(signed)
        signature = Transaction.from_bytes(content).signatures[0]
    except (ValueError, TypeError, IndexError):
        signature = Signature.default()
    if not _with(entry, signature).verify_with_results()[0]:
        cause = "That is not the quoted transaction with the payer's signature."
        raise ForbocError("wrong_transaction", cause, "Have the wallet sign it unchanged.")
    return signature


def _unsigned() -> ForbocError:
    cause = "This quote was made for a local key."
    return ForbocError("unknown_quote", cause, "Confirm it with that key, or get another.")
