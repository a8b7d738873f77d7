"""$FAI: which mint it is, exact amounts of it, and the instructions that pay it."""

import re
import struct
from dataclasses import dataclass
from decimal import Decimal
from typing import Self

from solders import system_program
from solders.instruction import AccountMeta, Instruction
from solders.pubkey import Pubkey
from solders.token.associated import get_associated_token_address

from ..protocol.errors import ForbocError
from .rpc import MAINNET, Account, Rpc, address_of

MAINNET_FAI = "7zwfQkkPv9aUF6VXA8CbZabJYpXCRJTYbQnjxjynpump"
TOKEN = Pubkey.from_string("TokenkegQfeZyiNwAJbNbGKPFXCWuBvf9Ss623VQ5DA")
TOKEN_2022 = Pubkey.from_string("TokenzQdBNbLqP5VEhdkAS6EPFLC1PHnBqCXEpPxuEb")
ASSOCIATED = Pubkey.from_string("ATokenGPvbdGVxr1b2hvZbsiqW5xWH25efTNsLJA8knL")
MOST_UNITS = 2**64 - 1
SOL_DECIMALS = 9
_MINT_BYTES, _HOLDING_BYTES = 82, 165
_TRANSFER_CHECKED, _CREATE_IF_MISSING = 12, 1
# With one of these, less arrives than was sent, or a stranger's program runs.
_UNFIT_EXTENSIONS = {1: "takes a fee on each transfer", 14: "runs a hook on each transfer"}

Given = str | int | Decimal


def decimal(units: int, decimals: int) -> Decimal:
    """Return a count of smallest units as a number of coins, with no trailing zeros."""
    text = f"{Decimal(f'{units}e-{decimals}'):f}"
    return Decimal(text.rstrip("0").rstrip(".") if "." in text else text)


@dataclass(frozen=True)
class Token:
    """A mint, with the program and decimals that the chain gives for it."""

    mint: Pubkey
    program: Pubkey
    decimals: int

    @classmethod
    def read(cls, rpc: Rpc, mint: str = "") -> Self:
        """Read `mint`. Only on mainnet may it be left out."""
        if not mint.strip() and rpc.genesis != MAINNET:
            cause = f"$FAI has a known mint only on mainnet, and this cluster is {rpc.cluster}."
            raise ForbocError("wrong_mint", cause, "Set the mint of the token that stands for it.")
        address = address_of(mint.strip() or MAINNET_FAI, "$FAI mint")
        (account,) = rpc.accounts([address])
        if not (account and _is_mint(account)):
            cause = f"{address} is not a token's mint on {rpc.cluster}."
            raise ForbocError("wrong_mint", cause, "Check the mint and the cluster.")
        at = _HOLDING_BYTES + 1
        while at + 4 <= len(account.data):
            kind, size = struct.unpack_from("<HH", account.data, at)
            if kind in _UNFIT_EXTENSIONS:
                cause = f"The token {address} {_UNFIT_EXTENSIONS[kind]}."
                raise ForbocError("wrong_mint", cause, "Use a token that does not.")
            at += 4 + size
        return cls(address, account.program, account.data[44])

    def units(self, amount: Given) -> int:
        """Return a positive `amount` of coins in smallest units. Nothing is rounded."""
        text = f"{amount:f}" if isinstance(amount, Decimal) else str(amount).strip()
        found = re.fullmatch(r"([0-9]{1,20})(?:\.([0-9]{0,255}))?", text)
        if found and not isinstance(amount, float):
            fraction = (found[2] or "").rstrip("0")
            units = int(found[1] + fraction.ljust(self.decimals, "0"))
            if len(fraction) <= self.decimals and 0 < units <= MOST_UNITS:
                return units
        cause = f"{text[:30]} is not an exact amount above 0 with up to {self.decimals} decimals."
        raise ForbocError("invalid_amount", cause, 'Give it as text, such as "12.5".')

    def amount(self, units: int) -> Decimal:
        return decimal(units, self.decimals)

    def holding(self, owner: Pubkey) -> Pubkey:
        """Return the account in which `owner` holds this token."""
        return get_associated_token_address(owner, self.mint, self.program)

    def held(self, holding: Account | None) -> int:
        """Return the units in such an account."""
        if not holding or holding.program != self.program:
            return 0
        return int.from_bytes(holding.data[64:72], "little")

    def open(self, payer: Pubkey, owner: Pubkey) -> Instruction:
        """Make the account of `owner`, unless it is there."""
        accounts = [AccountMeta(payer, True, True), AccountMeta(self.holding(owner), False, True)]
        read = (owner, self.mint, system_program.ID, self.program)
        accounts += [AccountMeta(each, False, False) for each in read]
        return Instruction(ASSOCIATED, bytes([_CREATE_IF_MISSING]), accounts)

    def pay(self, payer: Pubkey, recipient: Pubkey, units: int) -> list[Instruction]:
        accounts = [
            AccountMeta(self.holding(payer), False, True),
            AccountMeta(self.mint, False, False),
            AccountMeta(self.holding(recipient), False, True),
            AccountMeta(payer, True, False),
        ]
        data = struct.pack("<BQB", _TRANSFER_CHECKED, units, self.decimals)
        return [self.open(payer, recipient), Instruction(self.program, data, accounts)]


def require_wallet(rpc: Rpc, treasury: Pubkey) -> None:
    """Refuse a mint or a token account as a recipient: what is paid to one is lost."""
    (account,) = rpc.accounts([treasury])
    if account and account.program in (TOKEN, TOKEN_2022):
        cause = f"The treasury {treasury} is a mint or a token account."
        raise ForbocError("invalid_address", cause, "Give the address of a wallet.")


def _is_mint(account: Account) -> bool:
    data = account.data
    extended = account.program == TOKEN_2022 and data[_HOLDING_BYTES:][:1] == b"\1"
    plain = account.program in (TOKEN, TOKEN_2022) and len(data) == _MINT_BYTES
    return (plain or extended) and data[45] == 1
