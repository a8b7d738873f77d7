"""What every transaction of ours has around its instructions: a fee for priority, and a memo."""

from collections.abc import Sequence

from solders.compute_budget import set_compute_unit_limit, set_compute_unit_price
from solders.hash import Hash
from solders.instruction import Instruction
from solders.message import Message
from solders.pubkey import Pubkey
from solders.transaction import VersionedTransaction

MEMO = Pubkey.from_string("MemoSq4gqABAXKb96qnH8TysNcWxMyWCqXgDLGmfcHr")
COMPUTE_UNITS = 250_000
_MARK = "forbocai"


def message(
    steps: Sequence[Instruction], payer: Pubkey, blockhash: Hash, priority_fee: int, memo: str
) -> Message:
    """A wallet that finds no budget adds its own, and would then sign another message."""
    budget = set_compute_unit_limit(COMPUTE_UNITS), set_compute_unit_price(priority_fee)
    note = Instruction(MEMO, memo.encode(), [])
    return Message.new_with_blockhash([*budget, *steps, note], payer, blockhash)


def memo(quote: str, account: str = "") -> str:
    """Name a quote, and the Cloud Brain account if it buys credits."""
    return f"{_MARK}:{quote}:credits:{account}" if account else f"{_MARK}:{quote}"


def memos(transaction: VersionedTransaction) -> list[str]:
    keys = transaction.message.account_keys
    steps = transaction.message.instructions
    return [s.data.decode(errors="replace") for s in steps if keys[s.program_id_index] == MEMO]


def accounts_named(transaction: VersionedTransaction) -> set[str]:
    """Return the Cloud Brain accounts that a payment says it is for."""
    parts = (text.split(":", 3) for text in memos(transaction))
    return {each[3] for each in parts if len(each) == 4 and each[::2] == [_MARK, "credits"]}
