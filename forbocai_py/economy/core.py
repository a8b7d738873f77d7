"""The instructions of Metaplex Core that Souls need, in Borsh. None names a collection."""

from collections.abc import Mapping
from enum import IntEnum

from solders import system_program
from solders.instruction import AccountMeta, Instruction
from solders.pubkey import Pubkey

PROGRAM = Pubkey.from_string("CoREENxT6tW1HoK8ypY1SxRMZTcVPm7R94rH4PZNhX7d")
_CREATE, _ADD_PLUGIN, _REMOVE_PLUGIN, _UPDATE_PLUGIN, _TRANSFER, _UPDATE = 0, 2, 4, 6, 14, 15
_NONE, _SOME = b"\0", b"\1"
# An optional account that is left out keeps its place.
_OMITTED = AccountMeta(PROGRAM, False, False)
_SYSTEM = AccountMeta(system_program.ID, False, False)


class Plugin(IntEnum):
    FREEZE = 1
    TRANSFER = 3
    ATTRIBUTES = 6


class Role(IntEnum):
    """Who controls a plugin."""

    NOBODY = 0
    OWNER = 1
    UPDATER = 2
    ADDRESS = 3


TRANSFER_DELEGATE = bytes([Plugin.TRANSFER])


def freeze(frozen: bool) -> bytes:
    return bytes([Plugin.FREEZE, frozen])


def attributes(values: Mapping[str, str]) -> bytes:
    pairs = b"".join(_text(key) + _text(value) for key, value in values.items())
    return bytes([Plugin.ATTRIBUTES]) + _count(len(values)) + pairs


def create(asset: Pubkey, payer: Pubkey, name: str, uri: str, plugin: bytes) -> Instruction:
    """Make an asset that `payer` owns and may update."""
    plugins = _SOME + _count(1) + plugin + _NONE
    data = bytes([_CREATE, 0]) + _text(name) + _text(uri) + plugins
    signers = AccountMeta(asset, True, True), AccountMeta(payer, True, True)
    accounts = [signers[0], _OMITTED, _OMITTED, signers[1], _OMITTED, _OMITTED, _SYSTEM, _OMITTED]
    return Instruction(PROGRAM, data, accounts)


class Editor:
    """Changes to `asset` that `authority` signs and `payer` pays for."""

    def __init__(self, asset: Pubkey, payer: Pubkey, authority: Pubkey) -> None:
        self._accounts = [
            AccountMeta(asset, False, True),
            _OMITTED,
            AccountMeta(payer, True, True),
            AccountMeta(authority, True, False),
        ]

    def delegate(self, plugin: bytes, to: Pubkey) -> Instruction:
        """Add a plugin that `to` controls."""
        return self._call(_ADD_PLUGIN, plugin + _SOME + bytes([Role.ADDRESS]) + bytes(to))

    def remove(self, plugin: Plugin) -> Instruction:
        return self._call(_REMOVE_PLUGIN, bytes([plugin]))

    def set(self, plugin: bytes) -> Instruction:
        return self._call(_UPDATE_PLUGIN, plugin)

    def update(
        self, *, name: str | None = None, uri: str | None = None, updater: Pubkey | None = None
    ) -> Instruction:
        texts = b"".join(_NONE if text is None else _SOME + _text(text) for text in (name, uri))
        handover = _NONE if updater is None else _SOME + b"\1" + bytes(updater)
        return self._call(_UPDATE, texts + handover)

    def transfer(self, owner: Pubkey) -> Instruction:
        accounts = [*self._accounts, AccountMeta(owner, False, False), _OMITTED, _OMITTED]
        return Instruction(PROGRAM, bytes([_TRANSFER]) + _NONE, accounts)

    def _call(self, tag: int, arguments: bytes) -> Instruction:
        return Instruction(PROGRAM, bytes([tag]) + arguments, [*self._accounts, _SYSTEM, _OMITTED])


def _count(number: int) -> bytes:
    return number.to_bytes(4, "little")


def _text(text: str) -> bytes:
    return _count(len(content := text.encode())) + content
