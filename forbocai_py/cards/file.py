"""Get a card's JSON out of its file."""

import base64
import io
import json
import struct
from pathlib import Path

from ..protocol.errors import ForbocError, file_errors

FILE_MB = 32
DEPTH = 64
REMEDY = "Export the card again, as PNG or JSON."

_PNG = b"\x89PNG\r\n\x1a\n"
_TEXT_CHUNKS = (b"tEXt", b"zTXt", b"iTXt")
_CHECKSUM_BYTES = 4
_OTHER_FORMATS = {
    b"\xff\xd8\xff": "a JPEG picture",
    b"GIF8": "a GIF picture",
    b"RIFF": "a WebP picture or other media",
    b"PK\x03\x04": "a ZIP archive, such as CHARX",
}


def invalid(path: Path, cause: str, remedy: str = REMEDY) -> ForbocError:
    """Return the error for a file that gives no card. `cause` follows the file's name."""
    return ForbocError("invalid_card", f"{path.name} {cause}.", remedy)


def read_json(path: Path) -> object:
    """Return the JSON that `path` is, or that it carries if it is a PNG picture."""
    with file_errors(path), path.open("rb") as file:
        content = file.read((FILE_MB << 20) + 1)
    if len(content) > FILE_MB << 20:
        raise invalid(path, f"is over the limit of {FILE_MB} MB", "Export it without its assets.")
    if not content.strip():
        raise invalid(path, "is empty")
    for signature, kind in _OTHER_FORMATS.items():
        if content.startswith(signature):
            raise invalid(path, f"is {kind}, and cards are read only from PNG and JSON")
    if content.startswith(_PNG):
        return _parsed(path, _embedded(path, content), "holds a damaged card")
    return _parsed(path, content, "is neither a PNG picture nor valid JSON")


def _embedded(path: Path, picture: bytes) -> bytes:
    try:
        texts = _texts(picture)
    except (OSError, SyntaxError, ValueError, struct.error) as error:
        cause = "it is cut short" if isinstance(error, struct.error) else error
        raise invalid(path, f"is a damaged PNG picture ({cause})") from None
    encoded = texts.get("ccv3") or texts.get("chara")
    if not encoded:
        raise invalid(
            path,
            "is a picture with no character card in it",
            "Use the original file: image editors and chat sites drop the card.",
        )
    try:
        return base64.b64decode(encoded)
    except ValueError:
        raise invalid(path, "holds a damaged card (it is not base64)") from None


def _texts(picture: bytes) -> dict[str, str]:
    """Return the picture's text chunks. `Image.text` would decode every pixel to reach them."""
    from PIL.PngImagePlugin import PngStream

    file = io.BytesIO(picture)
    file.seek(len(_PNG))
    stream = PngStream(file)
    while (chunk := stream.read())[0] != b"IEND":
        kind, start, length = chunk
        if kind in _TEXT_CHUNKS:
            stream.crc(kind, stream.call(kind, start, length))
        file.seek(start + length + _CHECKSUM_BYTES)
    return {keyword.lower(): str(text) for keyword, text in stream.im_text.items()}


def _parsed(path: Path, content: bytes, otherwise: str) -> object:
    too_deep = invalid(path, f"is nested past the limit of {DEPTH} levels")
    try:
        data: object = json.loads(content)
    except RecursionError:
        raise too_deep from None
    except UnicodeDecodeError as error:
        cause = f"{otherwise} (byte {error.start:,} is not {error.encoding.upper()})"
        raise invalid(path, cause, "Save it as UTF-8, or export the card again.") from None
    except ValueError as error:
        raise invalid(path, f"{otherwise} ({error})") from None
    level = [data]
    for _ in range(DEPTH):
        level = [child for value in level for child in _children(value)]
    if any(isinstance(value, dict | list) for value in level):
        raise too_deep
    return data


def _children(value: object) -> list[object]:
    if isinstance(value, dict):
        return list(value.values())
    return value if isinstance(value, list) else []
