"""Ed25519 signatures over a Soul's canonical JSON, and the keys that make them."""

import json
import os
from functools import partial
from pathlib import Path
from typing import Any, Literal

import base58
import numpy as np
import platformdirs
import rfc8785
from nacl.exceptions import CryptoError
from nacl.signing import SigningKey, VerifyKey
from pydantic_core import to_json

from ..protocol.errors import ForbocError, file_errors
from .format import Document

Status = Literal["valid", "unsigned", "tampered"]
_KEY_FILE_BYTES = 4096
# Decoding base 58 takes quadratic time.
_LONGEST_CODE = 88


def canonical(value: Any) -> bytes:
    """Return `value` as RFC 8785 has it. The library alone takes seconds over a Soul's vectors."""
    if isinstance(value, dict):
        keys = sorted(value, key=lambda key: key.encode("utf-16-be"))
        return b"{%b}" % b",".join(b"%b:%b" % (to_json(k), canonical(value[k])) for k in keys)
    if not isinstance(value, list):
        return rfc8785.dumps(value)
    if set(map(type, value)) != {float}:
        return b"[%b]" % b",".join(map(canonical, value))
    numbers, sizes = to_json(value)[1:-1].split(b","), np.abs(value)
    # In this range, each shortest form is a plain decimal, which both write alike.
    for index in np.flatnonzero(~((sizes >= 1e-4) & (sizes < 1))):
        numbers[index] = rfc8785.dumps(value[index])
    return b"[%b]" % b",".join(numbers)


def signed(document: Document, key: SigningKey) -> Document:
    """Return `document` with `key` as its signer."""
    document = document | {"signer": address(key)}
    try:
        signature = key.sign(_message(document)).signature
    except ValueError as error:
        cause = f"The Soul has a value that canonical JSON cannot hold ({error})."
        raise ForbocError("invalid_soul", cause, "Store it as text.") from None
    return document | {"signature": base58.b58encode(signature).decode()}


def verify(document: Document) -> tuple[Status, str]:
    """Return the state of the signature, and who is named as its signer.

    A signature that names no signer proves nothing, so it counts as none.
    """
    signer, signature = document.get("signer"), document.get("signature")
    if not (signer and signature):
        return "unsigned", ""
    if max(len(signer), len(signature)) > _LONGEST_CODE:
        return "tampered", ""
    try:
        VerifyKey(base58.b58decode(signer)).verify(_message(document), base58.b58decode(signature))
    except (CryptoError, ValueError):
        return "tampered", signer
    return "valid", signer


def address(key: SigningKey) -> str:
    """Return the public key as Solana writes it."""
    return base58.b58encode(bytes(key.verify_key)).decode()


def own_key_file() -> Path:
    """Return where this user's key is kept."""
    return platformdirs.user_config_path("forbocai", False) / "soul-key.json"


def make_key(path: Path) -> None:
    """Write a new keypair that only this user can read. An existing file is never replaced."""
    _require_outside_project(path)
    key = SigningKey.generate()
    with file_errors(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(path, "x", encoding="ascii", opener=partial(os.open, mode=0o600)) as file:
            json.dump(list(bytes(key) + bytes(key.verify_key)), file)


def read_key(path: str | os.PathLike[str] | Literal[True]) -> SigningKey:
    """Read a Solana keypair file. True is this user's own, which is made when first wanted."""
    if path is True and not own_key_file().exists():
        make_key(own_key_file())
    source = own_key_file() if path is True else Path(path).expanduser()
    _require_outside_project(source)
    if (key := key_in(source)) is None:
        cause = f"{source} is not a Solana keypair, which is a JSON list of 64 bytes."
        raise ForbocError("invalid_key", cause, "Make one with forbocai soul keygen.")
    return key


def key_in(path: Path) -> SigningKey | None:
    """Return the key in a file, if that is what it holds."""
    with file_errors(path), path.open("rb") as file:
        content = file.read(_KEY_FILE_BYTES)
    try:
        pair = bytes(list(json.loads(content)))
        key = SigningKey(pair[:32])
    except (ValueError, TypeError, RecursionError):
        return None
    return key if bytes(key.verify_key) == pair[32:] else None


def _message(document: Document) -> bytes:
    return canonical({key: value for key, value in document.items() if key != "signature"})


def _require_outside_project(path: Path) -> None:
    for folder in (*path.absolute().parents, *path.resolve().parents):
        if (folder / "project.godot").exists():
            cause = f"The key {path} is inside a Godot project, where it could be published."
            raise ForbocError("invalid_key", cause, f"Keep it outside {folder}.")
