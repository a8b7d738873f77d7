"""Write a file whole or not at all."""

import os
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from .errors import ForbocError, file_errors

# The small weights that we trained. training/README.md says how.
WEIGHTS = Path(__file__).parent.parent / "weights"
# Windows refuses one of two renames that reach the same name at once.
_renaming = threading.Lock()


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Yield a file that takes the place of `path` once all of it is on the disk."""
    if not path.name or "\0" in str(path):
        raise ForbocError("file_error", f"{str(path)!r} cannot name a file.", "Check the path.")
    with file_errors(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f".{uuid.uuid4().hex}.part")
        try:
            with partial.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            with _renaming:
                partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
