"""Fetch files from the model hub, with progress, resume and a checksum.

huggingface_hub finds the files. Its own download neither resumes after a restart nor checks
what arrived, so the transfer is made here.
"""

import glob
import hashlib
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx2
import huggingface_hub as hub
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

from ..protocol.errors import ForbocError, disk_full

_TIMEOUT_SECONDS = 60


@contextmanager
def _hub_errors(repo: str) -> Iterator[None]:
    try:
        yield
    except hub.errors.HFValidationError as error:
        raise ForbocError(
            "model_not_found", f"'{repo}' is not a hub name.", "Write it as owner/repository."
        ) from error
    except (httpx2.HTTPError, hub.errors.OfflineModeIsEnabled) as error:
        status = getattr(getattr(error, "response", None), "status_code", None)
        if status in (401, 403, 404):
            raise ForbocError(
                "model_not_found",
                f"The model hub does not serve '{repo}' (HTTP {status}).",
                "Check the name, or set HF_TOKEN if the model needs a login.",
            ) from error
        raise _interrupted(repo, error) from error


def _interrupted(repo: str, fault: object) -> ForbocError:
    return ForbocError(
        "download_failed",
        f"Could not download '{repo}': {fault}.",
        "Check the connection and try again; the download goes on where it stopped.",
    )


def list_files(repo: str) -> list[str]:
    """Return the names of the files in `repo`."""
    with _hub_errors(repo):
        info = hub.model_info(repo, timeout=_TIMEOUT_SECONDS)
    return [file.rfilename for file in info.siblings or []]


def download(
    repo: str, revision: str, name: str, target: Path, progress: Callable[[int, int], None]
) -> None:
    """Fetch one file to `target`, which appears only once it is whole and checked."""
    if target.exists():
        return
    with _hub_errors(repo):
        url = hub.hf_hub_url(repo, name, revision=revision)
        remote = hub.get_hf_file_metadata(url, timeout=_TIMEOUT_SECONDS)
        checksum, size = remote.etag or "", remote.size or 0
        if not checksum.isalnum():
            raise ForbocError(
                "download_failed", f"The hub gave no checksum for {name}.", "Check HF_ENDPOINT."
            )
        partial = target.with_name(f"{target.name}.{checksum[:16]}.part")
        for outdated in set(target.parent.glob(f"{glob.escape(target.name)}.*.part")) - {partial}:
            outdated.unlink()
        partial.touch()
        if size - partial.stat().st_size > shutil.disk_usage(target.parent).free:
            raise disk_full(target)
        if partial.stat().st_size < size:
            _append_rest(url, partial, lambda done: progress(done, size))
    if partial.stat().st_size < size:
        raise _interrupted(repo, f"{name} ended early")
    if _digest(partial, len(checksum)) != checksum:
        partial.unlink()
        raise ForbocError(
            "checksum_mismatch",
            f"{name} from '{repo}' arrived damaged and was discarded.",
            "Try again.",
        )
    partial.replace(target)


def _append_rest(url: str, partial: Path, progress: Callable[[int], None]) -> None:
    headers = build_hf_headers() | {
        "Range": f"bytes={partial.stat().st_size}-",
        "Accept-Encoding": "identity",
    }
    with hub.get_session().stream(
        "GET", url, headers=headers, follow_redirects=True, timeout=_TIMEOUT_SECONDS
    ) as response:
        response.raise_for_status()
        # A server that ignores the range sends the whole file.
        with partial.open("ab" if response.status_code == 206 else "wb") as file:
            for chunk in response.iter_bytes():
                file.write(chunk)
                progress(file.tell())


def _digest(path: Path, length: int) -> str:
    """Hash as the hub does: SHA-256 for large files, Git's blob id for small ones."""
    header = f"blob {path.stat().st_size}\0".encode()
    start = hashlib.sha256() if length == 64 else hashlib.sha1(header)
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: start).hexdigest()
