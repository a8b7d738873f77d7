"""Keep on disk what the model has made of each persona, so that it is read only once."""

import hashlib
import os
import uuid
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from . import catalogue

MOST_BYTES = 512 << 20


class PersonaCache:
    """Files are named by model and tokens. A missing, damaged or unwritable one costs only time."""

    def __init__(self, identity: str) -> None:
        self._identity = identity
        self._folder = catalogue.cache_folder() / "personas"

    def has(self, tokens: Sequence[int]) -> bool:
        """Whether `tokens` seem to be kept."""
        # Path.is_file raises if it may not look.
        return bool(self._identity and tokens) and os.path.isfile(self._path(tokens))  # noqa: PTH113

    def get(self, tokens: Sequence[int]) -> bytes | None:
        """Return the state for `tokens`, if it is whole."""
        path = self._path(tokens)
        try:
            with path.open("rb") as file:
                checksum, state = file.read(4), file.read()
        except OSError:
            return None
        whole = bool(state) and checksum == zlib.crc32(state).to_bytes(4)
        with suppress(OSError):
            (path.touch if whole else path.unlink)()
        return state if whole else None

    def put(self, tokens: Sequence[int], state: bytes) -> None:
        """Keep `state`, and remove the least recently used files that are over the budget."""
        if not self._identity or len(state) > MOST_BYTES // 2:
            return
        partial = self._folder / f"{uuid.uuid4().hex}.part"
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            try:
                with partial.open("wb") as file:
                    file.writelines((zlib.crc32(state).to_bytes(4), state))
                partial.replace(self._path(tokens))
            finally:
                partial.unlink(missing_ok=True)
            self._trim()

    def _trim(self) -> None:
        files, total = {file: file.stat() for file in self._folder.iterdir()}, 0
        for file in sorted(files, key=lambda each: -files[each].st_mtime_ns):
            total += files[file].st_size
            if total > MOST_BYTES:
                file.unlink(missing_ok=True)

    def _path(self, tokens: Sequence[int]) -> Path:
        key = hashlib.sha256(repr((self._identity, list(tokens))).encode())
        return self._folder / f"{key.hexdigest()[:32]}.kv"
