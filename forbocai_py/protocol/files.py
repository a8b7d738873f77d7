"""Write a file whole or not at all."""

import os
import pkgutil
import shutil
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from .errors import ForbocError, file_errors

# A runtime has this package in several folders, and the weights in only one of them.
_FOLDERS = pkgutil.extend_path([str(Path(__file__).parents[1])], "forbocai_py")
# The small weights that we trained. training/README.md says how.
WEIGHTS = next(filter(Path.is_dir, (Path(folder, "weights") for folder in _FOLDERS)))
# Windows refuses one of two renames that reach the same name at once.
_renaming = threading.Lock()
# No write takes this many seconds, so what is older was left by a process that was killed.
_ABANDONED = 86_400


def sweep(folder: Path, pattern: str) -> None:
    """Remove what killed writes have left in `folder`, as far as that is allowed."""
    for path in folder.glob(pattern):
        with suppress(OSError):
            if time.time() - path.lstat().st_mtime > _ABANDONED:
                (shutil.rmtree if path.is_dir() else Path.unlink)(path)


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Yield a file that takes the place of `path` once all of it is on the disk."""
    if not path.name or "\0" in str(path):
        raise ForbocError("file_error", f"{str(path)!r} cannot name a file.", "Check the path.")
    with file_errors(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        sweep(path.parent, f".{'[0-9a-f]' * 32}.part")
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
