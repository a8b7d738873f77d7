"""A file as IPFS blocks: its CID, its tree of hashes, and the CAR file that holds them."""

import base64
import hashlib
import io
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

import base58

from ..protocol.errors import ForbocError
from .format import require_room

# Kubo's layout with cid-version=1 and raw-leaves=false.
CHUNK_BYTES, LINKS = 262_144, 174
MOST_BLOCK_BYTES = 2 << 20
_MOST_BLOCKS = 4096
_SHA256 = b"\x12\x20"
_DAG_PB, _RAW = b"\x01\x70", b"\x01\x55"
_CID = re.compile(r"(?:ipfs://|/ipfs/)?(baf[a-z0-9]+|Qm[a-z0-9]{44})/?", re.IGNORECASE)
# UnixFS's types.
_RAW_DATA, _FILE = 0, 2
# The DAG-CBOR of {"roots": [CID], "version": 1} is the CID between these.
_CAR_HEADER = (b"\xa2\x65roots\x81\xd8\x2a\x58\x25\x00", b"\x67version\x01")

Blocks = dict[bytes, bytes]


class _Link(NamedTuple):
    cid: bytes
    file_bytes: int
    tree_bytes: int


def name(cid: bytes) -> str:
    """Return a CID as text."""
    return "b" + base64.b32encode(cid).decode().rstrip("=").lower()


def cid_in(text: str) -> bytes | None:
    """Return the CID that `text` is, or None if it does not look like one."""
    if not (found := _CID.fullmatch(text.strip())):
        return None
    code = found[1]
    try:
        if code.startswith("Qm"):
            return _checked(base58.b58decode(code))
        return _checked(base64.b32decode(code[1:] + "=" * (-len(code[1:]) % 8), casefold=True))
    except ValueError:
        cause = f"{code[:80]} is not a whole SHA-256 CID of a file."
        raise ForbocError("invalid_cid", cause, "Check that all of it was copied.") from None


def split(content: bytes) -> tuple[bytes, Blocks]:
    """Return the CID that Kubo would give `content`, and its blocks."""
    blocks: Blocks = {}

    def node(data: bytes, children: list[_Link]) -> _Link:
        size = len(data) + sum(child.file_bytes for child in children)
        about = _field(1, _FILE) + (_field(2, data) if data else b"") + _field(3, size)
        about += b"".join(_field(4, child.file_bytes) for child in children)
        links = (_field(1, c.cid) + _field(2, b"") + _field(3, c.tree_bytes) for c in children)
        block = b"".join(_field(2, link) for link in links) + _field(1, about)
        blocks[cid := _DAG_PB + _SHA256 + hashlib.sha256(block).digest()] = block
        return _Link(cid, size, len(block) + sum(child.tree_bytes for child in children))

    starts = range(0, len(content) or 1, CHUNK_BYTES)
    level = [node(content[start : start + CHUNK_BYTES], []) for start in starts]
    while len(level) > 1:
        level = [node(b"", level[start : start + LINKS]) for start in range(0, len(level), LINKS)]
    return level[0].cid, blocks


def join(root: bytes, fetch: Callable[[bytes], bytes]) -> bytes:
    """Return the file at `root`. Each block that `fetch` gives is checked before it is read."""
    content, waiting = bytearray(), [root]
    for _ in range(_MOST_BLOCKS):
        block = fetch(cid := waiting.pop())
        if hashlib.sha256(block).digest() != cid[-32:]:
            cause = f"The bytes that came for {name(root)} do not match that CID."
            raise ForbocError("cid_mismatch", cause, "Get it from another source.")
        try:
            data, children, size = (block, [], 0) if cid.startswith(_RAW) else _node(block)
        except (ValueError, IndexError, TypeError):
            cause = f"{name(root)} is a folder, or something else that is not a file."
            raise ForbocError("invalid_cid", cause, "Use the CID of the file itself.") from None
        content += data
        require_room(size=max(size, len(content)))
        waiting += reversed(children)
        if not waiting:
            return bytes(content)
    cause = f"{name(root)} has more than {_MOST_BLOCKS:,} blocks."
    raise ForbocError("soul_too_large", cause, "Add it to IPFS with the default chunk size.")


def car(content: bytes) -> bytes:
    """Return a CAR file, version 1, that holds `content`."""
    root, blocks = split(content)
    sections = [root.join(_CAR_HEADER), *(cid + block for cid, block in blocks.items())]
    return b"".join(_varint(len(section)) + section for section in sections)


def from_car(archive: bytes) -> bytes:
    """Return the file in a CAR file."""
    stream, blocks = io.BytesIO(archive), Blocks()
    try:
        header = stream.read(_read_varint(stream))
        root = _checked(header.removeprefix(_CAR_HEADER[0]).removesuffix(_CAR_HEADER[1]))
        while stream.tell() < len(archive) and len(blocks) < _MOST_BLOCKS:
            section = stream.read(_read_varint(stream))
            blocks[_checked(section[:36])] = section[36:]
        return join(root, blocks.__getitem__)
    except (ValueError, IndexError, KeyError):
        cause = "The CAR file is cut short, or does not hold one file with version 1 CIDs."
        raise ForbocError("invalid_soul", cause, "Ask for another copy.") from None


def _checked(cid: bytes) -> bytes:
    """Return `cid` in version 1."""
    cid = _DAG_PB + cid if cid.startswith(_SHA256) else cid
    if len(cid) != 36 or cid[:4] not in (_DAG_PB + _SHA256, _RAW + _SHA256):
        raise ValueError(cid)
    return cid


def _node(block: bytes) -> tuple[bytes, list[bytes], int]:
    """Return a node's own data, its children, and the size of its part of the file."""
    about = {key: value for data in _parts(block, 1) for key, value in _fields(data)}
    data, size = about.get(2, b""), about.get(3, 0)
    if about.get(1) not in (_RAW_DATA, _FILE) or isinstance(data, int) or isinstance(size, bytes):
        raise ValueError(about.get(1))
    links = (cid for link in _parts(block, 2) for cid in _parts(link, 1))
    return data, list(map(_checked, links)), size


def _parts(message: bytes, number: int) -> Iterator[bytes]:
    return (v for n, v in _fields(message) if n == number and isinstance(v, bytes))


def _field(number: int, value: int | bytes) -> bytes:
    if isinstance(value, int):
        return _varint(number << 3) + _varint(value)
    return _varint(number << 3 | 2) + _varint(len(value)) + value


def _fields(message: bytes) -> Iterator[tuple[int, int | bytes]]:
    stream = io.BytesIO(message)
    while stream.tell() < len(message):
        tag, value = _read_varint(stream), _read_varint(stream)
        yield tag >> 3, stream.read(value) if tag & 7 == 2 else value


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _read_varint(stream: io.BytesIO) -> int:
    number = 0
    for shift in range(0, 63, 7):
        byte = stream.read(1)[0]
        number |= (byte & 127) << shift
        if byte < 128:
            return number
    raise ValueError(number)
