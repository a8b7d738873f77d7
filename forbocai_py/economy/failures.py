"""Turn Solana's reason for refusing a transaction into a cause and a remedy."""

import json

from solders.message import Message

from ..protocol.errors import ForbocError
from . import core, market
from .rpc import Outcome
from .terms import Kind
from .token import TOKEN, TOKEN_2022

_NO_SOL = ("AccountNotFound", "InsufficientFundsForFee", "InsufficientFundsForRent")
_NO_PROGRAM = ("ProgramAccountNotFound", "InvalidProgramForExecution")
_TOO_FEW_TOKENS, _TOKENS_FROZEN = {"Custom": 1}, {"Custom": 17}
# One that fails in a block still costs its fee in SOL.
_UNPAID = "No $FAI was paid."


def expired() -> ForbocError:
    cause = "The quote has expired, or a newer one has taken its place."
    return ForbocError("quote_expired", cause, f"{_UNPAID} Get another quote.")


def pending(quote: str, why: str = "") -> ForbocError:
    cause = f"Quote {quote} is not settled yet. {why}".strip()
    remedy = "Confirm it again, or resume. Neither can pay twice."
    return ForbocError("payment_pending", cause, remedy)


def forgotten(quote: str) -> ForbocError:
    cause = f"The RPC node's history is too short to tell whether quote {quote} was paid."
    return ForbocError("history_missing", cause, "Resume with a node that keeps all history.")


def explained(outcome: Outcome, message: Message, kind: Kind) -> ForbocError:
    """Return the error for a transaction that failed, in a trial or in a block."""
    error = outcome.error
    name = next(iter(error), "") if isinstance(error, dict) else error
    program, detail = None, None
    if name == "InstructionError":
        step, detail = error[name]
        # A wallet that sent it may have added instructions.
        for failed in message.instructions[step : step + 1]:
            program = message.account_keys[failed.program_id_index]
    if name == "BlockhashNotFound":
        return expired()
    if name in _NO_SOL or any("insufficient lamports" in line for line in outcome.logs):
        cause = f"{message.account_keys[0]} has too little SOL for fees and rent."
        return ForbocError("too_little_sol", cause, f"{_UNPAID} Add SOL, and try again.")
    if name in _NO_PROGRAM:
        cause = "This cluster lacks a program that is needed, such as Metaplex Core."
        return ForbocError("program_missing", cause, f"{_UNPAID} Use a cluster that has it.")
    if program in (TOKEN, TOKEN_2022) and detail == _TOO_FEW_TOKENS:
        cause = f"{message.account_keys[0]} no longer has enough $FAI."
        return ForbocError("too_little_fai", cause, f"{_UNPAID} Add $FAI, and try again.")
    if program in (TOKEN, TOKEN_2022) and detail == _TOKENS_FROZEN:
        cause = "The payer's or the recipient's $FAI is frozen."
        return ForbocError("tokens_frozen", cause, f"{_UNPAID} Ask the token's issuer.")
    if program == core.PROGRAM and kind in ("purchase", "cancel"):
        return market.stale("The listing has been sold, withdrawn or changed.")
    cause = f"Solana refused the transaction ({json.dumps(error)[:200]})."
    return ForbocError("transaction_failed", cause, f"{_UNPAID} Get another quote.")
